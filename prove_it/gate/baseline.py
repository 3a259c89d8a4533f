"""Taking a session's baseline, and moving it past changes that are not the agent's."""

from __future__ import annotations

import time

from prove_it.gate import books
from prove_it.gate.fingerprint import look
from prove_it.gate.session import View
from prove_it.gate.snapshot import Snapshot, changes, keep, recall
from prove_it.gate.worktree import WorkTree, signature


def take(tree: WorkTree, host: str, session: str) -> View:
    seen = look(tree)
    now = seen.snapshot
    view = View(rules=seen.rules, protected=now.id, turn_start=now.id, last=now.id)
    move(view, now)
    skip_history(tree, view)
    with books.Editing(tree) as entry:
        _note_turn(entry.books, view, host, session)
    return view


def at_prompt(tree: WorkTree, view: View, interrupted: bool, host: str, session: str) -> None:
    """Edits between turns are the user's. After an interrupted turn, nobody can tell whose they are."""
    now = look(tree, view.rules).snapshot
    if not interrupted:
        skip_history(tree, view)
        if now.id != view.last and (left := recall(tree, view.last)):
            adopt(tree, view, now, set(changes(tree, left, now)))
            view.script = now.script if now.script != left.script else view.script
            view.base = now.base if left.base == view.base else view.base
    with books.Editing(tree) as entry:
        if interrupted and now.id != view.baseline:
            view.owed = True
            entry.books.debt = entry.books.debt or entry.books.owe("a turn was interrupted", view.baseline)
        elif not (view.owed and entry.books.debt):
            move(view, now)
        view.turn_start = view.last = now.id
        _note_turn(entry.books, view, host, session)


def move(view: View, now: Snapshot) -> None:
    view.baseline, view.base, view.script, view.since = now.id, now.base, now.script, time.time()
    view.owed, view.reported, view.unsettled, view.pulled = False, "", [], False


def adopt(tree: WorkTree, view: View, theirs: Snapshot, paths: set[str]) -> None:
    """From now on, findings in these paths compare against `theirs`."""
    if protected := recall(tree, view.protected):
        files = dict(theirs.files)
        for path, (ours, other) in changes(tree, protected, theirs).items():
            if path not in paths:
                files[path] = [theirs.files[path][0] if path in theirs.files else other, ours]
        same = files == theirs.files and theirs.id
        view.protected = theirs.id if same else keep(tree, Snapshot(theirs.base, files))


def marks(tree: WorkTree) -> str:
    """Changes whenever HEAD moves or a stash is made, and costs no git process."""
    own, common = tree.git_dir(), tree.common_dir()
    files = (f"{own}/logs/HEAD", f"{common}/logs/refs/stash", *(f"{d}/reftable/tables.list" for d in (own, common)))
    return " ".join(map(signature, files))


def skip_history(tree: WorkTree, view: View) -> None:
    if (latest := marks(tree)) != view.marks:
        from prove_it.gate import history

        view.marks, view.reflog, view.stashes = latest, history.newest(tree), history.stashes(tree)


def _note_turn(accounts: books.Books, view: View, host: str, session: str) -> None:
    accounts.seen(host, session)
    accounts.base, accounts.open_at = view.base, view.turn_start
