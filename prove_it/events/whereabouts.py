"""Which work trees a stop must examine, and what must be said of those that it cannot."""

from __future__ import annotations

import os

from prove_it.base.files import read_or_empty, remove
from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.events.call import Call
from prove_it.gate import books
from prove_it.gate.session import Session
from prove_it.git.command import git


def trees(call: Call, session: Session) -> list[WorkTree]:
    """Every work tree that the session has been seen in."""
    known, visited, session.visited = session.trees(), session.visited, []
    roots = dict.fromkeys([*visited, *([call.tree.root] if call.tree else [])])
    new = [WorkTree(root) for root in roots if root not in session.views and os.path.exists(f"{root}/.git")]
    return [*known, *(tree for tree in new if tree.armed() or _was_armed(tree, known, session))]


def _was_armed(tree: WorkTree, known: list[WorkTree], session: Session) -> bool:
    """With no baseline to ask: a worktree of an armed repository, or one where we blocked and then lost our state."""
    if not session.turn.count_lost and not any(other.common_dir() == tree.common_dir() for other in known):
        return False
    return bool(git(tree, "log", "-1", "--since=1.day", "--format=%H", "--ignore-missing", "HEAD", "--", SCRIPT)) or (
        git(tree, "ls-files", "--stage", "--", SCRIPT).startswith("100755")
    )


def loose_ends(call: Call, session: Session) -> list[str]:
    found = []
    if refused := read_or_empty(f"{call.session_path}.refused"):
        found.append(refused.decode())
        remove(f"{call.session_path}.refused")
    for root in session.views.keys() - {tree.root for tree in session.trees()}:
        if os.path.isdir(root):
            found.append(f"{root} is no longer a git work tree, so changes there are UNVERIFIED.")
        del session.views[root]
    if call.tree and call.tree.root not in session.views and not call.tree.armed():
        found += _disarmed_earlier(call.tree, session)
    return found


def _disarmed_earlier(tree: WorkTree, session: Session) -> list[str]:
    accounts = books.read(tree)
    if accounts.open:
        with books.Editing(tree) as entry:
            accounts = entry.books
            accounts.notice_unfinished("", books.DISARMED)
    if not accounts.debt or accounts.debt.stamp == session.debt_told:
        return []
    from prove_it.gate import messages

    session.debt_told = accounts.debt.stamp
    return [messages.debt(tree.root, books.DISARMED)]
