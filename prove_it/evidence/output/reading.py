"""Run the table of parsers over an output file and put together what they found."""

from __future__ import annotations

import re

from prove_it.base.redact import redact
from prove_it.base.text import one_line, plain
from prove_it.evidence.contract import FailedTest, Reading
from prove_it.evidence.output import diagnostics, go, javascript, python, rust
from prove_it.evidence.output.pages import MARGIN, Page, holds, pages
from prove_it.evidence.output.parser import Failure, Parser
from prove_it.evidence.output.summaries import Tally
from prove_it.evidence.output.telling import MAX_LINES, WIDTH, Telling, last_lines, shown
from prove_it.ratchet import Fact

MAX_FACTS = 20
MAX_TESTS = 200

# Text that one parser has read is hidden from those after it, so the general ones come last.
PARSERS = (*python.PARSERS, *javascript.PARSERS, *go.PARSERS, *rust.PARSERS, python.TRACEBACK, *diagnostics.PARSERS)
_READ = "\0"  # stands in for text that has been read; pages hold none of their own


class Finds:
    """What one parser found: the first failures, and the number of the others."""

    def __init__(self, parser: Parser) -> None:
        self.parser = parser
        self.failures: list[Failure] = []
        self.more = 0

    def take(self, page: Page) -> None:
        if not holds(page.text, *self.parser.hints):
            return
        text, left, done = page.text, [], 0
        block_end = re.compile(self.parser.block_end)
        headings = re.finditer(self.parser.heading, text)
        heading = next(headings, None)
        while heading:
            following = next(headings, None)
            limit = following.start() if following else len(text)
            end = found.start() if (found := block_end.search(text, heading.end(), limit + 1)) else limit
            if page.owns(heading):
                self._note(heading, end)
            left += [text[done : heading.start()], "\n".ljust(end - heading.start(), _READ)]
            heading, done = following, end
        page.text = "".join([*left, text[done:]])

    def _note(self, heading: re.Match[str], end: int) -> None:
        if self.parser.describe is None:
            return
        if len(self.failures) >= MAX_TESTS:
            self.more += 1
            return
        # Redacted whole, because a secret may span lines of which a parser takes only some.
        block = heading.string[heading.end() : end]
        self.failures.append(_safe(self.parser.describe(heading, redact(block))))


def read_failure(path: str, root: str) -> Reading:
    finds, tally, telling, tail = [Finds(parser) for parser in PARSERS], Tally(), Telling(), ""
    for page in pages(path):
        tally.add(page)
        tail = (tail + page.text[max(page.start, page.end - MARGIN) : page.end])[-MARGIN:]
        for each in finds:
            each.take(page)
        telling.add(page.text[page.start : page.end].replace(_READ, ""))
    by_tool = _by_tool(finds)
    warnings = by_tool.pop(diagnostics.WARNING, [])
    lines = _lines(by_tool, telling, tail)
    if warnings and not by_tool and not telling.lines(1, beside_facts=True):
        by_tool = {diagnostics.WARNING: warnings}
    failures = _in_turns(by_tool)
    total = sum(_total(tool, len(by_tool[tool]), finds, tally) for tool in by_tool)
    reading = Reading([_fact(each) for each in failures[:MAX_FACTS]], total, lines, _tests(failures), tally.counts())
    return _relative(reading, root) if root.strip("/") else reading


def _safe(failure: Failure) -> Failure:
    def text(value: str) -> str:
        return one_line(redact(plain(value)), WIDTH) if value else ""

    test = failure.test and FailedTest(text(failure.test.path), text(failure.test.name))
    detail = [shown(line) for line in failure.detail[: MAX_LINES // 2]]
    return Failure(*map(text, (failure.place, failure.title, failure.expected, failure.actual)), test, detail)


def _by_tool(finds: list[Finds]) -> dict[str, list[Failure]]:
    by_tool: dict[str, list[Failure]] = {}
    for each in finds:
        if each.failures and (not each.parser.needs or each.parser.needs in by_tool):
            _merge(by_tool.setdefault(each.parser.tool, []), each.failures)
    return by_tool


def _merge(known: list[Failure], others: list[Failure]) -> None:
    """A tool may report a failure twice: in full and in a list, which is the surer source for the test's file."""
    unpaired = list(known)
    for other in others:
        twin = next((each for each in unpaired if other.title and each.title == other.title), None)
        if twin:
            unpaired.remove(twin)
            twin.place = twin.place or other.place
            twin.test = other.test if other.test and other.test.path else twin.test
        elif not any(vars(each) == vars(other) or _same_total(each, other) for each in known):
            known.append(other)


def _same_total(one: Failure, other: Failure) -> bool:
    return not one.place and not one.test and (one.title, one.expected) == (other.title, other.expected)


def _in_turns(by_tool: dict[str, list[Failure]]) -> list[Failure]:
    """Five from each tool at a time, so that one tool's thousands do not hide another's few."""
    ranked = [(index // 5, failure) for failures in by_tool.values() for index, failure in enumerate(failures)]
    return [failure for _, failure in sorted(ranked, key=lambda pair: pair[0])]


def _total(tool: str, described: int, finds: list[Finds], tally: Tally) -> int:
    uncut = [len(each.failures) + each.more for each in finds if each.parser.tool == tool and each.more]
    return (tally.failed(tool) or max(uncut)) if uncut else max(described, tally.failed(tool))


def _fact(failure: Failure) -> Fact:
    title = "" if failure.place.startswith(failure.title) else failure.title
    return Fact(f"{failure.place} {title}".strip() or "output", failure.expected, failure.actual)


def _tests(failures: list[Failure]) -> list[FailedTest]:
    return list({(each.test.path, each.test.name): each.test for each in failures if each.test}.values())[:MAX_TESTS]


def _lines(by_tool: dict[str, list[Failure]], telling: Telling, tail: str) -> list[str]:
    if by_tool:
        lines = telling.lines(MAX_LINES, beside_facts=True)
        return next(iter(by_tool.values()))[0].detail[: MAX_LINES - len(lines)] + lines
    last = last_lines(tail, MAX_LINES + 1)
    lines = telling.lines(MAX_LINES - 3, beside_facts=False)
    if len(last) <= MAX_LINES and set(lines) <= set(last):
        return last
    # A telling word may be chance, so the very end is shown as well.
    return [line for line in lines if line not in last[-3:]] + last[-3:] if lines else last[-MAX_LINES:]


def _relative(reading: Reading, root: str) -> Reading:
    def short(text: str) -> str:
        return re.sub(rf"(?<![\w/.-]){re.escape(root.rstrip('/'))}/", "", text)

    facts = [Fact(short(fact.field), fact.expected, fact.actual) for fact in reading.facts]
    return reading.replace(facts=facts, tests=[test.replace(path=short(test.path)) for test in reading.tests])
