"""A private git index that mirrors HEAD. It makes `git status` fast, and blind to flags in the user's index."""

from __future__ import annotations

import os

from prove_it.base.files import read_or_empty, remove, write_atomic
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree
from prove_it.git.command import OFFLINE, GitError, empty_tree, finish, git, git_list, spawn
from prove_it.git.snapshot import entry
from prove_it.state.snapshots import IndexSource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

UNBORN = "(initial)"


class Status(Record):
    head: str = ""
    branch: str = ""
    suspects: dict[str, str] = {}  # path -> entry in HEAD, for each file that differs or is new
    modified: dict[str, str] = {}  # those that differ on disk from our index, where HEAD does not
    rules_may_differ: bool = True


def path_of(tree: WorkTree) -> str:
    return f"{tree.state}/index"


def usable(tree: WorkTree, source: IndexSource) -> bool:
    return os.path.exists(path_of(tree)) and not any(os.path.lexists(f"{tree.root}/{path}") for path in source.absent)


def has_modes(tree: WorkTree) -> bool:
    """Where every file looks executable (a Windows drive under WSL), modes say nothing."""
    return not os.access(f"{tree.git_dir()}/HEAD", os.X_OK)


def status(tree: WorkTree, source: IndexSource, meanwhile: Callable[[], None] = lambda: None) -> Status:
    trace = f"{tree.state}/trace"  # not a pipe, where each of its lines would wake us
    remove(trace)
    remove(f"{path_of(tree)}.lock")  # ours alone, left by a kill
    settings = (f"core.fileMode={has_modes(tree)}", "core.untrackedCache=true", "status.showUntrackedFiles=all")
    arguments = (
        *(word for setting in settings for word in ("-c", setting)),
        *("status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all"),
    )
    variables = {"GIT_INDEX_FILE": path_of(tree), "GIT_OPTIONAL_LOCKS": "1", "GIT_TRACE2_PERF": trace}
    if source.filters:
        from prove_it.git import filters

        variables |= filters.switched_off(tree, source.filters)
    spawned = spawn(tree, arguments, OFFLINE | variables)
    meanwhile()
    out = finish(tree, spawned)
    # Untracked paths come last, and may be thousands.
    tracked, *untracked = os.fsdecode(out).replace("/\0", "\0").removesuffix("\0").split("\0? ")
    # The untracked cache already watches every ignore file, even one that ignores itself, and the trace is the only
    # place where git reports that. A git that says nothing there costs a directory walk, never a missed file.
    same_rules = b"gitignore-invalidation:0\n" in read_or_empty(trace)
    found = Status(suspects=dict.fromkeys(untracked, ""), rules_may_differ=not same_rules)
    for line in tracked.split("\0"):
        if line.startswith("1 "):
            _, states, _, mode, _, _, object_id, _, path = line.split(" ", 8)
            found.suspects[path] = entry(mode, object_id)
            if states == ".M":
                found.modified[path] = found.suspects[path]
        elif line.startswith("# branch.oid "):
            found.head = line.split()[2]
        elif line.startswith("# branch.head "):
            found.branch = line.split()[2]
    return found


def rebuild(tree: WorkTree, asked: set[str]) -> tuple[IndexSource, dict[str, str]]:
    """Rebuild the index for the present HEAD. Also returns HEAD's entries for those of `asked` that it has."""
    from prove_it.git import filters

    head = git(tree, "rev-parse", "--revs-only", "HEAD").strip()
    base = head or empty_tree(tree)
    names = filters.to_switch_off(tree)
    variables = {"GIT_INDEX_FILE": path_of(tree), **filters.switched_off(tree, names)}
    _read_tree(tree, base, variables)
    # Each line is "FLAG MODE OBJECT-ID STAGE<tab>PATH". Most are plain files, and are not worth splitting.
    listing, start = git_list(tree, "ls-files", "-z", "-v", "--stage", **variables), len(f"H 100644 {base} 0\t")
    odd = {line[start:]: line for line in listing if not line.startswith(("H 100", "H 120"))}
    absent = _left_out(tree, [path for path, line in odd.items() if line[0] in "Ss"])
    # Entering a file afresh drops its flags, and its stat data too, which git has not kept true under them.
    if flagged := "".join(f"{line[2:]}\0" for path, line in odd.items() if line[0] != "H" and path not in absent):
        git(tree, "update-index", "-z", "--index-info", stdin=flagged, **variables)
    submodules = {path: line[2 : start - 3] for path, line in odd.items() if line[2:8] == "160000"}

    def entries_of(paths: set[str]) -> dict[str, str]:
        paths = paths - absent.keys()
        return {line[start:]: line[2 : start - 3] for line in listing if line[start:] in paths} if paths else {}

    filtered = entries_of(filters.filtered_files(tree, variables)) if set(names) - {filters.LFS} else {}
    source = IndexSource(head or UNBORN, base, submodules, sorted(set(absent.values())), names, filtered)
    return source, entries_of(asked)


def staged_additions(tree: WorkTree, base: str) -> list[str]:
    """From the user's index. These count even where an ignore rule covers them (`git add --force`)."""
    return git_list(tree, "diff-index", "--cached", "-z", "--name-only", "--no-renames", "--diff-filter=A", base)


def _read_tree(tree: WorkTree, base: str, variables: dict[str, str]) -> None:
    """A copy of the user's index lends its stat data, so that no file is read."""
    theirs, ours = f"{tree.git_dir()}/index", path_of(tree)
    remove(f"{ours}.lock")
    try:
        # Git distrusts entries as new as the index itself, so the copy must not look newer than its source.
        written = os.stat(theirs).st_mtime_ns
        write_atomic(ours, read_or_empty(theirs), sync=False)
        os.utime(ours, ns=(written, written))
        git(tree, "read-tree", "--reset", base, **variables)
    except (FileNotFoundError, GitError):
        remove(ours)
        git(tree, "read-tree", base, **variables)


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
