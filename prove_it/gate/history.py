"""Telling the agent's commits from those that came by pull, rebase or a branch switch."""

from __future__ import annotations

from prove_it.base.files import read_or_empty
from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.gate import baseline
from prove_it.gate.session import Session, View
from prove_it.git import reflog
from prove_it.git.command import GitError, empty_tree, git, git_list
from prove_it.git.diff import read_blobs
from prove_it.git.reflog import COMMIT, DEPTH, MERGE, REBASE, RESET, SWITCH, Operation
from prove_it.git.snapshot import Changes, Snapshot, changes, commit_changes, exists, keep, keep_text, parse_raw

RECENT = 50  # commits whose changes are looked at one by one


def skip(tree: WorkTree, view: View) -> None:
    """All that git has logged so far is someone else's doing."""
    view.reflog = next((entry.mark for entry in reflog.entries(tree, 1)), "")
    view.stashes, view.before_merge = _stashes(tree), []
    newest = ("--count=20", "--sort=-committerdate", "--format=%(objectname)")
    view.tips = git(tree, "for-each-ref", *newest, "refs/heads").split()


def late_view(tree: WorkTree, now: Snapshot, rules: dict[str, str], session: Session) -> View:
    """For a work tree with no baseline. All that can be protected there is the commit that the session found."""
    entries = reflog.entries(tree)
    before = [entry for entry in entries if entry.time < int(session.began) or not session.views]
    found = next(iter(before or entries[-1:]), None)
    view = View(base=found.commit if found else now.base, rules=rules, reflog=found.mark if found else "")
    view.since, view.stashes, view.protected = session.began, _stashes(tree), keep(tree, Snapshot(view.base))
    edited = SCRIPT in changes(tree, Snapshot(view.base), now)
    view.script = _script_at(tree, view.base, now) if edited else now.script
    view.own_script = not view.script
    return view


def catch_up(tree: WorkTree, view: View, now: Snapshot, session_began: float) -> None:
    """Read what git has logged since we last looked."""
    entries = reflog.entries(tree)
    unread = next((entries[:n] for n, entry in enumerate(entries) if entry.mark == view.reflog), None)
    if unread is None:  # the log has been expired, or began since
        unread = [entry for entry in entries if entry.time >= int(view.since)]
    operations = reflog.operations(view.reflog.partition(" ")[0] or view.base, unread[::-1])
    if view.before_merge:  # by now it is in the log, or aborted, or still pending
        (view.protected, view.script), view.before_merge = view.before_merge, []
    for operation in operations:
        _follow(tree, view, now, operation, session_began)
    if pending := read_or_empty(f"{tree.git_dir()}/MERGE_HEAD").decode().split():
        view.before_merge = [view.protected, view.script]
        _follow(tree, view, now, Operation(MERGE, now.base, now.base, pending[0], by_hand=True), session_began)
    latest = _stashes(tree)
    view.unsettled += [stash for stash in latest if stash not in view.stashes]
    view.reflog, view.stashes = entries[0].mark if entries else "", latest


def stranded(tree: WorkTree, view: View, now: Snapshot, proven: list[Snapshot]) -> list[str]:
    """The agent's commits and stashes that are neither in the tree nor proven. Amended and dropped ones are gone."""
    aside = git(tree, "rev-list", f"-n{DEPTH}", "--branches", "--remotes", "--not", now.base).split()
    found = []
    for commit in (each for each in list(dict.fromkeys(view.unsettled))[-RECENT:] if exists(tree, each)):
        stash = commit in view.stashes
        if not (stash or commit in aside or commit in view.left or commit == now.base):
            continue
        # A stash keeps untracked files in a third parent.
        parts = [commit, *git(tree, "rev-parse", f"{commit}^@").split()[2:]] if stash else [commit]
        missing = any(_undone(tree, part, now) for part in parts)
        if missing and all(changes(tree, Snapshot(commit), snapshot) for snapshot in proven):
            found.append(f"{'stash' if stash else 'commit'} {commit[:8]}")
    return found


def _undone(tree: WorkTree, commit: str, now: Snapshot) -> bool:
    since = changes(tree, Snapshot(commit), now)
    return any(since.get(path) == [new, old] for path, (old, new) in _own_changes(tree, commit).items())


def _follow(tree: WorkTree, view: View, now: Snapshot, operation: Operation, session_began: float) -> None:
    if operation.kind == COMMIT:
        view.commits, view.unsettled = [*view.commits, operation.new][-DEPTH:], [*view.unsettled, operation.new]
        return
    if operation.old == operation.other or not exists(tree, operation.old) or not exists(tree, operation.other):
        return
    operation.other = git(tree, "rev-parse", operation.other).strip()
    fork = _merge_base(tree, operation.old, operation.other)
    if operation.kind == RESET and fork == operation.other and not operation.from_afar:
        return  # dropping commits is the agent's own doing
    if operation.kind == SWITCH and operation.old in view.unsettled:
        view.left = [*view.left, operation.old]
    if not operation.from_afar:  # commits made during this session, as by a subagent in a worktree of its own
        young = (f"-n{RECENT}", f"--max-age={int(session_began)}", "--no-merges", "--ignore-missing")
        view.commits += git(tree, "rev-list", *young, operation.other, "--not", "--remotes", fork, *view.tips).split()
    _adopt(tree, view, now, operation, fork if operation.kind in (MERGE, REBASE) else operation.old)


def _adopt(tree: WorkTree, view: View, now: Snapshot, operation: Operation, since: str) -> None:
    own = [_own_changes(tree, commit) for commit in view.commits[-RECENT:] if exists(tree, commit)]
    mine = {(path, after) for changed in own for path, (_, after) in changed.items()}
    came = {
        path for path, (_, after) in commit_changes(tree, since, operation.other).items() if (path, after) not in mine
    }
    # Where git alone combined two sides that are both not the agent's, the result is not the agent's either.
    combined = set() if operation.by_hand else came - {path for path, _ in mine}
    for commit, paths in ((operation.other, came - combined), (operation.new, combined)):
        if paths:
            baseline.adopt(tree, view, Snapshot(commit), paths)
        if SCRIPT in paths:
            view.script, view.own_script = _script_at(tree, commit, now), False
    view.pulled = view.pulled or bool(came)
    # The base must hold what came in, and none of the agent's unproven commits.
    if came and not operation.by_hand and not own:
        view.base = operation.new
    elif came and operation.other not in view.commits:
        view.base = operation.other


def _merge_base(tree: WorkTree, one: str, other: str) -> str:
    try:
        return git(tree, "merge-base", one, other).strip()
    except GitError:  # unrelated histories
        return empty_tree(tree)


def _stashes(tree: WorkTree) -> list[str]:
    return git(tree, "stash", "list", "-n", "20", "--format=%H").split()


def _script_at(tree: WorkTree, commit: str, now: Snapshot) -> str:
    mode = git(tree, "ls-tree", commit, "--", SCRIPT).partition(" ")[0]
    if mode != "100755":
        return now.script if mode == "120000" else ""
    (text,) = read_blobs(tree, [f"{commit}:{SCRIPT}"]).values()
    return keep_text(tree, text or b"\n")


def _own_changes(tree: WorkTree, commit: str) -> Changes:
    options = ("-r", "-z", "--root", "--no-commit-id", "--no-renames", "--diff-merges=first-parent")
    return parse_raw(git_list(tree, "diff-tree", *options, commit))
