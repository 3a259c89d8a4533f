"""Test counts, from the summaries that test runners print. Runs after every green check, so it compiles little."""

from __future__ import annotations

import re

from prove_it.output.contract import Counts
from prove_it.output.pages import Page, holds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Numbers = tuple[int, int, int]  # ran, skipped, failed

# A test marked as expected to fail is skipped whatever its result: either way it cannot fail the run.
_SKIPPED = ("skipped", "deselected", "xfailed", "xpassed", "todo", "pending", "ignored", "filtered", "expected")
_FAILED = ("failed", "failing", "fail", "cancelled")
_PASSED = ("passed", "passing", "pass")
_PROGRESS = "pytest progress"


def _sum(pairs: list[tuple[str, str]]) -> Numbers:
    def total(words: tuple[str, ...]) -> int:
        return sum(int(number) for number, word in pairs if word in words and number.isdecimal() and len(number) < 12)

    return total(_PASSED + _FAILED), total(_SKIPPED), total((*_FAILED, "error", "errors"))


def _number_first(summary: str) -> Numbers:
    """As in "3 failed, 2 passed"."""
    words = [word.strip(",;") for word in summary.split()]
    return _sum(list(zip(words, words[1:], strict=False)))  # noqa: RUF007 - itertools is one more import


def _word_first(summary: str) -> Numbers:
    """As in "pass 2"."""
    return _number_first(" ".join(reversed(summary.split())))


def _unittest(summary: str) -> Numbers:
    named = {name: int(number) for name, number in re.findall(r"[(,] ?([a-z ]+)=(\d{1,9})", summary)}
    ran, skipped = int(summary.split()[1]), named.get("skipped", 0) + named.get("expected failures", 0)
    # A class skipped in setUpClass is among the skipped but not among those that ran.
    return max(ran - skipped, 0), skipped, named.get("failures", 0) + named.get("errors", 0)


def _progress(marks: str) -> Numbers:
    return marks.count(".") + marks.count("F"), sum(map(marks.count, "sxX")), sum(map(marks.count, "FE"))


def _go(line: str) -> Numbers:
    return (1, 0, 0) if line == "=== RUN" else (-1, 1, 0)


# (tool, hints, pattern, what its first group says)
_SUMMARIES: tuple[tuple[str, tuple[str, ...], str, Callable[[str], Numbers]], ...] = (
    (
        "pytest",
        ("ed in ", " error", " warning", " rerun", "no tests ran"),
        r"\n=* ?(\d+ (?:x?(?:pass|fail)ed|skipped|deselected|warning|error)[a-z\d, ]{0,200}|no tests ran)"
        r" in \d+\.\d\d(?:s| seconds)(?=[ \n])",
        _number_first,
    ),
    (_PROGRESS, ("%]",), r"\n([.sxXFE]++) ++\[[ \d]{3}%\]", _progress),
    ("unittest", ("\nRan ",), r"\n(Ran \d{1,9} tests? in \S+\n\n(?:OK|FAILED|NO TESTS RAN).*)", _unittest),
    ("jest", ("\nTests: ",), r"\nTests: ++(\d.* total)", _number_first),
    ("vitest", ("  Tests  ",), r"\n ++Tests  (\d.*\)|no tests)", _number_first),
    ("node", ("\n# pass ", "\n\u2139 pass "), r"\n([#\u2139] pass \d+(?:\n[#\u2139] [a-z]+ \d+){1,4})", _word_first),
    ("mocha", (" passing (",), r"\n  (\d+ passing \(\w+\)(?:\n  \d+ (?:pending|failing)){0,2})", _number_first),
    ("go", ("\n=== RUN ", "--- SKIP: "), r"\n *+(=== RUN|--- SKIP:) ", _go),
    ("cargo", ("\ntest result: ",), r"\ntest result: \w+\. (\d.*)", _number_first),
)


class Tally:
    """Sums every summary in one output, by tool."""

    def __init__(self) -> None:
        self._sums: dict[str, Numbers] = {}
        self._last: dict[str, int] = {}

    def add(self, page: Page) -> bool:
        """Says whether the page held any."""
        before = dict(self._sums)
        for tool, hints, pattern, numbers in _SUMMARIES:
            if holds(page.text, *hints) and not self._superseded(tool):
                for match in filter(page.owns, re.finditer(pattern, page.text)):
                    old, new = self._sums.get(tool, (0, 0, 0)), numbers(match[1])
                    self._last[tool] = new[2]
                    self._sums[tool] = (old[0] + new[0], old[1] + new[1], old[2] + new[2])
        return self._sums != before

    def counts(self) -> Counts | None:
        sums = [numbers for tool, numbers in self._sums.items() if not self._superseded(tool)]
        failed = sum(number for tool, number in self._last.items() if not self._superseded(tool))
        return Counts(sum(max(each[0], 0) for each in sums), sum(each[1] for each in sums), failed) if sums else None

    def failed(self, tool: str) -> int:
        return self._sums.get(tool, (0, 0, 0))[2]

    def _superseded(self, tool: str) -> bool:
        """The dots are counted only for `pytest -qq`, which prints no summary."""
        return tool == _PROGRESS and "pytest" in self._sums
