"""Every event but the stop: session start and end, a prompt, a settings change."""

from __future__ import annotations

import os
import time

from prove_it.base.files import state_dir, write_atomic
from prove_it.base.lock import Lock
from prove_it.base.worktree import WorkTree
from prove_it.events.call import Call
from prove_it.gate import baseline, books
from prove_it.gate import session as sessions
from prove_it.gate.session import Session
from prove_it.git.fingerprint import look
from prove_it.hosts.contract import CONFIG, PROMPT, START, Answer
from prove_it.quests import hold
from prove_it.state import store

BRIEFING = (
    "prove-it: when you end a turn that changed files, ./verify.sh is run, and you are sent back if it fails.\n"
    "Do not weaken it or the tests. If you cannot make it pass, begin a line of your reply with `UNVERIFIED: why`."
)
PRUNE_EVERY = 86400  # seconds
PRUNE_ABOVE = 600  # files in the sessions folder


def answer(call: Call) -> Answer:
    if call.event.kind == CONFIG:  # takes no lock: it may come while a stop is running verify.sh
        return _config(call, sessions.load(call.session_path) or sessions.blank())
    armed = call.tree and call.tree.armed()
    if not call.event.session or not (armed or os.path.exists(call.session_path) or hold.has_lists(call.cwd)):
        return Answer(context=BRIEFING if armed else "")
    with Lock(f"{call.session_path}.lock"):
        stored = sessions.load(call.session_path)
        session = stored or sessions.blank()
        try:
            if call.event.kind == START:
                return _start(call, session)
            return _prompt(call, session, lost=not stored) if call.event.kind == PROMPT else _end(call, session)
        finally:
            store.save(call.session_path, session)


def _start(call: Call, session: Session) -> Answer:
    tree = call.tree
    if not tree or not tree.armed():
        return Answer()
    # A resumed session keeps its baseline. If that is lost, a new one would bless whatever the agent has done since.
    if not session.views and not call.event.resumed and not session.turn.open:
        session.views[tree.root] = baseline.take(tree, call.host, call.key, prompted=False)
    elif session.views and tree.root not in (*session.views, *session.visited):
        session.visited.append(tree.root)
    call.adapter.note_settings(call.event)
    _prune_if_due()
    return Answer(context=BRIEFING)


def _prompt(call: Call, session: Session, lost: bool) -> Answer:
    event, turn = call.event, session.turn
    if event.turn and event.turn == turn.host_id:
        return Answer()  # a second registration of the hook
    if not event.turn and turn.open and turn.echo and turn.echo in event.prompt:
        return Answer()
    if lost and not event.turn and event.prompt.startswith("prove-it: "):
        turn.open = turn.count_lost = True
        return Answer()
    if not event.by_person:
        turn.host_id, turn.open = event.turn, True
        return Answer()
    interrupted = turn.open or session.working
    session.new_turn(event.turn, call.transcript_size())
    for tree in session.trees():
        baseline.at_prompt(tree, session.views[tree.root], interrupted, call.host, call.key)
        if not session.views[tree.root].script and not session.views[tree.root].owed and not tree.armed():
            del session.views[tree.root]  # the user has disarmed it
    if call.tree and call.tree.armed():
        if call.tree.root not in (*session.views, *session.visited) and interrupted:
            session.visited.append(call.tree.root)
        elif call.tree.root not in (*session.views, *session.visited):
            session.views[call.tree.root] = baseline.take(call.tree, call.host, call.key, prompted=True)
        call.adapter.note_settings(event)
    return Answer()


def _config(call: Call, session: Session) -> Answer:
    trees = [*session.trees(), *([call.tree] if call.tree else [])]
    unseen_turn = call.event.turn not in ("", session.turn.host_id)
    at_stake = session.turn.open or unseen_turn or any(books.read(tree).debt for tree in trees)
    guarded = session.views or (call.tree and call.tree.armed())
    if guarded and at_stake and (how := call.adapter.switches_off(call.event)):
        from prove_it.base.text import one_line

        why = one_line(
            f"the change to {call.event.config_file} is refused for this session, because {how} while work is "
            "unverified. The file itself has changed: restore it, or the next session starts with that change.",
            800,
        )
        # The host may not show it, so the stop says it too.
        write_atomic(f"{call.session_path}.refused", why.encode(), sync=False)
        return Answer(block=f"prove-it: {why}", warning=why)
    if guarded:
        call.adapter.note_settings(call.event)
    return Answer()


def _end(call: Call, session: Session) -> Answer:
    word, session.last_word = session.last_word, ""
    if word.startswith("REVIEW") and not any(books.read(tree).findings for tree in session.trees()):
        word = ""  # a person has accepted them
    for tree in session.trees():
        word = _leave(call, session, tree) or word
    session.turn.open = session.working = False
    return Answer(warning=word)


def _leave(call: Call, session: Session, tree: WorkTree) -> str:
    view = session.views[tree.root]
    now = look(tree, view.rules).snapshot.id if session.turn.open or session.working else view.baseline
    with books.Editing(tree) as entry:
        entry.books.present[call.key] = -time.time()
        entry.books.open.pop(call.key, None)
        if now == view.baseline:
            return ""
        view.owed, view.last = True, now
        entry.books.debt = entry.books.debt or entry.books.owe("a session ended in mid-turn", view)
    return f"the session ended in mid-turn, and its changes in {tree.root} are UNVERIFIED. Run `prove-it run`."


def note_failure(call: Call, warning: str) -> None:
    """The gate could not answer a stop, so `status` and the session's end must not speak of an earlier pass."""
    if call.tree and call.tree.armed():
        session = sessions.load(call.session_path)
        with books.Editing(call.tree) as entry:
            view = session.views.get(call.tree.root) if session else None
            entry.books.owe("the gate itself could not run", view or sessions.View())
        if session and view:
            session.last_word, view.owed = warning, True
            store.save(call.session_path, session)


def _prune_if_due() -> None:
    home = state_dir()
    stamp = f"{home}/pruned"
    if not os.path.exists(stamp):
        write_atomic(stamp, b"", sync=False)
    elif time.time() - os.path.getmtime(stamp) > PRUNE_EVERY or len(os.listdir(f"{home}/sessions")) > PRUNE_ABOVE:
        from prove_it.gate.prune import prune

        write_atomic(stamp, b"", sync=False)
        prune(home)
