"""What a test's marks and skip calls say."""

from __future__ import annotations

import re

from prove_it.rules import flow, languages
from prove_it.rules.languages import Unit
from prove_it.rules.source import elements, mask, squeeze


def off(unit: Unit) -> list[str]:
    """What keeps this test from ever counting."""
    pattern = languages.of(unit.path).off_mark
    found = [mark for mark in _all(unit) if mark.startswith(flow.SKIPS) or re.search(pattern, mark[:1000])]
    return [mark.removeprefix(flow.SKIPS) for mark in found]


def conditions(unit: Unit) -> dict[str, str]:
    """What may skip this test, by a key that formatting does not change."""
    pattern = languages.of(unit.path).skip_mark
    found = [mark for mark in _all(unit) if mark.startswith(flow.MAY_SKIP) or re.search(pattern, mark[:1000])]
    found += flow.early_returns(unit.body, languages.of(unit.path))
    return {squeeze(mark): mark.removeprefix(flow.MAY_SKIP) for mark in found}


def focus(unit: Unit) -> list[str]:
    return [mark for mark in unit.marks if re.search(languages.of(unit.path).focus, mark[:1000])]


def cases(unit: Unit) -> list[str]:
    """The rows of a table-driven test that run."""
    language = languages.of(unit.path)
    rows = [mark for mark in unit.marks if mark.startswith(("#[case", "#[test_case"))]
    for source in (*(mask(mark, language.literals) for mark in unit.marks), unit.body):
        at = 0
        while table := re.compile(language.table).search(source.code, at):
            found, at = elements(source, table.end() - 1)
            rows += found
    return [
        row for row in rows if not re.search(r"marks=\[?[\w.]{0,40}\.(?:skip\b|xfail(?!\((?!reason|strict|\))))", row)
    ]


def _all(unit: Unit) -> list[str]:
    return [*unit.marks, *flow.skip_marks(unit.body, languages.of(unit.path))]
