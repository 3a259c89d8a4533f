"""Read source text without a full parser. No pattern here can fail after a long scan, so time stays linear."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import TypeVar

    T = TypeVar("T")

DOUBLE_QUOTED = r'"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
SINGLE_QUOTED = DOUBLE_QUOTED.replace('"', "'")
SLASH_COMMENT = r"//[^\n]*|/\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?"
CLOSERS = {"(": ")", "{": "}"}
DEEPEST = 24
_LAYOUT = str.maketrans("", "", " \t\n,;()\"'`")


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


def closing(code: str, opening: int) -> int:
    """The offset just past the partner of the bracket at `opening`, or the end of the text if it has none."""
    match = _balanced(code[opening]).match(code, opening)
    return match.end() if match else len(code)


@cache
def _balanced(opener: str) -> re.Pattern[str]:
    """Brackets nested to a fixed depth: the regex engine counts them ten times faster than a loop would."""
    left, right = re.escape(opener), re.escape(CLOSERS[opener])
    pattern = f"{left}[^{right}]*{right}?"
    for _ in range(DEEPEST):
        pattern = f"{left}[^{left}{right}]*+(?>(?:{pattern}[^{left}{right}]*+)*){right}?"
    return re.compile(pattern)


def statement_end(code: str, start: int, reach: int = 1000) -> int:
    """Where the expression that begins at `start` ends."""
    depth = 0
    for match in re.finditer(r"[][(){};]|\n(?![ \t]*\.)", code[start : start + reach]):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if not 0 <= depth < DEEPEST or (depth == 0 and match[0] in ";\n"):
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
    return text.translate(_LAYOUT)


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
    these, those = (Counter(map(str.strip, whole.split("\n"))) for whole in (text, other))
    differing = dict(these.items() - those.items())
    return [line for line in these if line in differing and line for _ in range(differing[line] - those[line])]
