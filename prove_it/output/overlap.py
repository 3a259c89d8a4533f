"""Tell what a report adds to the output from what it only repeats."""

from __future__ import annotations

import re

from prove_it.output.parser import Failure, filled_lines, path_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.output.reports import Reported

_WORD = re.compile(r"[^\W_]+")
_MAX_ALIKE = 50  # printed tests of one title that are tried for each reported one
_COUNT = r"(?i)\d+ (?:\w+ )?(?:fail|error|problem)|(?:fail\w*|errors?)[:=] ?\d+|^\W*(?:FAIL\w*|errors?)\W*$"


def unprinted_tests(reported: Reported, printed: list[Failure]) -> list[Failure]:
    """Runners spell a test differently in the two, but the name in a report is how the printed one ends."""
    by_ending: dict[tuple[str, ...], list[set[str]]] = {}
    for failure in printed if reported.tests else ():
        words = _WORD.findall(failure.name.partition(" (--")[0])  # without cargo's target
        unclaimed = {*words, "test"}  # node gives every test that class
        for start in range(min(len(words), 40)):
            by_ending.setdefault(tuple(words[start:]), []).append(unclaimed)
    for alike in by_ending.values():
        alike.reverse()
    new = []
    for owner, title, failure in reported.tests:
        alike, wanted = by_ending.get(tuple(_WORD.findall(title)), []), set(_WORD.findall(owner)[-1:])
        while alike and not alike[-1]:
            alike.pop()
        twin = next((words for words in alike[: -_MAX_ALIKE - 1 : -1] if words and wanted <= words), None)
        if twin:
            twin.clear()
        else:
            new.append(failure)
    return new


def unprinted_findings(findings: list[Failure], printed: list[Failure]) -> list[Failure]:
    """The same file name, line and rule."""
    at: dict[str, list[str]] = {}
    for failure in printed if findings else ():
        at.setdefault(failure.place.rpartition("/")[2], []).append(failure.name)
    new = []
    for finding in findings:
        names, rule = at.get(finding.place.rpartition("/")[2], []), finding.expected.removeprefix("no ")
        twin = next((name for name in names[:_MAX_ALIKE] if rule in name or finding.actual in name), None)
        if twin:
            names.remove(twin)
        else:
            new.append(finding)
    return new


def unreported_lines(errors: dict[int, str], reported: Reported, new: list[Failure]) -> dict[int, str]:
    """An unknown runner's error lines are explained if they quote its report, name a failure in it, or only count."""
    if not new:
        return errors
    quoted = {line for text in reported.texts for line in filled_lines(text)}
    titles = {failure.test.name if failure.test else path_of(failure.place).rpartition("/")[2] for failure in new}
    phrases = [phrase for phrase in [*sorted(titles), *sorted(quoted)][:500] if len(phrase) >= 4]
    mention = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, phrases)) or '(?!)'})(?!\w)")
    return {
        number: line
        for number, line in errors.items()
        if line.strip() not in quoted and not mention.search(line) and not _counts_at_most(line, len(new))
    }


def _counts_at_most(line: str, failures: int) -> bool:
    found = re.search(_COUNT, line)
    return bool(found and all(int(number) <= failures for number in re.findall(r"\d{1,9}", found[0])))
