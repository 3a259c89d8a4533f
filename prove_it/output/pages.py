"""Cut an output file of any size into pages of text without colour."""

from __future__ import annotations

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PAGE_BYTES = 1 << 18
MARGIN = 1 << 15  # characters of the neighbouring pages that a parser can see


class Page:
    """`text[start:end]` is the page's own; the rest is margin. Each line begins, not ends, with a line feed.

    A pattern that begins with that line feed is searched for many times faster than one that begins with `^`.
    """

    def __init__(self, before: str, own: str, after: str) -> None:
        self.text = before + own + after
        self.start = len(before)
        self.end = len(before) + len(own)

    @property
    def own(self) -> str:
        return self.text[self.start : self.end]

    def owns(self, match: re.Match[str]) -> bool:
        return self.start <= match.start() < self.end


def holds(text: str, *hints: str) -> bool:
    """Looking for one character is far quicker than looking for a word, and noise tends to have few of them."""
    return any(all(char in text for char in hint) and hint in text for hint in hints)


def shapes(text: str) -> list[bytes]:
    """Each line with its digits blurred. A zero vanishes, so that "0 errors" still differs from "10 errors"."""
    return text.encode(errors="replace").translate(bytes.maketrans(b"23456789", b"11111111"), b"0").split(b"\n")


def pages(path: str) -> Iterator[Page]:
    texts = map(_decode, _chunks(path))
    before, own = "", "\n" + next(texts, "")
    for after in texts:
        yield Page(before, own, after[:MARGIN])
        before, own = (before + own[-MARGIN:])[-MARGIN:], after
    yield Page(before, own, "\n")


def _chunks(path: str) -> Iterator[bytes]:
    """Cut between lines or, in an endless line, between words."""
    with open(path, "rb") as file:
        left = os.fstat(file.fileno()).st_size  # a child of the check may still be writing
        rest = b""
        while left > PAGE_BYTES and (data := file.read(PAGE_BYTES)):
            left -= len(data)
            cut = next((at for mark in (b"\n", b"\r", b" ") if (at := data.rfind(mark)) >= 0), len(data))
            yield rest + data[:cut]
            rest = data[cut:]
        yield rest + file.read(min(left, PAGE_BYTES))


def _decode(data: bytes) -> str:
    if b"\x1b" in data:
        data = re.sub(rb"\x1b(?:\[[0-?]*+[@-~]|\(B)", b"", data)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").removesuffix(b"\r").replace(b"\r", b"\n")
    if b"\0" in data:
        data = data.translate(None, b"\0")
    text = data.decode(errors="replace").removeprefix("\ufeff")
    return _unwrap_go_events(text) if holds(text, '"Action":"') else text


def _unwrap_go_events(text: str) -> str:
    """`go test -json` prints what `go test -v` does, one line to an event."""
    import json

    def printed(event: re.Match[str]) -> str:
        output = re.search(r'"Output":("(?>(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*)")', event[0])
        return "\n" + str(json.loads(output[1])).removesuffix("\n") if output else ""

    return re.sub(r'(?:\n|\A)\{"(?:Time|ImportPath)":"[^"\n]*+","Action":.*', printed, text)
