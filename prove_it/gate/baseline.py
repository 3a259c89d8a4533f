"""Taking a session's baseline, and moving it past changes that are not the agent's."""

from __future__ import annotations

import time

from prove_it.base.worktree import WorkTree, signature
from prove_it.gate import books
from prove_it.gate.session import View
from prove_it.git.fingerprint import look
from prove_it.git.snapshot import Snapshot, changes, keep, recall


def take(tree: WorkTree, host: str, session: str, prompted: bool) -> View:
    seen = look(tree)
    now = seen.snapshot
    view = View(rules=seen.rules, protected=now.id, turn_start=now.id, last=now.id)
    move(view, now)
    _skip_history(tree, view)
    with books.Editing(tree) as entry:
        entry.books.notice_unfinished(now.id, "another session changed files in a turn that has not finished")
        if debt := entry.books.debt:  # what that session was held against still counts
            view.protected, view.script = debt.terms.protected or now.id, debt.terms.script or now.script
            view.base, view.inherited = debt.terms.base or now.base, True
            _adopt_users_edits(tree, view, debt.left, now)
        entry.books.open_turn(view, host, session, prompted)
    return view


def at_prompt(tree: WorkTree, view: View, interrupted: bool, host: str, session: str) -> None:
    """Edits between turns are the user's. After an interrupted turn, nobody can tell whose they are."""
    now = look(tree, view.rules).snapshot
    if not interrupted:
        _skip_history(tree, view)
        _adopt_users_edits(tree, view, view.last, now)
    with books.Editing(tree) as entry:
        accounts, view.turn_start, view.last = entry.books, now.id, now.id
        if interrupted and now.id != view.baseline:
            view.owed = True
            accounts.debt = accounts.debt or accounts.owe("a turn was interrupted", view)
        elif view.inherited and accounts.debt:
            view.baseline = view.baseline if view.owed else now.id
        elif not (view.owed and accounts.debt):
            move(view, now)
        accounts.open_turn(view, host, session, prompted=True)
        if not view.script and not now.script:
            accounts.verdict, accounts.quests = books.UNARMED, []
            del accounts.open[session]


def move(view: View, now: Snapshot) -> None:
    view.baseline, view.base, view.script, view.since = now.id, now.base, now.script, time.time()
    view.owed = view.inherited = view.pulled = False
    view.reported, view.unsettled, view.left = "", [], []


def adopt(tree: WorkTree, view: View, theirs: Snapshot, paths: set[str]) -> None:
    """From now on, findings in these paths compare against `theirs`."""
    if protected := recall(tree, view.protected):
        files = dict(theirs.files)
        for path, (ours, other) in changes(tree, protected, theirs).items():
            if path not in paths:
                files[path] = [theirs.files[path][0] if path in theirs.files else other, ours]
        same = files == theirs.files and theirs.id
        view.protected = theirs.id if same else keep(tree, Snapshot(theirs.base, files))


def history_moved(tree: WorkTree, view: View) -> bool:
    """Whether HEAD has moved, a merge begun or a stash been made since we last asked. Costs no git process."""
    own, common = tree.git_dir(), tree.common_dir()
    files = [f"{own}/logs/HEAD", f"{own}/MERGE_HEAD", f"{common}/logs/refs/stash"]
    files += [f"{folder}/reftable/tables.list" for folder in (own, common)]
    before, view.marks = view.marks, " ".join(map(signature, files))
    return view.marks != before


def _skip_history(tree: WorkTree, view: View) -> None:
    if history_moved(tree, view):
        from prove_it.gate import history

        history.skip(tree, view)


def _adopt_users_edits(tree: WorkTree, view: View, left_id: str, now: Snapshot) -> None:
    if now.id != left_id and (left := recall(tree, left_id)):
        adopt(tree, view, now, set(changes(tree, left, now)))
        if now.script != left.script:
            view.script, view.own_script = now.script, False
        view.base = now.base if left.base != now.base else view.base
