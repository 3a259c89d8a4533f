"""Taking a snapshot of the work tree. When nothing has changed, that is one `git status`.

Git names the suspects: the paths that may differ from HEAD. Only those are looked at here.
"""

from __future__ import annotations

import os
import stat
import time

from prove_it.base.builtin import digest
from prove_it.base.files import read_or_empty
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree, signature
from prove_it.git import index
from prove_it.git.command import GitError, git_list
from prove_it.git.snapshot import derive_id
from prove_it.state import snapshots
from prove_it.state.snapshots import Changes, Memory, Seed, Snapshot

MANY_HIDDEN = 500  # more newly ignored files than this are a build folder, and go by their stat data


class Look(Record):
    snapshot: Snapshot
    rules: dict[str, str]  # ignore rules by repository; hand them back as `pinned` to see what later rules hide
    branch: str


class Suspects(Record):
    base: str
    committed: dict[str, str]  # path -> entry in `base`
    hidden: set[str]  # those that a new ignore rule covers
    modified: set[str]  # those that git calls modified
    newly_modified: set[str]  # those that only git had looked at, and that it has seen change since


def look(tree: WorkTree, pinned: dict[str, str] | None = None) -> Look:
    rules = dict(pinned or {})
    with snapshots.lock(tree):
        old = snapshots.load_memory(tree)
        new = old.replace()
        try:
            suspects = _find_suspects(tree, new, rules)
        except GitError:  # our index is damaged, a filter has failed, or a file vanished under git
            new.seed = None
            suspects = _find_suspects(tree, new, rules)
        snapshot = _take(tree, new, suspects, rules)
        if new != old:
            snapshots.save_memory(tree, new)
    return Look(snapshot, rules, new.branch)


def _find_suspects(tree: WorkTree, memory: Memory, rules: dict[str, str]) -> Suspects:
    """Brings `memory` up to date, and adds this repository's ignore rules to `rules` unless they are pinned."""
    # If we were killed after git updated the index, its news of changed ignore rules went with us.
    resurvey = signature(index.path_of(tree)) != memory.our_index
    seed, status = memory.seed, index.Status()
    if seed and index.usable(tree, seed):
        status = index.status(tree, seed)
    newly_modified = {path for path in status.modified if path not in memory.watched}
    while not seed or status.head != seed.head:
        # A commit converts line ends and runs filters, and git then calls the file clean. So keep watching it.
        differing = {*status.modified, *(memory.snapshot.files if memory.snapshot else ())}
        seed, memory.watched = index.rebuild(tree, differing)
        memory.seed, memory.user_index = seed, "unknown"
        status, resurvey = index.status(tree, seed), True  # the user's index may have had that news before our copy
        memory.watched |= status.modified
    memory.our_index, memory.branch = signature(index.path_of(tree)), status.branch
    if (user_index := signature(f"{tree.git_dir()}/index")) != memory.user_index:
        memory.user_index, memory.staged = user_index, index.staged_additions(tree, seed.base)
    tree.known_commits.add(seed.base)
    committed = dict.fromkeys(memory.staged, "") | status.suspects | memory.watched | seed.filtered | seed.submodules
    committed |= dict.fromkeys(_in_empty_submodules(tree, seed), "")
    hidden = _hidden(tree, memory, rules.get(tree.root, ""), resurvey or status.rules_may_differ)
    hidden = [path for path in hidden if path not in committed]
    rules.setdefault(tree.root, memory.rules)
    committed |= dict.fromkeys(hidden, "")
    if tree.home.startswith(f"{tree.root}/"):  # our own files, inside a repository of dotfiles
        committed = {
            path: old for path, old in committed.items() if not f"{tree.root}/{path}".startswith(f"{tree.home}/")
        }
    return Suspects(seed.base, committed, set(hidden), set(status.modified), newly_modified - seed.filtered.keys())


def _in_empty_submodules(tree: WorkTree, seed: Seed) -> list[str]:
    """Git does not look into the folder of a submodule that is not initialised, unless the index lacks it."""
    folders = [path for path in seed.submodules if _has_files_but_no_git(f"{tree.root}/{path}")]
    if not folders:
        return []
    listing = ("--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", *folders)
    return [path.removesuffix("/") for path in git_list(tree, *listing, GIT_INDEX_FILE=f"{tree.state}/no-index")]


def _has_files_but_no_git(folder: str) -> bool:
    return not os.path.lexists(f"{folder}/.git") and os.path.isdir(folder) and bool(os.listdir(folder))


def _hidden(tree: WorkTree, memory: Memory, pinned: str, resurvey: bool) -> list[str]:
    if not resurvey and pinned in ("", memory.rules):
        return []
    from prove_it.git import ignores

    if resurvey:
        memory.rules, memory.caches = ignores.survey(tree)
    return [] if pinned in ("", memory.rules) else ignores.hidden(tree, pinned, memory.caches)


def _take(tree: WorkTree, memory: Memory, suspects: Suspects, rules: dict[str, str]) -> Snapshot:
    """The last snapshot, if no suspect has changed; else a new one, which goes into `memory` and is stored."""
    began = time.time_ns()
    files, folders = _stat_all(tree, suspects.committed)
    entries = {path: _folder_entry(tree, path, suspects.committed[path], rules) for path in folders}
    script = snapshots.keep_text(tree, read_or_empty(tree.script) or b"\n") if tree.armed() else ""
    stats = hash(tuple([(f.st_mode, f.st_size, f.st_ino, f.st_mtime_ns, f.st_ctime_ns) for f in files.values()]))
    stamp = digest(
        "\0".join([f"{suspects.base} {script} {stats} {len(suspects.hidden)} {entries}", *suspects.committed])
    )
    last = memory.snapshot
    if last and stamp == memory.stamp and snapshots.is_kept(tree, last.id):
        return last
    unsettled = {path for path, about in files.items() if not _is_settled(about, began)}
    if files:
        from prove_it.git import hashing

        by_stat = suspects.hidden if len(suspects.hidden) > MANY_HIDDEN else set()
        entries |= hashing.entries(tree, suspects.base, files, unsettled, by_stat)
    differing = _compare(suspects, entries, last.files if last else {})
    memory.watched = {
        path: old for path, old in memory.watched.items() if path in differing or path in suspects.modified
    }
    new = Snapshot(suspects.base, differing, script, sorted(suspects.hidden.intersection(differing)))
    memory.snapshot, memory.stamp = _identify(tree, last, new), "" if unsettled else stamp
    return memory.snapshot


def _stat_all(tree: WorkTree, paths: dict[str, str]) -> tuple[dict[str, os.stat_result], list[str]]:
    """The paths that are files, with their stat data, and those that are folders."""
    files, folders = {}, []
    root = os.open(tree.root, os.O_RDONLY)
    for path in paths:
        try:
            about = os.lstat(path, dir_fd=root)
        except OSError:
            continue
        if stat.S_ISDIR(about.st_mode):
            folders.append(path)
        else:
            files[path] = about
    os.close(root)
    return files, folders


def _is_settled(about: os.stat_result, now: int) -> bool:
    """A second write within one tick of the file system's clock would leave the same stat data."""
    tick = 20_000_000 if about.st_ctime_ns % 10**9 else 2 * 10**9
    return now - about.st_ctime_ns > tick


def _folder_entry(tree: WorkTree, path: str, committed: str, rules: dict[str, str], tries: int = 3) -> str:
    """A submodule or a nested repository counts by its own content. A nested worktree is a tree of its own."""
    from prove_it.git import nested

    inner = nested.repository_at(tree, path)
    if not inner:
        return committed if committed.startswith("160000") else ""
    if inner.is_linked() and (not committed or inner.common_dir() == tree.common_dir()):
        return ""
    try:
        seen = look(nested.without_own_programs(inner), rules)
    except (GitError, OSError):
        if tries == 1:
            raise
        return _folder_entry(tree, path, committed, rules, tries - 1)  # a test's scratch repository, half made or gone
    rules.update(seen.rules)
    return f"repo {seen.snapshot.id}"


def _compare(suspects: Suspects, entries: dict[str, str], before: Changes) -> Changes:
    """The suspects that do differ from the base."""
    differing = {}
    for path, old in suspects.committed.items():
        new = entries.get(path, "")
        # If an edit has given a file the committed bytes, the checkout had held others, as under core.autocrlf.
        unconverted = f"{new} unconverted"
        if (new == old and path in suspects.newly_modified) or (path in before and before[path][1] == unconverted):
            new = unconverted
        if new != old:
            differing[path] = [old, new]
    return differing


def _identify(tree: WorkTree, last: Snapshot | None, new: Snapshot) -> Snapshot:
    """Gives the snapshot its id, and stores it."""
    if last and new.replace(id=last.id) == last and snapshots.is_kept(tree, last.id):
        return last
    try:
        new.id = derive_id(tree, last, new) if last else ""
    except GitError:  # the last base is gone: the repository was made anew
        new.id = ""
    snapshots.keep(tree, new)
    return new
