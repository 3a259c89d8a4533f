"""A private git index that mirrors HEAD. It makes `git status` fast, and blind to flags in the user's index."""

from __future__ import annotations

import os

from prove_it.base.files import read_or_empty, remove, write_atomic
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree
from prove_it.git.command import GitError, call, empty_tree, git, git_list
from prove_it.git.snapshot import entry
from prove_it.state.snapshots import Seed

UNBORN = "(initial)"


class Status(Record):
    head: str = ""
    branch: str = ""
    suspects: dict[str, str] = {}  # path -> entry in HEAD, for each file that differs or is new
    rules_may_differ: bool = True


def path_of(tree: WorkTree) -> str:
    return f"{tree.state}/index"


def usable(tree: WorkTree, seed: Seed) -> bool:
    return os.path.exists(path_of(tree)) and not any(os.path.lexists(f"{tree.root}/{path}") for path in seed.absent)


def status(tree: WorkTree) -> Status:
    remove(f"{path_of(tree)}.lock")  # ours alone, left by a kill
    # Where every file looks executable (a Windows drive under WSL), modes say nothing.
    modes = not os.stat(f"{tree.git_dir()}/HEAD").st_mode & 0o100
    out, trace = call(
        tree,
        *("-c", f"core.fileMode={modes}", "-c", "core.untrackedCache=true", "-c", "status.showUntrackedFiles=all"),
        *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all"),
        GIT_INDEX_FILE=path_of(tree),
        GIT_OPTIONAL_LOCKS="1",
        GIT_TRACE2_PERF="2",
    )
    # The untracked cache already watches every ignore file, even one that ignores itself, and the trace is the only
    # place where git reports that. A git that says nothing there costs a directory walk, never a missed file.
    found = Status(rules_may_differ=b"gitignore-invalidation:0\n" not in trace)
    for line in os.fsdecode(out).split("\0"):
        if line.startswith("? "):
            found.suspects.setdefault(line[2:].removesuffix("/"), "")
        elif line.startswith("1 "):
            _, _, _, mode, _, _, object_id, _, path = line.split(" ", 8)
            found.suspects[path] = entry(mode, object_id)
        elif line.startswith("# branch.oid "):
            found.head = line.split()[2]
        elif line.startswith("# branch.head "):
            found.branch = line.split()[2]
    return found


def seed(tree: WorkTree) -> Seed:
    """Rebuild the index for the present HEAD. A copy of the user's lends its stat data, so no file is read."""
    head = git(tree, "rev-parse", "--revs-only", "HEAD").strip()
    base = head or empty_tree(tree)
    remove(f"{path_of(tree)}.lock")
    try:
        _copy(f"{tree.git_dir()}/index", path_of(tree))
        _private(tree, "read-tree", "--reset", base)
    except (FileNotFoundError, GitError):
        remove(path_of(tree))
        _private(tree, "read-tree", base)
    listing = _private(tree, "ls-files", "-z", "-v", "--stage").split("\0")[:-1]
    odd = [line.split("\t", 1) for line in listing if not line.startswith("H 1") or line.startswith("H 160000")]
    absent = _left_out(tree, [path for about, path in odd if about[0] in "Ss"])
    _clear_flags(tree, {path: about for about, path in odd if about[0] != "H" and path not in absent})
    submodules = {path: about[2:-2] for about, path in odd if about[2:8] == "160000"}
    return Seed(head or UNBORN, base, submodules, sorted(set(absent.values())))


def staged_additions(tree: WorkTree, base: str) -> list[str]:
    """From the user's index. These count even where an ignore rule covers them (`git add --force`)."""
    return git_list(tree, "diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A", base)


def _private(tree: WorkTree, *arguments: str, stdin: str = "") -> str:
    return git(tree, *arguments, stdin=stdin, GIT_INDEX_FILE=path_of(tree))


def _copy(source: str, target: str) -> None:
    # Git distrusts entries as new as the index itself, so the copy must not look newer than its source.
    written = os.stat(source).st_mtime_ns
    write_atomic(target, read_or_empty(source), sync=False)
    os.utime(target, ns=(written, written))


def _left_out(tree: WorkTree, skipped: list[str]) -> dict[str, str]:
    """Files outside a sparse checkout are no deletions. Each comes with its outermost missing folder, or itself."""
    if not skipped or git(tree, "config", "--type=bool", "--default=false", "core.sparseCheckout") != "true\n":
        return {}
    found, gap = {}, ""
    for path in skipped:
        if not path.startswith(f"{gap}/"):
            gap, rest = "", path
            while rest and not os.path.lexists(f"{tree.root}/{rest}"):
                gap, rest = rest, os.path.dirname(rest)
        if gap:
            found[path] = gap
    return found


def _clear_flags(tree: WorkTree, flagged: dict[str, str]) -> None:
    """Entering a file afresh drops its flags, and its stat data too, which git has not kept true under them."""
    if flagged:
        listing = "".join(f"{about[2:]}\t{path}\0" for path, about in flagged.items())
        _private(tree, "update-index", "-z", "--index-info", stdin=listing)
