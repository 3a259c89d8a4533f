"""After a run: each check's quest, and what goes into the books."""

from __future__ import annotations

import sys

from prove_it import ratchet
from prove_it.base.builtin import digest
from prove_it.base.text import one_line
from prove_it.base.worktree import SCRIPT
from prove_it.gate import decision as d
from prove_it.gate import moved
from prove_it.gate.books import Books, Filed, Quest
from prove_it.gate.stop import Case
from prove_it.git.fingerprint import Look
from prove_it.output.contract import Reading
from prove_it.ratchet import FAIL, PASS, REVIEW, Fact, Progress
from prove_it.run import proofs
from prove_it.state import runs as stored
from prove_it.state.runs import Check

FINDINGS_KEPT = 500
DISARMED = Fact(SCRIPT, "an executable verify.sh, as before", "it is deleted or has lost its run bit")


def quests(case: Case) -> list[Quest]:
    """A quest stays open while the agent is being sent back; the turn's last run settles it."""
    checks = (
        case.result.run.checks
        if case.result and case.now.script
        else [Check(SCRIPT, FAIL, reading=Reading([DISARMED], 1))]
    )
    names = {check.name for check in checks}
    gone = dict.fromkeys(filed.check for filed in case.news if filed.check and filed.check not in names)
    checks = [*checks, *(Check(name, PASS) for name in gone if name != SCRIPT)]
    locked = stored.locked(case.tree)
    found = []
    for check in checks:
        findings = [filed for filed in case.news if _concerns(filed, check, checks)]
        progress = _progress(case, check, findings)
        case.view.tries[check.name] = progress.tries
        found.append(quest_of(check, progress, check.name in locked))
    return failures_first(found)


def quest_of(check: Check, progress: Progress, locked: bool) -> Quest:
    reading = check.reading
    return Quest(
        check.name, progress.state, progress.tries, locked, progress.facts, reading.lines, reading.total,
        check.seconds, check.reused,
    )  # fmt: skip


def failures_first(found: list[Quest]) -> list[Quest]:
    return sorted(found, key=lambda quest: (quest.state == PASS, quest.state == PASS or not quest.locked))


def _progress(case: Case, check: Check, findings: list[Filed]) -> Progress:
    progress = Progress(tries=case.view.tries.get(check.name, 0))
    facts = [*check.reading.facts, *(Fact(f.finding.field, f.finding.expected, f.finding.actual) for f in findings)]
    verdict = REVIEW if findings else check.verdict
    if case.decision in d.BLOCKS and verdict != PASS:
        return ratchet.advance(progress, FAIL, facts, max_tries=sys.maxsize)  # the turn's budget is the limit
    return ratchet.give_up(progress, facts) if verdict == FAIL else ratchet.advance(progress, verdict, facts)


def _concerns(filed: Filed, check: Check, checks: list[Check]) -> bool:
    """A diff rule knows no check. It goes to those that run tests, or to all if none is known to."""
    if any(other.name == filed.check for other in checks):
        return filed.check == check.name
    return bool(check.reading.counts) or not any(other.reading.counts for other in checks)


def flaky(case: Case, turn_began: float) -> bool:
    assert case.result
    green = case.result.run
    for run in case.result.runs:
        same = green.tree in (run.tree, run.after) and proofs.trusted(run)
        if same and run.verdict == FAIL and run.finished >= turn_began:
            case.notices.append(
                f"FLAKY: {names_of(run.having(FAIL))} failed and then passed with no change to the files."
            )
            return True
    return False


def file_findings(case: Case, accounts: Books) -> None:
    """Also those that only block for now: the agent may never come back."""
    if case.result and case.review:
        earlier = moved.standing(case.tree, accounts.findings, Look(case.now, {}, case.branch), [case.result.run])
        filed = {each.key: each for each in [*(new.replace(branch=case.branch) for new in case.news), *earlier]}
        accounts.findings = list(filed.values())[:FINDINGS_KEPT]


def name_unstable(case: Case, accounts: Books) -> None:
    assert case.result
    paths = {digest(path): path for path in case.result.unstable[:100]}
    if paths.keys() - set(accounts.unstable):
        accounts.unstable = [*accounts.unstable, *paths][-300:]
        case.notices.append(
            f"verify.sh passed, but these files changed during two runs in a row, so the pass is not kept: "
            f"{listed(case.result.unstable)}. If verify.sh writes them, have git ignore them."
        )


def names_of(checks: list[Check]) -> str:
    return listed([check.name for check in checks])


def listed(items: list[str], most: int = 6) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(one_line(item, 100) for item in items[:most]) + more
