"""One work tree at one stop: gather what the decision needs, and no more."""

from __future__ import annotations

import time

from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree
from prove_it.gate import baseline, books
from prove_it.gate.decision import QUIET, RUN, Situation, decide
from prove_it.gate.session import Session, View
from prove_it.git.fingerprint import look
from prove_it.git.snapshot import Snapshot, exists, recall
from prove_it.ratchet import PASS
from prove_it.run.limits import Limits

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from prove_it.gate.moved import Review
    from prove_it.run.prove import Result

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
    idle: bool = False  # the tree is as this turn found it
    decision: str = ""
    result: Result | None = None
    review: Review | None = None
    news: list[books.Filed] = []  # findings not yet announced
    notices: list[str] = []


def examine(tree: WorkTree, session: Session, stop: Stop) -> Case:
    case = _open(tree, session)
    if decide(_situation(case, session, stop)) == RUN:
        _run(case, stop)
    situation = _situation(case, session, stop)
    if decide(situation) not in QUIET:
        situation.bystander = _edited_nothing(case, session, stop)
    case.decision = decide(situation)
    if case.view.unsettled:
        _note_stranded(case)
    return case


def _situation(case: Case, session: Session, stop: Stop) -> Situation:
    view, now = case.view, case.now
    return Situation(
        armed=bool(now.script),
        was_armed=bool(view.script or case.result),
        changed=now.id != view.baseline or bool(case.result),
        skip=stop.limits.skip,
        planning=stop.planning,
        busy=bool(stop.background),
        defers=session.defers,
        reported=now.id == view.reported == view.turn_start and not view.blocked_for and not case.result,
        result=case.result.run.verdict if case.result and now.script else "",
        findings=bool(case.news),
        dodged=any(filed.blocks for filed in case.news),
        admitted=bool(stop.admission),
        blocks=session.turn.blocks,
        max_blocks=stop.limits.max_blocks,
        blocked_for=view.blocked_for,
    )


def _open(tree: WorkTree, session: Session) -> Case:
    view = session.views.get(tree.root)
    seen = look(tree, view.rules if view else None)
    now = seen.snapshot
    if not view:
        from prove_it.gate import history

        view = session.views[tree.root] = history.late_view(tree, now, seen.rules, session)
    case, was_armed = Case(tree, view, now, seen.branch), view.script
    case.idle = now.id == view.turn_start and not view.blocked_for
    if baseline.history_moved(tree, view):
        from prove_it.gate import history

        history.catch_up(tree, view, now, session.began)
    if was_armed and not view.script and not now.script:
        case.notices.append("The commits now checked out have no executable verify.sh, so nothing was checked.")
    if view.owed:  # a person may have settled it since
        accounts = books.read(tree)
        view.script = "" if accounts.accepted == now.id else view.script
        view.reported = view.reported if accounts.debt else ""
    return case


def _run(case: Case, stop: Stop) -> None:
    from prove_it.gate import moved
    from prove_it.run.prove import prove
    from prove_it.run.runner import Terms

    tree, view = case.tree, case.view
    view.base, view.last = view.base if exists(tree, view.base) else case.now.base, case.now.id
    with books.Editing(tree) as entry:  # stands if we are killed
        entry.books.owe(books.RUNNING, view)
    terms = Terms(stop.limits.timeout, stop.deadline, view.base, by_hook=True, sandbox=stop.sandbox)
    case.result = prove(tree, terms, case.now, view.rules)
    case.now = case.result.now
    if case.now.script and case.result.run.verdict == PASS:
        case.review = moved.review(tree, view, terms, case.result)
        if case.review.replay:
            case.now = look(tree, view.rules).snapshot
        case.news = [filed for filed in case.review.findings if filed.key not in view.announced]
        case.notices += case.review.notices


def _edited_nothing(case: Case, session: Session, stop: Stop) -> bool:
    """The tree says so; or the transcript does, where the tree's changes may be someone else's."""
    only_visiting = not case.view.baseline and len(session.views) > 1
    return case.idle or ((only_visiting or _company(case.tree, session, stop)) and stop.only_read())


def _company(tree: WorkTree, session: Session, stop: Stop) -> bool:
    others = [when for key, when in books.read(tree).present.items() if key != stop.key]
    return any(when > time.time() - AT_WORK or -when > session.turn.began for when in others)


def _note_stranded(case: Case) -> None:
    from prove_it.gate import history
    from prove_it.state import runs as stored

    green = [run.tree for run in stored.recent(case.tree) if run.verdict == PASS and run.stable]
    proven = (snapshot for name in green if (snapshot := recall(case.tree, name)))
    if aside := history.stranded(case.tree, case.view, case.now, list(proven)):
        case.notices.append(f"UNVERIFIED work lies outside the work tree and was not checked: {', '.join(aside[:5])}.")
