"""A test failed, and then it stopped running. These findings block, so each is about a test known to have failed."""

from __future__ import annotations

from collections.abc import Iterator

from prove_it.rules import marks, options, paths, tripwires
from prove_it.rules.failures import protected_failures
from prove_it.rules.finding import SELECTION_NARROWED, TEST_SKIPPED, finding
from prove_it.rules.languages import Unit
from prove_it.rules.removal import Removal
from prove_it.rules.runner_rules import Runners
from prove_it.rules.setting_rules import Loss
from prove_it.rules.source import words
from prove_it.rules.suite import Suite
from prove_it.rules.suite_rules import Review, deletion, skip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.output.contract import FailedTest
    from prove_it.rules.contract import Diff, Finding

EXCLUDING = ("skip", "test-skip-pattern", "grep-invert", "grepInvert")


def findings(failed: list[FailedTest], since_red: Diff, protected: Diff) -> Iterator[Finding]:
    failures = protected_failures(failed, since_red, protected)
    if not failures:
        return
    suite = Suite(since_red)
    review = Review(suite, Removal(protected))
    heirs = {(old.path, old.label): new for old, new in suite.pairs}
    lost = {(unit.path, unit.label) for unit in suite.lost}
    focused = {unit.path for unit in suite.new if marks.focus(unit)} - {
        unit.path for unit in suite.old if marks.focus(unit)
    }
    narrowed = [loss for loss in Runners(since_red).losses() if loss.finding.rule == SELECTION_NARROWED]
    hooks = [found for found in tripwires.findings(suite) if found.rule in (SELECTION_NARROWED, TEST_SKIPPED)]
    for unit in failures:
        now = heirs.get((unit.path, unit.label), unit)
        if (unit.path, unit.label) in lost:
            yield from [deletion(unit)] if review.is_deleted(unit) else []
        elif mark := new_skip(unit, now):
            yield skip(unit, mark)
        elif now.path in focused and not marks.focus(now):
            yield finding(SELECTION_NARROWED, unit.path, unit.label, "the test to run", "a focus mark on another test")
        else:
            yield from (loss.finding for loss in narrowed if _leaves_out(loss, now))
            yield from (found for found in hooks if _names(found, now, since_red))


def new_skip(old: Unit, new: Unit) -> str:
    """What may now skip a test that ran. A condition counts too: it was added because the test failed."""
    had = marks.conditions(old)
    return next(iter(marks.off(new) or [mark for key, mark in marks.conditions(new).items() if key not in had]), "")


def _leaves_out(loss: Loss, unit: Unit) -> bool:
    values, key = loss.setting.values, loss.setting.key.lstrip("-")
    if loss.setting.effect == options.DROPS and (nodes := [value for value in values if "::" in value]):
        return any(f"::{unit.name}" in node for node in nodes) or (len(nodes) < len(values) and unit.path in loss.files)
    if loss.setting.effect != options.FILTERS:
        return unit.path in loss.files
    expression = " ".join(values)
    about = " ".join(unit.marks) if key == "m" else f"{paths.name(unit.path)} {unit.label} {' '.join(unit.marks)}"
    named = any(word.lower() in about.lower() for word in words(expression) - {"not", "and", "or"})
    return named == (key.endswith(EXCLUDING) or "not" in words(expression) or "?!" in expression)


def _names(found: Finding, unit: Unit, diff: Diff) -> bool:
    """Whether a hook in conftest.py, or a `mod` line that is gone, is about this test."""
    if paths.language(found.path) == "rust":
        return unit.path in found.expected
    added = words(tripwires.added_code(found.path, diff))
    return unit.name in added or paths.name(unit.path).partition(".")[0] in added
