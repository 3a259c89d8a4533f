"""The parts of a source file that a change touched."""

import re
from collections.abc import Iterator

from prove_it.rules import paths
from prove_it.rules.change import Change, surplus
from prove_it.syntax.languages import language_of
from prove_it.syntax.outline import Unit, outline

ASIDE = {"example", "examples", "docs", "bench", "benches", "benchmarks", "dist"}


def suspects(change: Change, hint: re.Pattern[str]) -> Iterator[str]:
    """The source files with an added line that matches. Parsing is kept for these."""
    for path in change.paths:
        is_product = language_of(path) and paths.is_source(path) and ASIDE.isdisjoint(paths.folders(path))
        if is_product and any(hint.search(line[:500]) for line in change.added(path)):
            yield path


def changed(change: Change, path: str) -> tuple[list[Unit], list[Unit]]:
    """The units that left the file, and those that came. An edited one is in both."""
    old, new = (
        [unit for unit in outline(path, source).units if not _is_test_code(unit)]
        for source in (change.old(path), change.new(path))
    )
    return surplus(old, new, lambda unit: unit.text), surplus(new, old, lambda unit: unit.text)


def _is_test_code(unit: Unit) -> bool:
    return unit.path.endswith(".rs") and unit.is_for_tests
