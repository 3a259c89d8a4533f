"""Run one parser over the pages of an output."""

from __future__ import annotations

import re

from prove_it.base.redact import redact
from prove_it.base.text import clip, plain
from prove_it.output.contract import FailedTest
from prove_it.output.pages import Page, holds
from prove_it.output.parser import Failure, Parser
from prove_it.output.telling import MAX_LINES, WIDTH, shown

MAX_TESTS = 200
MAX_FAILURES = 2000
READ = "\0"  # stands in for text that a parser has read; pages hold none of their own


class Finds:
    """What one parser found: the first failures, and the number of the others."""

    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self.failures: list[Failure] = []
        self.more = 0
        self._awake = False
        self._tests: set[tuple[str | None, str]] = set()

    def take(self, page: Page) -> bool:
        """Note the page's failures and blank their text out of it. Says whether there were any."""
        self._awake = self._awake or holds(page.text, *self.parser.hints)
        if not self._awake:
            return False
        text, left, done = page.text, [], 0
        block_end = re.compile(self.parser.block_end)
        headings = re.finditer(self.parser.heading, text)
        heading = next(headings, None)
        while heading:
            following = next(headings, None)
            limit = following.start() if following else len(text)
            end = found.start() if (found := block_end.search(text, heading.end(), limit)) else limit
            if page.owns(heading):
                self._note(heading, end)
            left += [text[done : heading.start()], "\n".ljust(end - heading.start(), READ)]
            heading, done = following, end
        page.text = "".join([*left, text[done:]])
        return bool(left)

    def _note(self, heading: re.Match[str], end: int) -> None:
        if self.parser.describe is None:
            return
        if not self._is_new_test(heading) and len(self.failures) >= MAX_FAILURES:
            self.more += 1
        # Redacted whole, because a secret may span lines of which a parser takes only some.
        elif failure := self.parser.describe(heading, redact(heading.string[heading.end() : end])):
            self.failures.append(_safe(failure))

    def _is_new_test(self, heading: re.Match[str]) -> bool:
        """One test's thousand parameters or subtests must not use up the room for other tests."""
        if len(self._tests) >= MAX_TESTS or "title" not in heading.re.groupindex:
            return False
        known = len(self._tests)
        self._tests.add((heading.groupdict().get("path"), re.split(r"[/\[]", heading["title"] or "")[0]))
        return len(self._tests) > known


def _safe(failure: Failure) -> Failure:
    """Plain, redacted and short. Spaces stay, since they may be the very difference."""
    expected, actual = _clean(failure.expected), _clean(failure.actual)
    shorter = min(len(expected), len(actual))
    same = next((at for at in range(shorter) if expected[at] != actual[at]), shorter)
    if same > WIDTH // 2:
        expected, actual = "…" + expected[same - 40 :], "…" + actual[same - 40 :]
    test = failure.test and FailedTest(_short(failure.test.path), _short(failure.test.name))
    detail = [shown(line) for line in failure.detail[: MAX_LINES // 2]]
    return Failure(
        _short(failure.place), _short(failure.title), clip(expected, WIDTH), clip(actual, WIDTH), test, detail
    )


def _clean(text: str) -> str:
    return redact(plain(text)).replace("\n", " ").strip()


def _short(text: str) -> str:
    return clip(_clean(text), WIDTH)
