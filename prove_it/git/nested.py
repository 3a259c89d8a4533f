"""Submodules and nested repositories. Each has snapshots of its own, and one entry in the outer snapshot."""

from __future__ import annotations

import os

from prove_it.base.builtin import digest
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree, signature
from prove_it.git import reflog
from prove_it.git.command import config_variables, empty_tree, git, git_list
from prove_it.git.snapshot import changes, exists, recall
from prove_it.state.snapshots import Changes, Snapshot

KINDS = ("repo ", "160000 ")  # how their entries start: in a snapshot of the disk, and in a commit


class Versions(Record):
    """A nested repository at two moments."""

    tree: WorkTree
    before: Snapshot
    after: Snapshot


def repository_at(tree: WorkTree, folder: str) -> WorkTree | None:
    inner = WorkTree(f"{tree.root}/{folder}", home=tree.state)
    return inner if os.path.exists(f"{inner.git_dir()}/HEAD") else None


def without_own_programs(inner: WorkTree) -> WorkTree:
    """A sandboxed agent can write a nested repository's config, whose filters and hooks git would run unsandboxed."""
    fields = git_list(inner, "config", "-z", "--list", "--name-only", "--show-scope")
    own = [key for scope, key in zip(fields[::2], fields[1::2], strict=True) if scope in ("local", "worktree")]
    programs = [key for key in own if key.startswith("filter.") or (key.startswith("hook.") and key.endswith(".event"))]
    inner.git_variables = config_variables(dict.fromkeys(programs, ""))
    return inner


def stat_entry(folder: str) -> str:
    """For a repository that git cannot read: it goes by the stat data of all its files."""
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git"]
        files += [f"{parent}/{name} {signature(f'{parent}/{name}')}" for name in names]
    return f"stat folder:0:{digest(str(sorted(files)))}" if files else ""


def versions(tree: WorkTree, folder: str, old_entry: str, new_entry: str) -> Versions | None:
    """What two entries of the outer tree stand for. None if the repository is gone, or lacks one of them."""
    inner = repository_at(tree, folder) if new_entry.startswith(KINDS) else None
    if not inner:
        return None
    before, after = _snapshot(inner, old_entry), _snapshot(inner, new_entry)
    return Versions(inner, before, after) if before and after else None


def file_changes(tree: WorkTree, old: Snapshot, new: Snapshot) -> Changes:
    """As `changes`, but with the files inside a nested repository in place of its folder, where they can be told."""
    found = changes(tree, old, new)
    for folder, entries in list(found.items()):
        if inner := versions(tree, folder, *entries):
            del found[folder]
            inside = file_changes(inner.tree, inner.before, inner.after)
            found |= {f"{folder}/{path}": sides for path, sides in inside.items()}
    return found


def beyond_commit(tree: WorkTree, commit: str, snapshot: Snapshot) -> Changes:
    """What a snapshot holds that a commit does not. Files that git calls clean make no difference here."""
    converted = set(snapshot.converted)
    files = {path: entries for path, entries in snapshot.files.items() if path not in converted}
    return file_changes(tree, Snapshot(commit), snapshot.replace(files=files))


def changed_here(inner: Versions) -> set[str] | None:
    """The paths that were edited or committed in this checkout, and did not come by a clone, a pull or an update.

    None if no commit came between, or if the reflog cannot tell.
    """
    if inner.before.base == inner.after.base or not reflog.is_kept(inner.tree):
        return None
    made_here = reflog.commits_made(inner.tree)
    between = git(inner.tree, "rev-list", inner.after.base, "--not", inner.before.base).split()
    own = "".join(f"{commit}\n" for commit in between if commit in made_here)
    options = ("--stdin", "-r", "-z", "--root", "--no-commit-id", "--no-renames", "--name-only")
    return {*git_list(inner.tree, "diff-tree", *options, stdin=own), *inner.before.files, *inner.after.files}


def _snapshot(inner: WorkTree, entry: str) -> Snapshot | None:
    kind, _, name = entry.partition(" ")
    if kind == "repo":
        return recall(inner, name)
    if kind == "160000":
        return Snapshot(name) if exists(inner, name) else None
    return Snapshot(empty_tree(inner))
