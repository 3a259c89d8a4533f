"""What a parser is, and the helpers that parsers share."""

from __future__ import annotations

import re

from prove_it.base.record import Record
from prove_it.output.contract import FailedTest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

TO_PASS = "it to pass"


class Failure(Record):
    place: str  # path:line, or as much of it as is known
    title: str  # the test's full name, if it is one; two parsers of a tool give one failure the same title
    expected: str
    actual: str
    test: FailedTest | None = None
    detail: list[str] = []  # lines worth showing beside the Fact


class Parser(Record):
    """One shape in which a tool reports a failure: a heading, and the block of text below it."""

    tool: str
    hints: tuple[str, ...]  # the parser sleeps, and compiles nothing, until a page holds one of these
    heading: str  # begins with a line feed; each match counts as one failure
    describe: Callable[[re.Match[str], str], Failure | None] | None  # None: it only repeats a failure
    block_end: str = ""  # with none, the block is empty
    needs: str = ""  # reported only if this other tool failed too


_QUOTED = r"""(?:"[^"]*+"|'.*?'|`[^`]*+`)"""
_CONTRASTS = (
    r"^(?:AssertionError: )?assert (?!not )(?P<actual>(?>(?:(?! == ).)+)) == (?P<expected>(?>(?:(?! == ).)+))$",
    r"^(?:AssertionError: )?assert (?P<actual>\S++) is (?P<expected>True|False|None)$",
    r"^AssertionError: (?:\w+ differ: )?(?!assert )(?P<actual>(?>(?:(?! != ).)+)) != (?P<expected>.+?)(?: : |$)",
    r"^(?:Assertion)?Error: expected (?P<actual>.+?) to (?:be|(?:deeply |strictly )?equal) "
    r"(?P<expected>[^a-z].*?|true|false|null|undefined)(?: //.*)?$",
    r"(?:= |\b[Gg]ot:? )(?P<actual>.+?)[,;]? (?:want(?:ed)?|expected):? (?P<expected>.+?)(?:\)  |$)",
    r"\b(?:[Ee]xpected|[Ww]ant):? (?P<expected>.+?)[,;]? (?:but )?(?:[Gg]ot|found|actual ?):? (?P<actual>.+)",
    rf"has incompatible type (?P<actual>{_QUOTED}); expected (?P<expected>{_QUOTED})",
    rf"\(expression has type (?P<actual>{_QUOTED}), \w+ has type (?P<expected>{_QUOTED})\)",
    rf"[Tt]ype (?P<actual>{_QUOTED}) is not assignable to (?:parameter of )?type (?P<expected>{_QUOTED})\.",
)


def contrast(message: str, otherwise: str = TO_PASS) -> tuple[str, str]:
    """Expected and actual. If the message names both, what else it says follows the actual value in brackets."""
    message = message.strip()
    for pattern in _CONTRASTS if len(message) <= 500 else ():
        if match := re.search(pattern, message):
            rest = f"{message[: match.start()].strip(' (:,')} {message[match.end() :].strip()}".strip()
            return match["expected"], f"{match['actual']} ({rest})" if rest else match["actual"]
    return otherwise, message or "a failure"


def first(pattern: str, text: str) -> str:
    """The pattern's group where it first matches, with ^ and $ at each line; empty if it never does."""
    match = re.search(pattern, text, re.MULTILINE)
    return match[1] if match else ""


def filled_lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def path_of(place: str) -> str:
    return re.sub(r"(?::\d++){1,2}$", "", place)


def above(heading: re.Match[str]) -> str:
    """The text before the heading, as far back as a parser has reason to look."""
    return heading.string[max(heading.start() - 100_000, 0) : heading.start()]


def line_above(heading: re.Match[str], start: str) -> str:
    """The rest of the nearest line above the heading that begins with the pattern `start`."""
    return first(rf"(?s:\A.*)\n{start}(.*)", above(heading))
