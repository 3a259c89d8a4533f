"""One work tree at one stop: gather what the decision needs, and no more."""

from __future__ import annotations

import time

from prove_it.base.record import Record
from prove_it.gate import baseline, books
from prove_it.gate.decision import RUN, Situation, decide
from prove_it.gate.fingerprint import look
from prove_it.gate.limits import Limits
from prove_it.gate.session import Session, View
from prove_it.gate.snapshot import Snapshot, recall
from prove_it.gate.worktree import WorkTree

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from prove_it.gate.moved import Review
    from prove_it.gate.prove import Result

AT_WORK = 6 * 3600  # seconds for which a session that has not ended counts as being at work


class Stop(Record):
    """What the host has said about this stop."""

    host: str
    key: str
    limits: Limits
    deadline: float
    admission: str  # the reason after `UNVERIFIED:`
    planning: bool
    background: list[str]
    only_read: Callable[[], bool]
    sandbox: Callable[[str, str], list[str]]


class Case(Record):
    tree: WorkTree
    view: View
    now: Snapshot
    branch: str
    decision: str = ""
    result: Result | None = None
    review: Review | None = None
    news: list[books.Filed] = []  # findings not yet announced
    notices: list[str] = []


def examine(tree: WorkTree, session: Session, stop: Stop) -> Case:
    case = _open(tree, session)
    view, turn = case.view, session.turn
    situation = Situation(
        armed=bool(case.now.script),
        was_armed=bool(view.script),
        changed=case.now.id != view.baseline,
        skip=stop.limits.skip,
        planning=stop.planning,
        busy=bool(stop.background),
        defers=session.defers,
        reported=case.now.id == view.reported == view.turn_start and not view.blocked_for,
        admitted=bool(stop.admission),
        blocks=turn.blocks,
        max_blocks=stop.limits.max_blocks,
        blocked_for=view.blocked_for,
    )
    if view.owed and situation.changed:
        _forgive(case, situation)
    idle = case.now.id == view.turn_start and not view.blocked_for
    if decide(situation) == RUN:
        _run(case, situation, stop)
    if situation.changed and (situation.result != "PASS" or situation.dodged):
        situation.bystander = idle or (_company(tree, session, stop) and stop.only_read())
    case.decision = decide(situation)
    if view.unsettled:
        _note_stranded(case)
    return case


def _open(tree: WorkTree, session: Session) -> Case:
    view = session.views.get(tree.root)
    seen = look(tree, view.rules if view else "")
    if not view:
        from prove_it.gate import history

        view = session.views[tree.root] = history.late_view(tree, seen.snapshot, seen.rules, session)
    case, was_armed = Case(tree, view, seen.snapshot, seen.branch), view.script
    if baseline.marks(tree) != view.marks:
        from prove_it.gate import history

        history.catch_up(tree, view, case.now)
    if was_armed and not view.script and not case.now.script:
        case.notices.append("The commits now checked out have no executable verify.sh, so nothing was checked.")
    return case


def _forgive(case: Case, situation: Situation) -> None:
    """A person has cleared the debt since it was reported."""
    accounts = books.read(case.tree)
    if accounts.accepted == case.now.id:
        case.view.script, situation.was_armed = "", False
    situation.reported = situation.reported and accounts.debt is not None


def _run(case: Case, situation: Situation, stop: Stop) -> None:
    from prove_it.gate import moved
    from prove_it.gate.prove import prove
    from prove_it.gate.runner import Terms
    from prove_it.ratchet import PASS

    tree, view = case.tree, case.view
    with books.Editing(tree) as entry:  # stands if we are killed
        entry.books.owe("a run of verify.sh was started and never finished", view.baseline)
    terms = Terms(stop.limits.timeout, stop.deadline, view.base, by_hook=True, sandbox=stop.sandbox)
    case.result = prove(tree, terms, case.now, view.rules)
    case.now, situation.result = case.result.now, case.result.run.verdict
    if not case.now.script:  # it has removed itself
        situation.armed, situation.was_armed, situation.result = False, True, ""
    elif situation.result == PASS:
        case.review = moved.review(tree, view, terms, case.result)
        if case.review.replay:
            case.now = look(tree, view.rules).snapshot
        case.news = [filed for filed in case.review.findings if filed.key not in view.announced]
        situation.findings, situation.dodged = bool(case.news), any(filed.blocks for filed in case.news)


def _company(tree: WorkTree, session: Session, stop: Stop) -> bool:
    others = [when for key, when in books.read(tree).present.items() if key != stop.key]
    return any(when > time.time() - AT_WORK or -when > session.turn.began for when in others)


def _note_stranded(case: Case) -> None:
    from prove_it.gate import history, proofs
    from prove_it.ratchet import PASS

    green = [run.tree for run in proofs.recent(case.tree) if run.verdict == PASS and run.stable]
    proven = (snapshot for name in green if (snapshot := recall(case.tree, name)))
    if aside := history.stranded(case.tree, case.view, case.now, list(proven)):
        case.notices.append(f"UNVERIFIED work lies outside the work tree and was not checked: {', '.join(aside[:5])}.")
