"""Asking git which paths may differ from HEAD. When nothing has changed, that is one `git status`."""

from __future__ import annotations

import os

from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree, signature
from prove_it.git import index
from prove_it.git.command import git_list
from prove_it.state.snapshots import Memory, Seed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Suspects(Record):
    base: str
    committed: dict[str, str]  # every suspect, with its entry in `base`
    hidden: set[str]  # those that a new ignore rule covers
    listed: dict[str, str]  # those that `git status` names
    newly_modified: set[str]  # those that only git had looked at, and that it has seen change since


def survey(tree: WorkTree, memory: Memory, pinned: str, meanwhile: Callable[[], None]) -> Suspects:
    """Brings the private index and `memory` up to date. `meanwhile` may be called while git is at work."""
    # If we were killed after git updated the index, its news of changed ignore rules went with us.
    rules_may_differ = signature(index.path_of(tree)) != memory.our_index
    seed, status = memory.seed, index.Status()
    if seed and index.usable(tree, seed):
        status = index.status(tree, seed, meanwhile)
    newly_modified = status.modified.keys() - memory.watched.keys()
    while not seed or status.head != seed.head:
        # A commit converts line ends and runs filters, and git then calls the file clean. So keep watching it.
        differing = {*status.modified, *(memory.snapshot.files if memory.snapshot else ())}
        seed, memory.watched = index.rebuild(tree, differing)
        status = index.status(tree, seed)
        memory.seed, memory.user_index, memory.watched = seed, "unknown", memory.watched | status.modified
        rules_may_differ = True  # the user's index may have had that news before we copied it
    memory.our_index, memory.branch = signature(index.path_of(tree)), status.branch
    if (user_index := signature(f"{tree.git_dir()}/index")) != memory.user_index:
        memory.user_index, memory.staged = user_index, index.staged_additions(tree, seed.base)
    tree.known_commits.add(seed.base)

    committed = dict.fromkeys([*memory.staged, *_in_uninitialised_submodules(tree, seed)], "")
    for more in (status.suspects, memory.watched, seed.filtered, seed.submodules):
        committed |= more
    shown = _shown_by_pinned_rules(tree, memory, pinned, rules_may_differ or status.rules_may_differ)
    hidden = {path: "" for path in shown if path not in committed}
    committed |= hidden
    if tree.home.startswith(f"{tree.root}/"):  # our own files, inside a repository of dotfiles
        own = f"{tree.home}/".removeprefix(f"{tree.root}/")
        committed = {path: entry for path, entry in committed.items() if not path.startswith(own)}
    return Suspects(seed.base, committed, set(hidden), status.suspects, newly_modified - seed.filtered.keys())


def _in_uninitialised_submodules(tree: WorkTree, seed: Seed) -> list[str]:
    """Git looks into such a folder only if its index does not know of the submodule."""
    folders = [path for path in seed.submodules if _has_files_but_no_git(f"{tree.root}/{path}")]
    if not folders:
        return []
    listing = ("--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", *folders)
    return [path.removesuffix("/") for path in git_list(tree, *listing, GIT_INDEX_FILE=f"{tree.state}/no-index")]


def _has_files_but_no_git(folder: str) -> bool:
    return not os.path.lexists(f"{folder}/.git") and os.path.isdir(folder) and bool(os.listdir(folder))


def _shown_by_pinned_rules(tree: WorkTree, memory: Memory, pinned: str, rules_may_differ: bool) -> list[str]:
    """Empty while the pinned ignore rules are today's."""
    if not rules_may_differ and pinned in ("", memory.rules):
        return []
    from prove_it.git import ignores

    if rules_may_differ:
        memory.rules, memory.caches = ignores.survey(tree)
    return [] if pinned in ("", memory.rules) else ignores.untracked_under(tree, pinned, memory.caches)
