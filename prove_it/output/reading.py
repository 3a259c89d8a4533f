"""Run the table of parsers over an output file and put together what they found."""

from __future__ import annotations

import re

from prove_it.output import diagnostics, go, javascript, python, rust
from prove_it.output.contract import FailedTest, NamedFailure, Reading
from prove_it.output.finds import MAX_TESTS, READ, Finds
from prove_it.output.obstacles import obstacle_in
from prove_it.output.pages import Page, pages, shapes
from prove_it.output.parser import Failure, path_of
from prove_it.output.summaries import Tally
from prove_it.output.telling import MAX_LINES, TAIL, Telling, last_lines
from prove_it.ratchet import Fact

MAX_FACTS = 20

# Text that one parser has read is hidden from those after it, so the general ones come last.
PARSERS = (*python.PARSERS, *javascript.PARSERS, *go.PARSERS, *rust.PARSERS, python.TRACEBACK, *diagnostics.PARSERS)


class _Scan:
    """Everything that is kept of the pages seen so far."""

    def __init__(self) -> None:
        self.finds = [Finds(parser) for parser in PARSERS]
        self.tally = Tally()
        self.telling = Telling()
        self.tail = ""
        self._noise: set[bytes] = set()  # shapes of the lines of pages in which no parser found anything

    def add(self, page: Page) -> None:
        """A flood is mostly a few lines over and over, and seeing that is quicker than searching it again."""
        own = page.own
        self.tail = (self.tail + own[-TAIL:])[-TAIL:]
        lines = set(shapes(own)) if 0 < own.count("\n") < len(own) // 10 else set()
        if lines and lines <= self._noise:
            return
        found = [self.tally.add(page), *(each.take(page) for each in self.finds)]
        self.telling.add(page.own.replace(READ, ""))
        if not any(found) and len(lines) + len(self._noise) < 2000:
            self._noise |= {line for line in lines if len(line) < 1000}


def read_failure(path: str, root: str) -> Reading:
    scan = _Scan()
    for page in pages(path):
        scan.add(page)
    finds, tally, telling, tail = scan.finds, scan.tally, scan.telling, scan.tail
    by_tool = _by_tool(finds)
    warnings = by_tool.pop(diagnostics.WARNING, [])
    lines = _beside(_in_turns(by_tool), telling) if by_tool else _alone(telling, tail)
    if warnings and not by_tool and not telling.lines(1, beside_facts=True):
        by_tool = {diagnostics.WARNING: warnings}
    failures = _in_turns(by_tool)
    total = sum(_total(tool, len(by_tool[tool]), finds, tally) for tool in by_tool)
    reading = Reading([_fact(each) for each in failures[:MAX_FACTS]], total, lines, _tests(failures), tally.counts())
    named: dict[str, NamedFailure] = {}
    for tool, found in by_tool.items():
        for each in found:
            name = _name(tool, each).removeprefix(f"{root}/")
            named.setdefault(name, NamedFailure(name, _fact(each), 0, tool, each.test)).count += 1
    reading.failures = list(named.values())
    reading.accounted = 0 < total == len(failures) and all(not each.test or each.test.name for each in failures)
    if not failures:
        reading.obstacle = next(filter(None, (obstacle_in(line, root) for line in lines)), "")
    return _relative(reading, root) if root.strip("/") else reading


def _name(tool: str, failure: Failure) -> str:
    if not failure.test:
        return f"{path_of(failure.place)}: {failure.actual}"
    if tool == "pytest":
        function, bracket, parameters = failure.title.partition("[")
        return f"{failure.test.path}::{function.replace('.', '::')}{bracket}{parameters}"
    return f"{failure.test.path} {failure.title}".strip()


def _by_tool(finds: list[Finds]) -> dict[str, list[Failure]]:
    by_tool: dict[str, list[Failure]] = {}
    for each in finds:
        if each.failures and (not each.parser.needs or each.parser.needs in by_tool):
            _merge(by_tool.setdefault(each.parser.tool, []), each.failures)
    return {tool: _distinct(failures) for tool, failures in by_tool.items()}


def _merge(known: list[Failure], others: list[Failure]) -> None:
    """A tool may report a failure twice: in full and in a list, which is the surer source for the test's file."""
    unpaired = list(known)
    for other in others:
        twin = next((each for each in unpaired if other.title and each.title == other.title), None)
        if twin:
            unpaired.remove(twin)
            twin.place = twin.place or other.place
            twin.test = other.test if other.test and other.test.path else twin.test
        else:
            known.append(other)


def _distinct(failures: list[Failure]) -> list[Failure]:
    """Without a place the title tells them apart: pytest-cov states one shortfall twice, rounded differently."""
    distinct: dict[tuple[str, ...], Failure] = {}
    for each in failures:
        distinct.setdefault((each.place, each.title, each.expected, each.place and each.actual), each)
    return list(distinct.values())


def _in_turns(by_tool: dict[str, list[Failure]]) -> list[Failure]:
    """Five from each tool at a time, so that one tool's thousands do not hide another's few."""
    ranked = [(index // 5, failure) for failures in by_tool.values() for index, failure in enumerate(failures)]
    return [failure for _, failure in sorted(ranked, key=lambda pair: pair[0])]


def _total(tool: str, described: int, finds: list[Finds], tally: Tally) -> int:
    uncut = [len(each.failures) + each.more for each in finds if each.parser.tool == tool and each.more]
    return (tally.failed(tool) or max(uncut)) if uncut else max(described, tally.failed(tool))


def _fact(failure: Failure) -> Fact:
    title = "" if path_of(failure.place).endswith(failure.title) else failure.title
    return Fact(f"{failure.place} {title}".strip() or "output", failure.expected, failure.actual)


def _tests(failures: list[Failure]) -> list[FailedTest]:
    return list({(each.test.path, each.test.name): each.test for each in failures if each.test}.values())[:MAX_TESTS]


def _beside(failures: list[Failure], telling: Telling) -> list[str]:
    """More about the first failure, and the telling lines that no Fact covers."""
    places = tuple(f"{each.place}:" for each in failures if each.place)
    lines = [line for line in telling.lines(MAX_LINES, beside_facts=True) if not line.lstrip().startswith(places)]
    lines = [line for line in lines if all(line != each.actual for each in failures)]
    return failures[0].detail[: MAX_LINES - len(lines)] + lines


def _alone(telling: Telling, tail: str) -> list[str]:
    last = last_lines(tail, MAX_LINES + 1)
    lines = telling.lines(MAX_LINES - 3, beside_facts=False)
    if len(last) <= MAX_LINES and set(lines) <= set(last):
        return last
    # A telling word may be chance, so the very end is shown as well.
    return [line for line in lines if line not in last[-3:]] + last[-3:] if lines else last[-MAX_LINES:]


def _relative(reading: Reading, root: str) -> Reading:
    def short(text: str, after: str = "^") -> str:
        return re.sub(rf"{after}{re.escape(root.rstrip('/'))}/", "", text)

    facts = [Fact(short(fact.field), fact.expected, short(fact.actual, "(?<=raised at )")) for fact in reading.facts]
    return reading.replace(facts=facts, tests=[test.replace(path=short(test.path)) for test in reading.tests])
