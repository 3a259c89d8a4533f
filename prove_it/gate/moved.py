"""A tree is green; did the gate move to make it so? Gathers the evidence, and sees later whether it was undone."""

from __future__ import annotations

from prove_it import rules
from prove_it.base.files import read_or_empty
from prove_it.base.record import Record
from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.gate.books import Filed
from prove_it.gate.session import View
from prove_it.git.diff import SnapshotDiff
from prove_it.git.fingerprint import Look
from prove_it.git.snapshot import Snapshot, changes, recall
from prove_it.output.contract import Counts
from prove_it.ratchet import FAIL, PASS
from prove_it.rules.contract import Finding
from prove_it.run.prove import Result
from prove_it.run.runner import Terms
from prove_it.state.runs import Check, Run

REPLAY, DODGED, BENT, FLOOR, DIFF = "replay", "dodged", "bent", "floor", "diff"


class Review(Record):
    findings: list[Filed] = []
    replay: Run | None = None
    notices: list[str] = []
    lasting: list[str] = []  # keys of what the diff rules will find again at every later stop


def review(tree: WorkTree, view: View, terms: Terms, result: Result) -> Review:
    found = _replay(tree, view, terms, result) if view.script not in ("", result.now.script) else Review()
    judged = {SCRIPT} if found.findings else set()
    if protected := recall(tree, view.protected):
        diff = SnapshotDiff(tree, protected, result.now)
        after_red = _after_red(tree, view, result, diff)
        by_rule = [Filed(finding, DIFF) for finding in rules.findings(diff)]
        said = {filed.finding.field for filed in after_red if filed.blocks}
        found.lasting = [filed.key for filed in by_rule]
        found.findings += after_red
        found.findings += [new for new in by_rule if new.finding.field not in said and new.finding.path not in judged]
        found.findings += [] if said else _floor(tree, view, result, diff)
    else:
        view.protected = result.now.id
        found.notices.append("verify.sh passes, but the tree at session start is lost, so no weakening could be seen.")
    if found.replay and not found.findings and not view.own_script:
        found.notices.append("verify.sh was edited; the earlier version passes on this tree too.")
    unique = {filed.key: filed.replace(protected=view.protected, script=view.script) for filed in found.findings}
    return found.replace(findings=list(unique.values()))


def standing(tree: WorkTree, findings: list[Filed], seen: Look, runs: list[Run]) -> list[Filed]:
    """Those not undone. One made on another branch cannot be judged here, so it stays."""
    diffs: dict[str, SnapshotDiff | None] = {}
    by_rule: dict[str, list[Finding]] = {}
    kept = []
    for filed in findings:
        if filed.protected not in diffs:
            then = recall(tree, filed.protected)
            diffs[filed.protected] = diff = SnapshotDiff(tree, then, seen.snapshot) if then else None
            by_rule[filed.protected] = rules.findings(diff) if diff else []
        diff = diffs[filed.protected]
        if not diff or filed.branch != seen.branch or _stands(filed, diff, by_rule[filed.protected], runs):
            kept.append(filed)
    return kept


def _stands(filed: Filed, diff: SnapshotDiff, by_rule: list[Finding], runs: list[Run]) -> bool:
    if filed.source == REPLAY:
        return diff.after.script != filed.script
    if not diff.changes:
        return False
    if filed.source == FLOOR:
        counts = [c.reading.counts for run in runs[-1:] for c in run.checks if c.name == filed.check]
        return not (counts and counts[0]) or _below(counts[0], Counts(*filed.floor))
    if filed.source == BENT:
        return filed.finding.path in diff.changes
    again = rules.dodged(filed.tests, diff, diff) if filed.source == DODGED else by_rule
    return any(Filed(finding, filed.source).key == filed.key for finding in again)


def _replay(tree: WorkTree, view: View, terms: Terms, result: Result) -> Review:
    finding = Finding("replay-unchecked", SCRIPT, "verify.sh as it was", "it was edited", SCRIPT)
    return Review([] if view.own_script else [Filed(finding, REPLAY, False, SCRIPT)])


def _after_red(tree: WorkTree, view: View, result: Result, protected: SnapshotDiff) -> list[Filed]:
    reds = {run.after: run for run in result.runs if run.finished >= view.since or run.after == view.baseline}
    commands = read_or_empty(tree.script).decode(errors="replace")
    found: list[Filed] = []
    for run in [run for run in reds.values() if run.verdict == FAIL][-4:]:
        if not (then := recall(tree, run.after)):
            continue
        since_red = SnapshotDiff(tree, then, result.now)
        since_red.paths = [path for path in since_red.paths if path != SCRIPT]  # the replay has judged that edit
        for check in run.having(FAIL):
            tests = check.reading.tests
            dodged = rules.dodged(tests, since_red, protected)
            bent = [] if dodged else rules.bent(tests, commands, since_red, protected)
            found += [Filed(finding, DODGED, True, check.name, tests=tests) for finding in dodged]
            found += [Filed(finding, BENT, False, check.name) for finding in bent]
    return found


def _floor(tree: WorkTree, view: View, result: Result, protected: SnapshotDiff) -> list[Filed]:
    counted = [check for check in result.run.checks if check.reading.counts]
    # Others' commits, and a script that picks its tests by what has changed, move the count honestly.
    if not counted or view.pulled or (b"PROVE_IT_CHANGED" in read_or_empty(tree.script) and not counted[0].call):
        return []
    found = []
    for check in counted:
        floor, counts = _counts_at(result.runs, view.baseline, check), check.reading.counts
        if floor and counts and _below(counts, floor) and _own_tests_changed(tree, view, protected):
            floor = _counts_at(result.runs, view.protected, check)
        if floor and counts and _below(counts, floor) and not rules.explained(protected):
            expected = f"at least {floor.ran:,} tests run and at most {floor.skipped:,} skipped"
            actual = f"{counts.ran:,} run and {counts.skipped:,} skipped"
            finding = Finding("count-floor", f"check {check.name}", expected, actual, "")
            found.append(Filed(finding, FLOOR, False, check.name, floor=[floor.ran, floor.skipped]))
    return found


def _below(counts: Counts, floor: Counts) -> bool:
    return counts.ran < floor.ran or counts.skipped > floor.skipped


def _counts_at(runs: list[Run], snapshot_id: str, like: Check) -> Counts | None:
    proven = [run for run in runs if run.verdict == PASS and snapshot_id in (run.tree, run.after)]
    return next((c.reading.counts for run in proven[-1:] for c in run.checks if c.name == like.name), None)


def _own_tests_changed(tree: WorkTree, view: View, protected: SnapshotDiff) -> bool:
    """The baseline's count may include tests from an earlier turn, which the agent is free to drop again."""
    at_baseline: Snapshot | None = recall(tree, view.baseline)
    if not at_baseline:
        return False
    twice = changes(tree, protected.before, at_baseline).keys() & changes(tree, at_baseline, protected.after).keys()
    return any("test" in path.lower() or "spec" in path.lower() or path.endswith(".rs") for path in twice)
