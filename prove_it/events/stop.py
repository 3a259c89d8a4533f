"""The agent wants to end its turn."""

from __future__ import annotations

import os
import time

from prove_it.base import admission
from prove_it.base.builtin import digest
from prove_it.base.errors import Refusal
from prove_it.base.lock import Lock
from prove_it.events import whereabouts
from prove_it.events.call import Call
from prove_it.gate import books, decision
from prove_it.gate import session as sessions
from prove_it.gate.session import Session
from prove_it.gate.settle import Ruling, settle
from prove_it.gate.stop import Stop, examine
from prove_it.hosts.contract import Answer
from prove_it.quests import hold
from prove_it.run.limits import Limits
from prove_it.state import store


def answer(call: Call) -> Answer:
    limits = Limits.from_environment()
    deadline = time.monotonic() + limits.timeout
    with Lock(f"{call.session_path}.lock", limits.timeout + 30):
        stored = sessions.load(call.session_path)
        session = stored or sessions.blank()
        if _asked_already(call, session):
            other_has_spoken = session.askers[-1] != session.askers[0]
            return Answer() if other_has_spoken else Answer(block=session.block, warning=session.warning)
        _continue_or_begin(call, session, lost=not stored)
        return _judge(call, session, limits, deadline)


def _asked_already(call: Call, session: Session) -> bool:
    """A hook that is registered twice is started twice at once, and both get the one answer."""
    payload, asker = digest(call.raw), "plugin" if "CLAUDE_PLUGIN_ROOT" in os.environ else "settings"
    twin = payload == session.payload and (call.spawned < session.answered or asker not in session.askers)
    session.payload, session.askers = payload, [*session.askers, asker] if twin else [asker]
    if twin:
        store.save(call.session_path, session)
    return twin


def _continue_or_begin(call: Call, session: Session, lost: bool) -> None:
    event, turn = call.event, session.turn
    other_id = event.turn and turn.host_id and event.turn != turn.host_id
    same_id = event.turn and event.turn == turn.host_id
    if not event.retry and (other_id or not (turn.open or same_id)):  # no prompt event has announced this turn
        session.new_turn(event.turn, session.transcript_read)
        session.turn.began = session.answered or session.began
        for view in session.views.values():
            view.turn_start = view.last
    session.turn.host_id = event.turn or session.turn.host_id
    session.turn.count_lost |= lost and (event.retry or (event.cumulative and call.transcript_shows_a_block()))


def _judge(call: Call, session: Session, limits: Limits, deadline: float) -> Answer:
    claim = _new_words(call, session)
    stop = _describe(call, session, claim, limits, deadline)
    loose_ends = whereabouts.loose_ends(call, session)
    rulings = [settle(examine(tree, session, stop), session, stop) for tree in whereabouts.trees(call, session)]
    block = _block(rulings, session, stop)
    warnings = [*loose_ends, *_warnings(rulings, session, stop)]
    held = None if block else _hold(call, session, stop, warnings)
    _remember(call, session, rulings, held or hold.Held(), block, warnings)
    session.last_word = session.last_word or "\n".join(loose_ends)
    store.save(call.session_path, session)  # if the count cannot be stored, this raises and nothing is blocked
    if held or any(ruling.caught or ruling.flaky or ruling.case.decision not in decision.QUIET for ruling in rulings):
        from prove_it.events.catches import record

        warnings += record(call, session, claim, rulings, held)
    return Answer(block=session.block, warning="\n".join(warnings))


def _describe(call: Call, session: Session, claim: str, limits: Limits, deadline: float) -> Stop:
    event, turn = call.event, session.turn
    return Stop(
        host=call.host,
        key=call.key,
        limits=limits.replace(max_blocks=0) if turn.count_lost else limits,
        deadline=deadline,
        admission=_admission(claim),
        planning=event.planning,
        background=event.background,
        only_read=lambda: call.adapter.only_read(event, turn.transcript_offset),
        sandbox=lambda root, scratch: call.adapter.sandbox(event, root, scratch),
    )


def _remember(
    call: Call, session: Session, rulings: list[Ruling], held: hold.Held, block: str, warnings: list[str]
) -> None:
    block = block or held.block
    deferred = any(ruling.case.decision == decision.DEFERRED for ruling in rulings)
    deferred = deferred or bool(held.warning and _waits(call, session))
    session.working = bool(call.event.background)
    session.holding = held.name if held.block else session.holding if block else ""
    session.defers = session.defers + deferred if call.event.background else 0
    session.turn.open, session.turn.echo = bool(block or deferred), block.partition("\n")[0]
    # Only the ledger, which is opt-in, may store the agent's words.
    session.warning = "\n".join(warning.partition(" The agent says:")[0] for warning in warnings)
    session.block, session.answered = block, time.time()
    if block:
        return
    session.transcript_read = call.transcript_size()
    worked = any(ruling.case.result or ruling.caught for ruling in rulings)
    if held.warning or any(ruling.verdict in (books.UNVERIFIED, books.REVIEW) for ruling in rulings):
        session.last_word = session.warning or session.last_word
    elif worked or not session.last_word.startswith("REVIEW"):
        session.last_word = ""
    if not call.event.session:
        session.views = {}


def _block(rulings: list[Ruling], session: Session, stop: Stop) -> str:
    cases = [ruling.case for ruling in rulings if ruling.case.decision in decision.BLOCKS][:2]
    if not cases:
        return ""
    from prove_it.gate import block

    session.turn.blocks += 1
    return "\n\n".join(block.text(case, session, stop.limits.max_blocks, block.SIZE // len(cases)) for case in cases)


def _warnings(rulings: list[Ruling], session: Session, stop: Stop) -> list[str]:
    found = stop.limits.complaints if any(ruling.case.result for ruling in rulings) else []
    for ruling in rulings:
        if ruling.debt or ruling.case.notices or ruling.case.decision not in decision.QUIET:
            from prove_it.gate import messages

            found = [*found, messages.warning(ruling, session, stop)]
    return list(filter(None, found))


def _hold(call: Call, session: Session, stop: Stop, warnings: list[str]) -> hold.Held | None:
    pause = ""
    if stop.limits.skip or stop.planning:
        pause = "PROVE_IT_SKIP=1 is set." if stop.limits.skip else "The agent is in plan mode."
    elif _waits(call, session):
        pause = "Background work is still running."
    try:
        held = hold.at_stop(
            call.cwd, call.host, call.event.session, session.turn.name, stop.admission, stop.limits.max_blocks, pause
        )
    except (Refusal, OSError) as error:  # the gate's own answer must survive
        held = hold.Held(warning=f"the quest list could not be checked, so it is UNVERIFIED: {error}")
    if not held and session.holding:
        gone = f"the quest list {session.holding} is gone, or out of reach, with quests still TODO"
        held = hold.Held("", f"this turn ended UNVERIFIED: {gone}.", "yielded", session.holding, [gone])
    if held and held.warning:
        warnings.append(held.warning.removeprefix("prove-it: "))
    return held


def _waits(call: Call, session: Session) -> bool:
    return bool(call.event.background) and session.defers < decision.MAX_DEFERS


def _new_words(call: Call, session: Session) -> str:
    message, (length, heard) = call.event.message, session.turn.heard
    if not call.event.cumulative:
        return message
    session.turn.heard = len(message), digest(message)
    return message[length:].strip() if digest(message[:length]) == heard else message


def _admission(claim: str) -> str:
    if (reason := admission.reason(claim)) is None:
        return ""
    from prove_it.base.redact import redact
    from prove_it.base.text import one_line

    return one_line(redact(reason), 300) or "no reason given"
