"""Acting on a decision: the session's view and the work tree's books are brought up to date."""

from __future__ import annotations

from prove_it.base.lock import Lock
from prove_it.base.record import Record
from prove_it.gate import baseline, books
from prove_it.gate import decision as d
from prove_it.gate.books import Books
from prove_it.gate.session import Session
from prove_it.gate.stop import Case, Stop
from prove_it.ratchet import PASS

_OWED = {
    d.SKIPPED: "the gate was skipped",
    d.PLANNING: "changes were left unchecked in plan mode",
    d.DEFERRED: "a turn ended while background work was running",
    d.UNCHECKED: "verify.sh could not check it",
    d.BLOCK_UNCHECKED: "verify.sh could not check it",
    d.BLOCK_MOVED: "the gate had moved, and the turn did not finish",
}
_REPORTED = (d.UNCHECKED, d.BYSTANDER, d.ADMITTED, d.YIELDED)


class Ruling(Record):
    case: Case
    verdict: str = ""  # empty while the turn goes on
    quests: list[books.Quest] = []
    caught: bool = False  # this tree has blocked the agent this turn
    flaky: bool = False
    debt: str = ""  # one that this session has not been told of


def settle(case: Case, session: Session, stop: Stop) -> Ruling:
    view, turn, blocked = case.view, f"{stop.key} {session.turn.name}", case.decision in d.BLOCKS
    ruling = Ruling(case, caught=view.caught)
    view.last, view.caught = case.now.id, blocked or (view.caught and case.decision == d.DEFERRED)
    with books.Editing(case.tree) as entry:
        accounts = entry.books
        if accounts.turn != turn:  # only what is still open outlives its turn
            accounts.quests = [quest for quest in accounts.quests if quest.state != PASS]
        if case.result or case.decision == d.BLOCK_RED:
            from prove_it.gate import tally

            ruling.quests = accounts.quests = tally.quests(case)
            tally.file_findings(case, accounts)
        if case.decision in (d.UNARMED, d.UNCHANGED):
            _untouched(ruling, accounts, same_turn=accounts.turn == turn)
        elif case.decision in (d.GREEN, d.MOVED):
            _green(ruling, accounts, session)
        else:
            _owed(ruling, accounts)
        accounts.seen(stop.host, stop.key)
        accounts.turn, accounts.base, accounts.reason = turn, view.base, " ".join(case.notices)
        accounts.open = {key: other for key, other in accounts.open.items() if key != stop.key and other.prompted}
    if blocked:
        view.blocked_for.append(case.decision)
    elif case.notices or not view.owed:
        view.unsettled = []
    if case.decision == d.UNARMED:
        del session.views[case.tree.root]
    return ruling


def _still_running(case: Case, debt: books.Debt) -> bool:
    try:
        with Lock(f"{case.tree.state}/run.lock", patience=-1):
            return False
    except TimeoutError:
        return debt.why == books.RUNNING


def _untouched(ruling: Ruling, accounts: Books, same_turn: bool) -> None:
    case, view = ruling.case, ruling.case.view
    if accounts.debt and accounts.debt.terms.baseline == case.now.id:  # the change was taken back
        accounts.debt, accounts.quests, same_turn = None, [], False
    if accounts.debt and accounts.debt.stamp != view.debt_told and not _still_running(case, accounts.debt):
        ruling.debt, view.debt_told = accounts.debt.why, accounts.debt.stamp
    view.owed, view.reported = False, ""
    if accounts.debt or case.notices:
        ruling.verdict = accounts.verdict = books.UNVERIFIED
    elif not same_turn:
        ruling.verdict = accounts.verdict = case.decision
    else:
        ruling.verdict = accounts.verdict


def _green(ruling: Ruling, accounts: Books, session: Session) -> None:
    from prove_it.gate import tally

    case = ruling.case
    ruling.flaky = tally.flaky(case, session.turn.began)
    case.view.announced = case.review.lasting if case.review else []
    tally.name_unstable(case, accounts)
    ruling.verdict = accounts.verdict = books.REVIEW if case.decision == d.MOVED else books.VERIFIED
    accounts.debt = None
    baseline.move(case.view, case.now)


def _owed(ruling: Ruling, accounts: Books) -> None:
    case, view = ruling.case, ruling.case.view
    if case.decision != d.STILL_RED or not accounts.debt:
        red = "verify.sh was failing" if case.now.script else books.DISARMED
        accounts.owe(_OWED.get(case.decision, red), view)
    view.owed, accounts.verdict = True, books.UNVERIFIED
    if case.decision in _REPORTED:
        view.reported = case.now.id
    if case.decision not in d.BLOCKS and accounts.debt:
        ruling.verdict, view.debt_told = books.UNVERIFIED, accounts.debt.stamp
