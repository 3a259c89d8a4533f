"""Where the work is: from the folders and paths that a session has named to the work trees that it answers for."""

from __future__ import annotations

import os

from prove_it.base.worktree import SCRIPT, WorkTree, find_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.hosts.contract import Activity
    from prove_it.state.sessions import Session

FOLDERS_SEARCHED = 300  # below a plain folder


def with_parents(root: str) -> list[str]:
    """A submodule's files are also those of the work tree that holds it."""
    found = []
    while root:
        found.append(root)
        if not find_root(os.path.dirname(root)):
            break
        from prove_it.git.submodules import parent_of_submodule

        root = parent_of_submodule(WorkTree(root)) or ""
    return found


def armed_around(root: str) -> list[WorkTree]:
    return [tree for tree in map(WorkTree, with_parents(root)) if tree.armed()]


def any_armed_below(folder: str) -> bool:
    """Two levels deep. A repository further down is found at the stop, by the transcript."""
    queue = [(folder, 0)]
    for searched, (path, depth) in enumerate(queue):
        if os.path.lexists(f"{path}/.git") and WorkTree(path).armed():
            return True
        if depth < 2 and searched + len(queue) < FOLDERS_SEARCHED:
            queue += [(each, depth + 1) for each in _folders_in(path)[:FOLDERS_SEARCHED]]
    return False


def roots_of(paths: list[str]) -> list[str]:
    folders = dict.fromkeys(
        path if os.path.isdir(path) else os.path.dirname(path) for path in paths if "\0" not in path
    )
    return list(dict.fromkeys(filter(None, map(find_root, folders))))


def worked_in(activity: Activity, session: Session, key: str) -> list[str]:
    """A shell command that names a folder proves little, so that alone does not claim a tree from a neighbour."""
    if not activity.written and not activity.named:
        return []
    files = [path for path in activity.named if "\0" not in path and os.path.isfile(path)]
    written = roots_of([*activity.written, *(path for path in files if os.path.getctime(path) >= session.turn.began)])
    named = [root for root in roots_of(activity.named) if root not in written]
    return [*written, *(root for root in named if not _neighbour_at_work(WorkTree(root), session, key))]


def vanished(activity: Activity) -> list[str]:
    paths = [path for path in (*activity.written, *activity.named) if "\0" not in path]
    return [path for path in paths if not os.path.lexists(os.path.dirname(path))]


def to_examine(session: Session, armed: list[str]) -> list[WorkTree]:
    """Those that this turn has been in or written to, and those that the session still owes.

    `armed` are roots that are known to have been so.
    """
    roots = [each for root in session.turn.roots for each in with_parents(root)]
    roots += [root for root, watch in session.watches.items() if watch.owed]
    found = [WorkTree(root) for root in dict.fromkeys(roots) if os.path.exists(f"{root}/.git")]
    return [tree for tree in found if tree.root in session.watches or tree.armed() or _was_armed(tree, session, armed)]


def _was_armed(tree: WorkTree, session: Session, armed: list[str]) -> bool:
    """With no baseline to ask: a worktree of an armed repository, or a tree whose state we have lost."""
    sibling = any(WorkTree(root).common_dir() == tree.common_dir() for root in armed)
    if not (sibling or session.turn.count_lost or session.lost):
        return False
    from prove_it.git.command import git
    from prove_it.state import trees

    record = trees.read(tree)
    if record.root and not (sibling or session.turn.count_lost):  # it knows whether a person has disarmed it
        return False
    lately = git(tree, "log", "-1", "--since=1.day", "--format=%H", "--ignore-missing", "HEAD", "--", SCRIPT)
    return bool(lately) or git(tree, "ls-files", "--stage", "--", SCRIPT).startswith("100755")


def _neighbour_at_work(tree: WorkTree, session: Session, key: str) -> bool:
    from prove_it.state import trees

    record = trees.read(tree)
    others = {other: presence for other, presence in record.sessions.items() if other != key}
    in_turn = any(other in others and turn.prompted for other, turn in record.open.items())
    return in_turn or any(presence.seen > session.turn.began for presence in others.values())


def _folders_in(path: str) -> list[str]:
    try:
        with os.scandir(path) as entries:
            return [entry.path for entry in entries if entry.name[0] != "." and entry.is_dir(follow_symlinks=False)]
    except OSError:  # not ours to read
        return []
