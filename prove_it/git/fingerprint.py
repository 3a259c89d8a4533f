"""Taking a snapshot of the work tree. When nothing has changed, that is one `git status`."""

from __future__ import annotations

import os
import stat
import time

from prove_it.base.files import private_dir, read_or_empty
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree, signature, stat_signature
from prove_it.git import index
from prove_it.git.command import GitError, disable_own_programs, git, quoted
from prove_it.git.snapshot import Snapshot, derive_id, keep, keep_text
from prove_it.state import snapshots
from prove_it.state.snapshots import Memory

LARGE = 5_000_000  # bytes; a larger file goes by its stat data
MANY_HIDDEN = 500  # more newly ignored files than this are a build folder, and go by stat data too


class Look(Record):
    snapshot: Snapshot
    rules: dict[str, str]  # ignore rules by repository; hand them back as `pinned` to see what later rules hide
    branch: str


def look(tree: WorkTree, pinned: dict[str, str] | None = None) -> Look:
    rules = dict(pinned or {})
    with snapshots.lock(tree):
        old = snapshots.load_memory(tree)
        new = old.replace()
        try:
            snapshot = _take(tree, new, rules)
        except GitError:  # our index is damaged, or a file vanished under git
            new.seed = None
            snapshot = _take(tree, new, rules)
        new.snapshot = snapshot = _identify(tree, old.snapshot, snapshot)
        if new != old:
            snapshots.save_memory(tree, new)
    return Look(snapshot, rules, new.branch)


def _take(tree: WorkTree, memory: Memory, rules: dict[str, str]) -> Snapshot:
    """Adds to `rules` those of any repository that it does not pin yet."""
    # If we were killed after git updated the index, its news of changed ignore rules went with us.
    unheard = signature(index.path_of(tree)) != memory.our_index
    status = index.status(tree) if memory.seed and index.usable(tree, memory.seed) else index.Status()
    while not memory.seed or status.head != memory.seed.head:
        memory.seed, memory.user_index = index.seed(tree), "unknown"
        status, unheard = index.status(tree), True  # the user's index may have had that news before we copied it
    memory.our_index, memory.branch = signature(index.path_of(tree)), status.branch
    if (user_index := signature(f"{tree.git_dir()}/index")) != memory.user_index:
        memory.user_index, memory.staged = user_index, index.staged_additions(tree, memory.seed.base)
    suspects = {**dict.fromkeys(memory.staged, ""), **status.suspects, **memory.seed.submodules}
    hidden = _hidden(tree, memory, rules.get(tree.root, ""), unheard or status.rules_may_differ) - suspects.keys()
    rules.setdefault(tree.root, memory.rules)
    tree.known_commits.add(memory.seed.base)
    suspects.update(dict.fromkeys(hidden, ""))
    entries = _entries(tree, memory, suspects, rules, by_stat=hidden if len(hidden) > MANY_HIDDEN else set())
    files = {path: [old, entries[path]] for path, old in suspects.items() if entries.get(path, old) != old}
    script = keep_text(tree, read_or_empty(tree.script) or b"\n") if tree.armed() else ""
    return Snapshot(memory.seed.base, files, script, sorted(hidden))


def _hidden(tree: WorkTree, memory: Memory, pinned: str, resurvey: bool) -> set[str]:
    if not resurvey and pinned in ("", memory.rules):
        return set()
    from prove_it.git import ignores

    if resurvey:
        memory.rules, memory.caches = ignores.survey(tree)
    return set() if pinned in ("", memory.rules) else set(ignores.hidden(tree, pinned, memory.caches))


def _entries(
    tree: WorkTree, memory: Memory, suspects: dict[str, str], rules: dict[str, str], by_stat: set[str]
) -> dict[str, str]:
    entries: dict[str, str] = {}
    to_hash: dict[str, str] = {}
    trusted: dict[str, str] = {}
    for path, old in suspects.items():
        full = f"{tree.root}/{path}"
        if full.startswith(f"{tree.home}/"):
            continue  # our own files; the state folder is inside a repository of dotfiles
        try:
            about = os.lstat(full)
        except OSError:
            entries[path] = ""
            continue
        seen, known = stat_signature(about), memory.entries.get(path)
        if stat.S_ISDIR(about.st_mode):
            entries[path] = _folder_entry(tree, path, old, rules)
            continue
        if known and known[0] == seen:
            entries[path] = known[1]
        elif stat.S_ISLNK(about.st_mode):
            entries[path] = _link_entry(tree, full)
        elif path in by_stat or about.st_size > LARGE or not (stat.S_ISREG(about.st_mode) and os.access(full, os.R_OK)):
            entries[path] = f"stat {seen}"
            continue
        else:
            to_hash[path] = "100755" if about.st_mode & 0o100 else "100644"
        if _settled(about):
            trusted[path] = seen
    entries.update(_hash(tree, to_hash))
    memory.entries = {path: [seen, entries[path]] for path, seen in trusted.items()}
    return entries


def _settled(about: os.stat_result) -> bool:
    """A second write within one tick of the file system's clock would leave the same stat data."""
    tick = 20_000_000 if about.st_ctime_ns % 10**9 else 2 * 10**9
    return time.time_ns() - about.st_ctime_ns > tick


def _hash(tree: WorkTree, modes: dict[str, str]) -> dict[str, str]:
    if not modes:
        return {}
    listing = "".join(f"{quoted(path)}\n" for path in modes)
    objects = private_dir(f"{tree.state}/objects")
    # Unfiltered, since a change of line ends alone can break a script.
    ids = git(
        tree, "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing, GIT_OBJECT_DIRECTORY=objects
    ).split()
    return {path: f"{mode} {object_id}" for (path, mode), object_id in zip(modes.items(), ids, strict=True)}


def _link_entry(tree: WorkTree, full: str) -> str:
    return "120000 " + git(tree, "hash-object", "--stdin", stdin=os.readlink(full)).strip()


def _folder_entry(tree: WorkTree, path: str, old: str, rules: dict[str, str]) -> str:
    """A submodule or a nested repository counts by its own content. A nested worktree is another session's."""
    inner = WorkTree(f"{tree.root}/{path}", home=tree.state)
    if os.path.exists(f"{inner.git_dir()}/HEAD") and (old or not inner.is_linked()):
        disable_own_programs(inner)
        seen = look(inner, rules)
        rules.update(seen.rules)
        return f"repo {seen.snapshot.id}"
    return old if old.startswith("160000") else ""


def _identify(tree: WorkTree, last: Snapshot | None, new: Snapshot) -> Snapshot:
    if last and new.replace(id=last.id) == last and snapshots.is_kept(tree, last.id):
        return last
    try:
        new.id = derive_id(tree, last, new) if last else ""
    except GitError:  # the last base is gone: the repository was made anew
        new.id = ""
    keep(tree, new)
    return new
