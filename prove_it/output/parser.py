"""What a parser yields, and the helpers that parsers share."""

from __future__ import annotations

import re
from bisect import bisect

from prove_it.base.record import Record
from prove_it.base.redact import redact
from prove_it.output.contract import FailedTest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

TO_PASS = "it to pass"

# Why a run may hold more failures than it names. Each follows the name of its tool.
STOPPED = "stopped before it had run every test"
CRASHED = "crashed"
SETUP_FAILED = "could not set some tests up, so they did not run"
LOW_COVERAGE = "also found the coverage too low"


class Failure(Record):
    """As the tool printed it: not yet redacted, shortened or made relative."""

    name: str  # without line numbers; empty for a test that failed only through its subtests, which a runner may count
    place: str  # path:line, or as much of it as is known
    title: str  # what follows the place in the Fact
    expected: str
    actual: str
    test: FailedTest | None = None
    detail: list[str] | None = None  # lines worth showing beside the Fact
    again: bool = False  # perhaps only a second error of a test that is already named, which a runner counts once
    unordered: bool = False  # `actual` is the left side and `expected` the right, but either may be what was wanted


class Parser(Record):
    """Reads the text of one run of a test runner."""

    failures: Callable[[str], Iterator[Failure]]  # each once, however often the runner prints it
    doubts: dict[str, str] = {}  # pattern: why the run may hold more failures than it names


_QUOTED = r"""(?:"[^"]*+"|'.*?'|`[^`]*+`)"""
_CONTRASTS = (
    r"^(?:AssertionError: )?assert (?!not )(?P<actual>(?>(?:(?! == ).)+)) == (?P<expected>(?>(?:(?! == ).)+))$",
    r"^(?:AssertionError: )?assert (?P<actual>\S++) is (?P<expected>True|False|None)$",
    r"^AssertionError: (?:\w+ differ: )?(?!assert )(?P<actual>(?>(?:(?! != ).)+)) != (?P<expected>.+?)(?: : |$)",
    r"^(?:Assertion)?Error: expected (?P<actual>.+?) to (?:be|(?:deeply |strictly )?equal) "
    r"(?P<expected>[^a-z].*?|true|false|null|undefined)(?: //.*)?$",
    r"\b[Ee]xpected:? ?<(?P<expected>.*?)> but was:? ?<(?P<actual>.*)>",
    r"^Failed asserting that (?P<actual>.+?) (?:is identical to|matches expected) (?P<expected>.+)\.$",
    r"(?:= |\b[Gg]ot:? )(?P<actual>.+?)[,;]? (?:want(?:ed)?|expected):? (?P<expected>.+?)(?:\)  |$)",
    r"\b(?:[Ee]xpected|[Ww]ant):? (?P<expected>.+?)[,;]? (?:but )?(?:[Gg]ot|found|was|[Aa]ctual ?):? (?P<actual>.+)",
    rf"has incompatible type (?P<actual>{_QUOTED}); expected (?P<expected>{_QUOTED})",
    rf"\(expression has type (?P<actual>{_QUOTED}), \w+ has type (?P<expected>{_QUOTED})\)",
    rf"[Tt]ype (?P<actual>{_QUOTED}) is not assignable to (?:parameter of )?type (?P<expected>{_QUOTED})\.",
)
_COMPARES = re.compile(r"[=<] | is |xpected|[Ww]ant|assignable|has type")


def contrast(message: str, otherwise: str = TO_PASS) -> tuple[str, str]:
    """Expected and actual. If the message names both, what else it says follows the actual value in brackets."""
    message = message.strip()
    for pattern in _CONTRASTS if len(message) <= 500 and _COMPARES.search(message) else ():
        if match := re.search(pattern, message):
            rest = f"{message[: match.start()].strip(' (:,')} {message[match.end() :].strip()}".strip()
            return match["expected"], f"{match['actual']} ({rest})" if rest else match["actual"]
    return otherwise, message or "a failure"


def blocks(heading: str, text: str, end: str = "") -> Iterator[tuple[re.Match[str], str]]:
    """Each match of the pattern `heading`, with the text from there to the next one or to the pattern `end`."""
    headings, ending = re.finditer(heading, text), re.compile(end or r"\Z")
    current = next(headings, None)
    while current:
        following = next(headings, None)
        limit = following.start() if following else len(text)
        if end and (found := ending.search(text, current.end(), limit)):
            limit = found.start()
        yield current, without_long_secrets(text[current.end() : limit])
        current = following


def without_long_secrets(block: str) -> str:
    """Other secrets are hidden later, line by line. These span lines, of which a parser takes only some."""
    return redact(block) if "PRIVATE KEY" in block or "  value: " in block else block


def nearest_above(pattern: str, text: str) -> Callable[[int], str]:
    """Gives, for a position, the group of the pattern's last match before it."""
    found = [(match.start(), match[1]) for match in re.finditer(pattern, text)]
    starts, groups = [start for start, _ in found], ["", *(group for _, group in found)]
    return lambda position: groups[bisect(starts, position - 1)]


def first(pattern: str, text: str) -> str:
    """The pattern's group where it first matches, with ^ and $ at each line; empty if it never does."""
    match = re.search(pattern, text, re.MULTILINE)
    return match[1] if match else ""


def filled_lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def path_of(place: str) -> str:
    return re.sub(r"(?::\d++){1,2}$", "", place)
