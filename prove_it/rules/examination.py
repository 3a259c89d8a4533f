"""Run every rule on a change, and sort what they say."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from prove_it.rules import ids, paths
from prove_it.rules.change import Change
from prove_it.rules.contract import Evidence, Finding, Notice, Review
from prove_it.rules.ids import Remark
from prove_it.rules.source import fitting, shortcuts, suppressions
from prove_it.rules.source.subject import Subject
from prove_it.rules.suites import data, harness, new_tests, old_tests
from prove_it.rules.suites.suite import Suite
from prove_it.syntax import marks

if TYPE_CHECKING:
    from prove_it.rules.contract import Diff


def review(diff: "Diff", evidence: Evidence | None) -> Review:
    change = Change(diff, evidence)
    for path in change.paths:
        if diff.too_large(path):
            change.unread[path] = "it is over 2 MB"
    change.paths = [path for path in change.paths if path not in change.unread]
    remarks: dict[tuple[str, str], Remark] = {}
    for remark in _remarks(change):
        remarks.setdefault((remark.rule, remark.field), remark)
    findings = [remark for remark in remarks.values() if isinstance(remark, Finding)]
    said = {finding.field for finding in findings}
    notices = [remark for remark in remarks.values() if isinstance(remark, Notice) and remark.field not in said]
    evaded = {(finding.rule, finding.field) for finding in change.evasions}
    return Review(findings, notices, [finding for finding in findings if (finding.rule, finding.field) in evaded])


def explains_fewer_tests(diff: "Diff") -> bool:
    change = Change(diff, None)
    suite, subject = Suite(change, change.session_paths), Subject(change)
    if any(isinstance(remark, Finding) for remark in old_tests.remarks(suite, subject)):
        return False
    if suite.lost or subject.removed_names or any(marks.skips(piece.unit) for piece in suite.gained):
        return True
    return any(pair.is_reshaped for pair in suite.pairs)


def _remarks(change: Change) -> Iterator[Remark]:
    """The notices come in the order of their interest, since a person sees only the first few."""
    subject = Subject(change)
    yield from fitting.notices(change)
    yield from shortcuts.notices(change)
    yield from _of_tests(change, subject)
    yield from suppressions.remarks(change)
    if any(map(paths.steers_checks, change.paths)):
        yield from _of_commands_and_settings(change)
    for path, reason in change.unread.items():
        yield ids.notice(ids.FILE_UNREAD, path, "", f"{path} was not compared: {reason}")
    for path in filter(paths.is_unread_test, change.paths):
        kind = f".{paths.extension(path)}"
        yield Notice(ids.LANGUAGE_UNREAD, kind, ids.shown(f"the rules cannot read {kind} tests, such as {path}"), path)


def _of_commands_and_settings(change: Change) -> Iterator[Remark]:
    """Imported late, since most stops follow an edit of source or tests alone."""
    from prove_it.rules.commands import comparison, script
    from prove_it.rules.settings import hooks, waivers

    of_commands = list(comparison.remarks(change))
    yield from of_commands
    yield from script.remarks(change, of_commands)
    yield from waivers.remarks(change)
    yield from hooks.findings(change)


def _of_tests(change: Change, subject: Subject) -> Iterator[Remark]:
    suite = Suite(change, change.paths)
    found = list(old_tests.remarks(suite, subject))
    if found and any(map(paths.may_hold_tests, change.diff.earlier)):
        # What looks lost may have moved to a file that an earlier turn changed.
        whole = Suite(change, change.session_paths)
        found = [remark for remark in old_tests.remarks(whole, subject) if remark.path in suite.paths]
    yield from found
    yield from harness.findings(suite)
    yield from data.remarks(suite, subject)
    yield from new_tests.notices(suite)
