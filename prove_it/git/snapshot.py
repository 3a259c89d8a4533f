"""A work tree's content at one moment: a commit, plus the files that differ from it.

An entry is "MODE OBJECT-ID" as in git, "stat ..." or "repo ..." where content is not kept, and "" for no file.
"""

from __future__ import annotations

import os

from prove_it.base.builtin import digest
from prove_it.base.files import private_dir, read_or_empty, write_atomic
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree
from prove_it.git.command import git, git_list
from prove_it.state import store
from prove_it.state.store import Form

Changes = dict[str, list[str]]  # path -> [old entry, new entry]


class Snapshot(Record):
    base: str  # a commit, or the empty tree before the first one
    files: Changes = {}  # against `base`
    script: str = ""  # the digest of verify.sh's bytes; empty if it is missing or not executable
    hidden: list[str] = []  # those of `files` that a new ignore rule covers
    id: str = ""  # the same for the same content, whatever the base


def changes(tree: WorkTree, old: Snapshot, new: Snapshot) -> Changes:
    between = commit_changes(tree, old.base, new.base)
    found = {}
    for path in {*between, *old.files, *new.files}:
        in_bases = between.get(path) or [(old.files.get(path) or new.files[path])[0]] * 2
        before = old.files[path][1] if path in old.files else in_bases[0]
        after = new.files[path][1] if path in new.files else in_bases[1]
        if before != after:
            found[path] = [before, after]
    return found


def commit_changes(tree: WorkTree, old: str, new: str) -> Changes:
    if old == new:
        return {}
    return parse_raw(git_list(tree, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new))


def parse_raw(fields: list[str]) -> Changes:
    found = {}
    for header, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = header[1:].split()
        found[path] = [entry(old_mode, old_id), entry(new_mode, new_id)]
    return found


def entry(mode: str, object_id: str) -> str:
    return "" if mode == "000000" else f"{mode} {object_id}"


def derive_id(tree: WorkTree, known: Snapshot, new: Snapshot) -> str:
    """An id is the XOR of one hash per file, so it follows from any known id and the difference alone."""
    value = int(known.id, 16)
    for path, entries in {**changes(tree, known, new), "": [known.script, new.script]}.items():
        for side in filter(None, entries):
            value ^= int(digest(f"{path}\0{side}"), 16)
    return f"{value:024x}"


def keep(tree: WorkTree, snapshot: Snapshot) -> str:
    """Store a snapshot and return its id. One that was not taken from the disk gets an id that matches nothing."""
    snapshot.id = snapshot.id or os.urandom(12).hex()
    store.save(f"{tree.state}/snapshots/{snapshot.id}", snapshot)
    return snapshot.id


def recall(tree: WorkTree, snapshot_id: str) -> Snapshot | None:
    """None also if its base is gone, as after `git gc` or in a repository made anew."""
    snapshot = store.load(f"{tree.state}/snapshots/{snapshot_id}", Snapshot)
    return snapshot if snapshot and exists(tree, snapshot.base) else None


def exists(tree: WorkTree, commit: str) -> bool:
    unknown = commit and commit not in tree.known_commits
    if unknown and not git(tree, "cat-file", "--batch-check", stdin=f"{commit}\n").endswith(" missing\n"):
        tree.known_commits.add(commit)
    return commit in tree.known_commits


def keep_text(tree: WorkTree, text: bytes) -> str:
    """Store a version of verify.sh or of the ignore rules under its digest."""
    name = digest(text)
    if recall_text(tree, name) is None:
        write_atomic(f"{private_dir(f'{tree.state}/texts')}/{name}", text, sync=False)
    return name


def recall_text(tree: WorkTree, name: str) -> bytes | None:
    text = read_or_empty(f"{tree.state}/texts/{name}")
    return text if digest(text) == name else None


Form(Snapshot, "snapshot", "base files script hidden id")
