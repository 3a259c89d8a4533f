"""What people do with the gate by hand: run it, ask how things stand, accept what it found."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Callable

from prove_it import ratchet
from prove_it.base.errors import Refusal
from prove_it.base.files import private_dir
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree
from prove_it.gate import books, moved, tally
from prove_it.gate.books import Quest
from prove_it.git.fingerprint import look
from prove_it.git.snapshot import exists
from prove_it.ratchet import PASS, Progress
from prove_it.rules.contract import Finding
from prove_it.run.limits import Limits
from prove_it.run.prove import Result, prove
from prove_it.run.runner import Terms
from prove_it.state import runs as stored
from prove_it.state.runs import Run


class Report(Record):
    verdict: str
    quests: list[Quest] = []
    findings: list[Finding] = []
    reason: str = ""
    log: str = ""


def run(tree: WorkTree, by_agent: bool, fresh: bool, progress: Callable[[list[str], int], None] | None) -> Report:
    if not tree.armed():
        fix = "run `chmod +x verify.sh`" if os.path.isfile(tree.script) else "run `prove-it init` to write one"
        raise Refusal(f"{tree.root} has no executable verify.sh; {fix}")
    limits = Limits.from_environment().strict()
    terms = Terms(limits.timeout, time.monotonic() + limits.timeout, fresh=fresh, progress=progress)
    if _writable(tree.state):
        return _run(tree, terms, by_agent)
    # An agent's sandbox: nothing can be banked, but the log must outlive us.
    scratch = private_dir(f"{tempfile.gettempdir()}/prove-it-{os.getuid()}")
    if os.lstat(scratch).st_uid != os.getuid():
        scratch = tempfile.mkdtemp(prefix="prove-it-")
    return _run(WorkTree(tree.root, scratch), terms, by_agent)


def status(tree: WorkTree) -> Report:
    accounts = books.read(tree)
    if not accounts.fired:
        fix = "run `prove-it doctor`" if tree.armed() else "it has no executable verify.sh: run `prove-it init`"
        last = stored.recent(tree)[-1:]
        quests = _quests(tree, last[0]) if last else []
        return Report(books.UNVERIFIED, quests, [], f"no hook has fired in {tree.root}; {fix}")
    seen = look(tree) if accounts.findings or accounts.open else None
    standing = moved.standing(tree, accounts.findings, seen, stored.recent(tree)) if seen else []
    report = Report(accounts.verdict, accounts.quests, [filed.finding for filed in standing])
    if accounts.debt or accounts.verdict == books.UNVERIFIED:
        return report.replace(verdict=books.UNVERIFIED, reason=accounts.debt.why if accounts.debt else accounts.reason)
    if not accounts.verdict or (seen and any(turn.start != seen.snapshot.id for turn in accounts.open.values())):
        return report.replace(verdict=books.UNVERIFIED, reason="the turn has not finished")
    if standing:
        return report.replace(verdict=books.REVIEW, reason="the gate moved; if that is right, run `prove-it accept`")
    return (
        report.replace(verdict=books.VERIFIED, reason="its findings were undone")
        if report.verdict == books.REVIEW
        else report
    )


def accept(tree: WorkTree) -> tuple[list[Finding], bool]:
    """Returns the findings accepted, and whether a removed gate was."""
    if not os.path.isdir(tree.state):
        return [], False
    seen = look(tree)
    with books.Editing(tree) as entry:
        accounts = entry.books
        standing = moved.standing(tree, accounts.findings, seen, stored.recent(tree))
        removed = bool(accounts.debt) and not tree.armed()
        accounts.findings = []
        if removed:
            accounts.debt, accounts.accepted, accounts.verdict, accounts.quests = (
                None,
                seen.snapshot.id,
                books.UNARMED,
                [],
            )
        elif accounts.verdict == books.REVIEW:
            accounts.verdict = books.VERIFIED
            for quest in (quest for quest in accounts.quests if quest.state == ratchet.REVIEW):
                quest.state, quest.facts = ratchet.settle(Progress(quest.state), accepted=True).state, []
    return [filed.finding for filed in standing], removed


def _run(tree: WorkTree, terms: Terms, by_agent: bool) -> Report:
    now = look(tree).snapshot
    session_base = books.read(tree).base if by_agent else ""
    result = prove(tree, terms.replace(base=session_base if exists(tree, session_base) else now.base), now)
    green = result.run.verdict == PASS
    quests = _quests(tree, result.run)
    if green and not by_agent:
        _clear_debt(tree, result, quests)
    changing = f"these files changed in two runs in a row, so the result is not kept: {tally.listed(result.unstable)}"
    verdict = books.VERIFIED if green else books.UNVERIFIED
    return Report(verdict, quests, [], changing if result.unstable else "", result.run.log)


def _clear_debt(tree: WorkTree, result: Result, quests: list[Quest]) -> None:
    with books.Editing(tree) as entry:
        if entry.books.debt or entry.books.verdict in ("", books.UNVERIFIED) or entry.books.open:
            entry.books.debt, entry.books.verdict, entry.books.quests = None, books.VERIFIED, quests
            for turn in entry.books.open.values():
                turn.start = result.now.id


def _quests(tree: WorkTree, result: Run) -> list[Quest]:
    """A run by hand spends no try, and settles nothing that is red."""
    locked = stored.locked(tree)
    quests = [
        tally.quest_of(check, Progress(check.verdict, 0, check.reading.facts), check.name in locked)
        for check in result.checks
    ]
    return tally.failures_first(quests)


def _writable(folder: str) -> bool:
    try:
        tempfile.TemporaryFile(dir=private_dir(folder)).close()
    except OSError:
        return False
    return True
