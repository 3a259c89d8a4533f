"""From a stop's rulings to the ledger's lines."""

from __future__ import annotations

from prove_it.events.call import Call
from prove_it.gate import decision as d
from prove_it.gate.books import UNVERIFIED, Quest
from prove_it.gate.session import Session
from prove_it.gate.settle import Ruling
from prove_it.ledger import recording
from prove_it.ledger.recording import Entry
from prove_it.quests.hold import Held
from prove_it.ratchet import FAIL, PASS, TODO

_OUTCOMES = {
    **dict.fromkeys(d.BLOCKS, "blocked"),
    **dict.fromkeys((d.YIELDED, d.UNCHECKED), "yielded"),
    d.ADMITTED: "admitted",
    d.MOVED: "review",
    d.SKIPPED: "skipped",
}


def record(call: Call, session: Session, claim: str, rulings: list[Ruling], held: Held | None) -> list[str]:
    """Returns what the user should hear about the ledger itself."""
    if not recording.enabled():
        return []
    entries = [_of_ruling(ruling) for ruling in rulings]
    if held:
        checks = [{"name": held.name, "state": PASS if held.outcome == "fixed" else FAIL, "tries": 0, "facts": []}]
        root = call.tree.root if call.tree else call.cwd
        entries.append(
            Entry(held.outcome, "", held.actual, root, checks=checks, evidence_demanded="no quest left TODO")
        )
    said = {"claim": claim, "host": call.host, "session": call.event.session, "turn": session.turn.name}
    return sorted({recording.record(entry.replace(**said)) for entry in entries if entry.outcome} - {""})


def _of_ruling(ruling: Ruling) -> Entry:
    case = ruling.case
    outcome = _OUTCOMES.get(case.decision, "")
    if case.decision == d.BLOCK_RED and not case.now.script:
        outcome = "disarmed"
    elif case.decision in (d.GREEN, d.UNCHANGED):
        ending = "yielded" if ruling.verdict == UNVERIFIED else "fixed"
        outcome = "flaky" if ruling.flaky else ending if ruling.caught else ""
    failing = [quest for quest in ruling.quests if quest.state != PASS]
    actual = [line for quest in failing for line in (*map(str, quest.facts), *quest.lines)]
    exit_code = case.result.run.exit_code if case.result else None
    checks = [_of_quest(quest) for quest in ruling.quests]
    return Entry(outcome, "", actual or case.notices, case.tree.root, exit_code=exit_code, checks=checks)


def _of_quest(quest: Quest) -> dict[str, object]:
    state = FAIL if quest.state == TODO else quest.state
    return {"name": quest.name, "state": state, "tries": quest.tries, "facts": [vars(fact) for fact in quest.facts]}
