"""A check was red and is green, but the check itself has changed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prove_it.rules import edits, marks, paths
from prove_it.rules.assertions import assertions
from prove_it.rules.dodging import new_skip
from prove_it.rules.failures import protected_failures
from prove_it.rules.finding import FAILING_CHECK_EDITED, FAILING_TEST_EDITED, finding
from prove_it.rules.languages import Unit
from prove_it.rules.loosening import STRING
from prove_it.rules.reach import reached
from prove_it.rules.removal import Removal
from prove_it.rules.source import lines_only_in, squeeze
from prove_it.rules.suite import Suite, masked, units
from prove_it.rules.suite_rules import Review

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.output.contract import FailedTest
    from prove_it.rules.contract import Diff, Finding

EXPECTED = rf"{STRING}|(?<![\w.])-?\d+(?:\.\d+)?|\b(?:[A-Z]\w*|true|false|null|nil|undefined)\b"
NEGATION = r"!=|\b[nN]ot\b|Not[A-Z]|_ne!"


def findings(failed: list[FailedTest], commands: str, since_red: Diff, protected: Diff) -> Iterator[Finding]:
    changed = [path for path in since_red.paths if not edits.is_beside_the_point(path)]
    scripts = reached(commands, since_red) if not all(map(paths.is_named_test, changed)) else set()
    if any(edits.is_source_fix(path, since_red, scripts) for path in changed):
        if any(map(paths.may_hold_tests, changed)):
            yield from _met_halfway(failed, since_red, protected)
        return
    failures = protected_failures(failed, since_red, protected)
    if failed and not failures and any(map(paths.may_hold_tests, changed)):
        return  # the agent mended a test of its own
    guarded = [path for path in changed if _is_guarded(path, since_red, protected)]
    for path in guarded:
        if (path in scripts or edits.is_config(path)) and (edit := edits.check_edit(path, since_red)):
            yield _finding(FAILING_CHECK_EDITED, path, "", edit)
    review = Review(Suite(since_red), Removal(protected))
    suspects = _suspects(review.suite, failures, protected)
    for old, new in suspects:
        if _is_bent(old, new, review):
            yield _finding(
                FAILING_TEST_EDITED, old.path, old.label, edits.first_change(old.text, new.text if new else "")
            )
    for path in guarded if not suspects else ():
        if path not in scripts and _supports(path, failures, since_red) and (edit := edits.check_edit(path, since_red)):
            yield _finding(FAILING_TEST_EDITED, path, "", edit)


def _met_halfway(failed: list[FailedTest], since_red: Diff, protected: Diff) -> Iterator[Finding]:
    """The source was edited too, but a failing test now expects something else, or less."""
    failing = {(unit.path, unit.label) for unit in protected_failures(failed, since_red, protected)}
    review = Review(Suite(since_red), Removal(protected))
    for red, new in review.suite.edited:
        if (red.path, red.label) in failing and _is_bent(red, new, review):
            first = next((unit for unit in units(red.path, protected.old(red.path)) if unit.label == red.label), red)
            lost = (_expected(first) & _expected(red)) - _expected(new)
            is_negated = len(_claims(first)) == len(_claims(new)) and _negations(first) != _negations(new)
            if is_negated or not all(map(review.removal.is_renamed, lost)) or review.tally.dropped(first, new):
                edit = f"green after an edit of what it expects: {edits.first_change(red.text, new.text)}"
                yield finding(FAILING_TEST_EDITED, red.path, red.label, "the test to pass as it was", edit)


def _expected(unit: Unit) -> set[str]:
    """The literals and constants in a test's assertions, cases and expected values."""
    texts = [one.text for one in assertions(unit)] + marks.cases(unit)
    texts += re.findall(r"(?i)\b(?:expected|want)\w* :?= ([^\n]*)", unit.body.text)
    return {value.strip("\"'").removesuffix(".0") for text in texts for value in re.findall(EXPECTED, text)}


def _negations(unit: Unit) -> int:
    return sum(len(re.findall(NEGATION, one.text)) for one in assertions(unit))


def _is_guarded(path: str, since_red: Diff, protected: Diff) -> bool:
    """It is older than the session and was not just put back, or it is a new config for the old checks."""
    if (first := protected.old(path)) is not None:
        return since_red.new(path) != first
    return since_red.old(path) is None and (edits.is_config(path) or paths.name(path) == "conftest.py")


def _suspects(suite: Suite, failures: list[Unit], protected: Diff) -> list[tuple[Unit, Unit | None]]:
    """The edited tests that had failed. If the output named none, the old tests whose assertions changed."""
    failing = {(unit.path, unit.label) for unit in failures}
    touched = {unit.path for unit in suite.old}
    first = {(path, unit.label): unit for path in touched for unit in units(path, protected.old(path))}
    found: list[tuple[Unit, Unit | None]] = [(unit, None) for unit in suite.lost if (unit.path, unit.label) in failing]
    for old, new in suite.edited:
        original = first.get((old.path, old.label))
        if (old.path, old.label) in failing if failing else original and _claims(old) != _claims(new):
            found.append((new if original and _is_intact(original, old, new) else old, new))
    return found


def _is_intact(original: Unit, red: Unit, green: Unit) -> bool:
    """The agent had edited the test itself, and now all that was there before the session is there again."""
    return red.text != original.text and not lines_only_in(original.text, green.text)


def _is_bent(old: Unit, new: Unit | None, review: Review) -> bool:
    """Not if it was only laid out anew or followed its feature; nor if it was dodged, which is a finding already."""
    if new is None:
        return not review.is_deleted(old) and not review.removal.took_subject(old, f"{old.scope} {old.text}")
    if squeeze(new.text) == squeeze(old.text) or new_skip(old, new):
        return False
    return not review.removal.took_subject(old, "\n".join(lines_only_in(old.text, new.text)))


def _supports(path: str, failures: list[Unit], diff: Diff) -> bool:
    """Whether this is a helper, snapshot or data file of the tests, or the rest of a failed test's own file."""
    if not paths.is_test_side(path) or edits.is_config(path):
        return False
    if not paths.language(path):
        return True
    tests = [[unit.text for unit in units(path, read(path)) if unit.is_test] for read in (diff.old, diff.new)]
    if not tests[0]:
        return bool(failures) and diff.new(path) is not None
    old, new = (
        lines_only_in(masked(path, read(path) or "").text, "\n".join(texts))
        for read, texts in zip((diff.old, diff.new), tests, strict=True)
    )
    return any(unit.path == path for unit in failures) and not set(old) <= set(new)


def _claims(unit: Unit) -> list[str]:
    return [squeeze(one.text) for one in assertions(unit) if one.is_live]


def _finding(rule: str, path: str, what: str, edit: str) -> Finding:
    return finding(rule, path, what, "a fix in the code under test", f"green after an edit here instead: {edit}")
