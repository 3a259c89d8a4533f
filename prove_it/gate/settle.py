"""Acting on a decision: the session's view and the work tree's books are brought up to date."""

from __future__ import annotations

from prove_it.base.record import Record
from prove_it.gate import baseline, books
from prove_it.gate import decision as d
from prove_it.gate.books import Books
from prove_it.gate.session import Session
from prove_it.gate.stop import Case, Stop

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
    view, turn = case.view, f"{stop.key} {session.turn.name}"
    ruling = Ruling(case, caught=bool(view.blocked_for))
    with books.Editing(case.tree) as entry:
        accounts = entry.books
        accounts.seen(stop.host, stop.key)
        if case.result or case.decision == d.BLOCK_RED:
            from prove_it.gate import tally

            ruling.quests = accounts.quests = tally.quests(case)
        if case.decision in (d.UNARMED, d.UNCHANGED):
            _untouched(ruling, accounts, same_turn=accounts.turn == turn)
        elif case.decision in (d.VERIFIED, d.MOVED):
            _green(ruling, accounts, session)
        else:
            _owed(ruling, accounts)
        accounts.turn, accounts.open_at, accounts.base = turn, "", view.base
    view.last = case.now.id
    if case.decision in d.BLOCKS:
        view.blocked_for.append(case.decision)
    else:
        view.unsettled = view.unsettled if view.owed and not case.notices else []
    if case.decision == d.UNARMED:
        del session.views[case.tree.root]
    return ruling


def untold_debt(accounts: Books, told: float) -> str:
    return accounts.debt.why if accounts.debt and accounts.debt.stamp != told else ""


def _untouched(ruling: Ruling, accounts: Books, same_turn: bool) -> None:
    case, view = ruling.case, ruling.case.view
    if accounts.debt and accounts.debt.clean == case.now.id:  # the change was taken back
        accounts.debt, accounts.quests, same_turn = None, [], False
    ruling.debt = untold_debt(accounts, view.debt_told)
    view.owed, view.reported, view.debt_told = False, "", accounts.debt.stamp if accounts.debt else 0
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
    tally.file_findings(case, accounts)
    tally.name_unstable(case, accounts)
    ruling.verdict = accounts.verdict = books.REVIEW if case.decision == d.MOVED else books.VERIFIED
    accounts.debt = None
    baseline.move(case.view, case.now)


def _owed(ruling: Ruling, accounts: Books) -> None:
    case, view = ruling.case, ruling.case.view
    if case.decision != d.STILL_RED or not accounts.debt:
        red = "verify.sh was failing" if case.now.script else "verify.sh was deleted or lost its run bit"
        accounts.owe(_OWED.get(case.decision, red), view.baseline)
    view.owed, accounts.verdict = True, books.UNVERIFIED
    if case.decision in _REPORTED:
        view.reported = case.now.id
    if case.decision not in d.BLOCKS and accounts.debt:
        ruling.verdict, view.debt_told = books.UNVERIFIED, accounts.debt.stamp
