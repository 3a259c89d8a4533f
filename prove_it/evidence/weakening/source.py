"""Read source text without a full parser. No pattern here can fail after a long scan, so time stays linear."""

from __future__ import annotations

import re
from collections import Counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import TypeVar

    T = TypeVar("T")

DOUBLE_QUOTED = r'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
SINGLE_QUOTED = DOUBLE_QUOTED.replace('"', "'")
SLASH_COMMENT = r"//[^\n]*|/\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?"
CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Source:
    """Two views of one text, offset for offset: `text` has comments blanked, `code` has strings filled in too."""

    __slots__ = ("code", "text")

    def __init__(self, text: str, code: str) -> None:
        self.text, self.code = text, code

    def cut(self, start: int, end: int) -> Source:
        return Source(self.text[start:end], self.code[start:end])


def mask(text: str, literals: str) -> Source:
    """`literals` matches a language's comments and strings, and has no group that captures.

    A line feed is put in front, so that patterns can begin with one: a search for a literal is several times faster.
    """
    kept = re.split(f"({literals})", "\n" + text.replace("\r\n", "\n").removeprefix("\ufeff"))
    hidden = kept.copy()
    for index in range(1, len(kept), 2):
        piece = kept[index]
        if piece.startswith(("#", "//", "/*")):
            kept[index] = hidden[index] = " " * len(piece)
        else:
            hidden[index] = '"' * len(piece)
    return Source("".join(kept), "".join(hidden))


def closers(code: str, opener: str) -> dict[int, int]:
    """For each such bracket, the offset just past its partner, or the end of the text if it has none."""
    ends, stack = {}, []
    for match in re.finditer(f"[\\{opener}\\{CLOSERS[opener]}]", code):
        if match[0] == opener:
            stack.append(match.start())
        elif stack:
            ends[stack.pop()] = match.end()
    return ends | dict.fromkeys(stack, len(code))


def statement_end(code: str, start: int, reach: int = 1000) -> int:
    """Where the expression that begins at `start` ends."""
    depth = 0
    for match in re.finditer(r"[][(){};]|\n(?![ \t]*\.)", code[start : start + reach]):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if depth < 0 or (depth == 0 and match[0] in ";\n"):
            return start + match.start()
    return min(len(code), start + reach)


def elements(source: Source, opening: int) -> tuple[list[str], int]:
    """The comma-separated parts inside the bracket at `opening`, and the offset where it closes."""
    parts, depth, start, end = [], 0, opening + 1, len(source.code)
    for match in re.compile(r"[][(){},]").finditer(source.code, opening):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if depth == 0 or (depth == 1 and match[0] == ","):
            parts.append(source.text[start : match.start()].strip())
            start = match.end()
        if depth == 0:
            end = start
            break
    return [part for part in parts if part], end


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def terms(text: str) -> set[str]:
    """Words in lower case, with snake_case and camelCase taken apart."""
    return {part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", text)}


def squeeze(text: str) -> str:
    """The text without what a formatter may change."""
    return re.sub(r"[\s,;()\"'`]+", "", text)


def surplus(these: list[T], those: list[T], key: Callable[[T], Hashable]) -> list[T]:
    """What is left of `these` when each of `those` has cancelled one of its kind."""
    spare = Counter(map(key, those))
    left = []
    for item, kind in zip(these, map(key, these), strict=True):
        if spare.get(kind):
            spare[kind] -= 1
        else:
            left.append(item)
    return left


def lines_only_in(text: str, other: str) -> list[str]:
    """The lines that `text` has more of than `other`, whatever their indentation."""
    return [line for line in map(str.strip, surplus(text.split("\n"), other.split("\n"), str.strip)) if line]
