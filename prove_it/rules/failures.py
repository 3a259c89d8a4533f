"""Match what a runner said had failed to the tests in the tree."""

from __future__ import annotations

import re

from prove_it.rules import paths
from prove_it.rules.languages import Unit
from prove_it.rules.source import squeeze
from prove_it.rules.suite import units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.output.contract import FailedTest
    from prove_it.rules.contract import Diff


def is_failure(unit: Unit, failed: list[FailedTest]) -> bool:
    return any(_is_named(unit, test) and same_file(test.path, unit.path) for test in failed)


def same_file(printed: str, path: str) -> bool:
    """A tool may print a path from a subfolder, an absolute one, one of the code under test, or none."""
    printed = printed.removeprefix("./")
    if not paths.is_test_side(printed) and paths.language(printed) != "python":
        return True
    return f"/{path}".endswith(f"/{printed}") or printed.endswith(f"/{path}")


def _is_named(unit: Unit, test: FailedTest) -> bool:
    if not test.name:
        return paths.is_test_side(test.path)
    if unit.name == test.name or (unit.scope and test.name == f"{unit.scope.replace(' > ', ' ')} {unit.name}"):
        return True
    pieces = re.split(r"%[a-z#]|\$\{[^{}]*\}|\$[\w.]+", unit.name)  # a title that the runner fills in
    return (
        len(pieces) > 1
        and any(pieces)
        and test.name.startswith(pieces[0])
        and all(piece in test.name for piece in pieces)
    )


def protected_failures(failed: list[FailedTest], since_red: Diff, protected: Diff) -> list[Unit]:
    """The failed tests, as they were in the red tree, that were there before the session."""
    if not failed:
        return []
    found = [
        unit
        for path in _files(failed, since_red)
        for unit in units(path, since_red.old(path))
        if unit.is_test and is_failure(unit, failed)
    ]
    moved = {squeeze(unit.body.text) for path in protected.paths for unit in units(path, _old(path, protected))}
    labels = {path: {unit.label for unit in units(path, protected.old(path))} for path in {unit.path for unit in found}}
    return [unit for unit in found if unit.label in labels[unit.path] or squeeze(unit.body.text) in moved]


def _old(path: str, diff: Diff) -> str | None:
    return diff.old(path) if paths.may_hold_tests(path) else None


def _files(failed: list[FailedTest], diff: Diff) -> list[str]:
    found = set(filter(paths.may_hold_tests, diff.paths))
    known = [unit for path in found for unit in units(path, diff.old(path))]
    searches = 3
    for printed, test in {test.path or test.name: test for test in failed}.items():
        if paths.may_hold_tests(test.path) and not printed.startswith(("/", "..")) and diff.old(test.path):
            found.add(test.path.removeprefix("./"))
        elif searches and not any(is_failure(unit, [test]) for unit in known):
            searches -= 1
            word = max(re.findall(r"\w+", test.name), key=len, default="")
            found.update([path for path in (diff.mentions(word) if word else ()) if paths.may_hold_tests(path)][:50])
    return sorted(found)
