"""Telling the agent's commits from those that came by pull, rebase or a branch switch. The reflog knows."""

from __future__ import annotations

from prove_it.base.record import Record
from prove_it.gate import baseline
from prove_it.gate.diff import read_blobs
from prove_it.gate.git import GitError, git, git_list
from prove_it.gate.session import Session, View
from prove_it.gate.snapshot import Changes, Snapshot, changes, commit_changes, keep, keep_text, parse_raw
from prove_it.gate.store import digest
from prove_it.gate.worktree import SCRIPT, WorkTree

DEPTH = 1000
_REMOTE_TARGETS = ("origin/", "upstream/", "@{u", "FETCH_HEAD")


class Move(Record):
    line: str
    commit: str
    time: int
    message: str

    @property
    def makes_commit(self) -> bool:
        action = self.message.partition(":")[0]
        return action.partition(" ")[0] in ("commit", "cherry-pick", "revert", "am") and action != "commit (merge)"

    @property
    def foreign(self) -> bool:
        if self.message.startswith("reset:"):
            return any(target in self.message for target in _REMOTE_TARGETS)
        return self.message.startswith(("pull", "rebase", "merge", "checkout", "commit (merge)", "initial pull"))


def newest(tree: WorkTree) -> str:
    return next((move.line for move in _reflog(tree, 1)), "")


def stashes(tree: WorkTree) -> list[str]:
    return git(tree, "stash", "list", "-n", "20", "--format=%H").split()


def late_view(tree: WorkTree, now: Snapshot, rules: str, session: Session) -> View:
    """For a work tree with no baseline. All that can be protected there is the commit that the session found."""
    moves = _reflog(tree, DEPTH)
    before = [move for move in moves if move.time < int(session.began) or not session.views]
    found = next(iter(before or moves[-1:]), None)
    view = View(base=found.commit if found else now.base, rules=rules, reflog=found.line if found else "")
    view.since, view.stashes, view.protected = session.began, stashes(tree), keep(tree, Snapshot(view.base))
    mode = git(tree, "ls-tree", view.base, "--", SCRIPT).partition(" ")[0]
    edited = SCRIPT in changes(tree, Snapshot(view.base), now)
    view.script = _script_at(tree, view.base, mode, now) if edited else now.script
    return view


def catch_up(tree: WorkTree, view: View, now: Snapshot) -> None:
    """Read what git has logged since we last looked."""
    view.marks = baseline.marks(tree)
    moves = _reflog(tree, DEPTH)
    unread = next((moves[:n] for n, move in enumerate(moves) if move.line == view.reflog), None)
    if unread is None:  # the log has been expired, or began since
        unread = [move for move in moves if move.time >= int(view.since)]
    head = view.reflog.partition(" ")[0] or view.base
    stretch: list[Move] = []
    for move in [*reversed(unread), None]:
        if move and move.foreign:
            stretch.append(move)
            continue
        if stretch:
            _arrived(tree, view, now, head, stretch)
            head, stretch = stretch[-1].commit, []
        if move:
            head = move.commit
            if move.makes_commit:
                view.commits, view.unsettled = [*view.commits, head][-DEPTH:], [*view.unsettled, head]
    view.reflog = moves[0].line if moves else ""
    latest = stashes(tree)
    view.unsettled += [stash for stash in latest if stash not in view.stashes]
    view.stashes = latest


def stranded(tree: WorkTree, view: View, now: Snapshot, proven: list[Snapshot]) -> list[str]:
    """The agent's commits and stashes that are neither in the tree nor proven. Amended and dropped ones are gone."""
    aside = git(tree, "rev-list", f"-n{DEPTH}", "--branches", "--remotes", "--not", now.base).split()
    found = []
    for commit in dict.fromkeys(view.unsettled):
        if commit not in aside and commit not in view.stashes:
            continue
        # A stash keeps untracked files in a third parent.
        parts = [commit, *git(tree, "rev-parse", f"{commit}^@").split()[2:]] if commit in view.stashes else [commit]
        missing = any(_undone(tree, part, now) for part in parts)
        if missing and all(changes(tree, Snapshot(commit), snapshot) for snapshot in proven):
            found.append(f"{'stash' if commit in view.stashes else 'commit'} {commit[:8]}")
    return found


def _undone(tree: WorkTree, commit: str, now: Snapshot) -> bool:
    since = changes(tree, Snapshot(commit), now)
    return any(since.get(path) == [new, old] for path, (old, new) in _own_changes(tree, commit).items())


def _arrived(tree: WorkTree, view: View, now: Snapshot, head: str, stretch: list[Move]) -> None:
    new = stretch[-1].commit
    came = commit_changes(tree, head, new)
    if not came:
        return
    # Merging one's own branch does not make its work someone else's.
    mine = {(path, after) for commit in view.commits[-50:] for path, (_, after) in _own_changes(tree, commit).items()}
    paths = {path for path, (_, after) in came.items() if (path, after) not in mine}
    baseline.adopt(tree, view, Snapshot(new), paths)
    view.pulled = view.pulled or bool(paths)
    if SCRIPT in paths:
        view.script = _script_at(tree, new, came[SCRIPT][1].partition(" ")[0], now)
    view.base = _base_after(tree, view, stretch)


def _base_after(tree: WorkTree, view: View, stretch: list[Move]) -> str:
    """The newest commit that holds what came in, but none of the agent's unproven commits."""
    if not set(view.unsettled) & set(view.commits):
        return stretch[-1].commit
    onto = [move.commit for move in stretch if "(start)" in move.message]
    merged = git(tree, "rev-parse", f"{stretch[-1].commit}^@").split()[1:]
    return next((commit for commit in [*onto[-1:], *merged] if commit not in view.commits), view.base)


def _script_at(tree: WorkTree, commit: str, mode: str, now: Snapshot) -> str:
    if mode != "100755":
        return now.script if mode == "120000" else ""
    (text,) = read_blobs(tree, [f"{commit}:{SCRIPT}"]).values()
    return keep_text(tree, text or b"\n")


def _own_changes(tree: WorkTree, commit: str) -> Changes:
    options = ("-r", "-z", "--root", "--no-commit-id", "--no-renames", "--diff-merges=first-parent")
    return parse_raw(git_list(tree, "diff-tree", *options, commit))


def _reflog(tree: WorkTree, depth: int) -> list[Move]:
    """Newest first. A line holds no commit message, which may be long or secret."""
    try:
        lines = git_list(tree, "log", "-g", "-z", f"-n{depth}", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
    except GitError:  # no commit yet
        return []
    moves = []
    for line in lines:
        commit, selector, message = line.split(" ", 2)
        moves.append(Move(f"{commit} {selector} {digest(message)}", commit, int(selector[6:-1]), message))
    return moves
