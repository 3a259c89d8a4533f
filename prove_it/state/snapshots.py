"""What is stored about a work tree's content: snapshots, versions of small texts, and what the last look found.

An entry describes one file: "MODE OBJECT-ID" as in git, "stat ..." for a file that goes by its stat data, "repo ID"
for a nested repository's own snapshot, and "" for no file.
"""

from __future__ import annotations

import os

from prove_it.base.builtin import digest
from prove_it.base.files import private_dir, read_or_empty, write_atomic
from prove_it.base.lock import Lock
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree
from prove_it.state import store
from prove_it.state.store import Form

Changes = dict[str, list[str]]  # path -> [old entry, new entry]


class Snapshot(Record):
    """A work tree's content at one moment: a commit, plus the files that differ from it."""

    base: str  # a commit, or the empty tree before the first one
    files: Changes = {}  # against `base`
    script: str = ""  # the name of verify.sh's text; empty if it is missing or not executable
    hidden: list[str] = []  # those of `files` that a new ignore rule covers
    id: str = ""  # the same for the same content, whatever the base


class Seed(Record):
    """What the private index was built from."""

    head: str  # as git status names it
    base: str
    submodules: dict[str, str]  # path -> entry in `base`
    absent: list[str] = []  # the outermost paths that a sparse checkout leaves out; git does not look there


class Memory(Record):
    """What the last look found, so that the next one reads only what has changed."""

    seed: Seed | None = None
    snapshot: Snapshot | None = None
    branch: str = ""
    entries: dict[str, list[str]] = {}  # path -> [stat signature, entry]
    our_index: str = ""
    user_index: str = ""
    staged: list[str] = []
    rules: str = ""
    caches: list[str] = []


Form(Snapshot, "snapshot", "base files script hidden id")
Form(Seed, "seed", "head base submodules absent")
Form(Memory, "memory", "seed snapshot branch entries our_index user_index staged rules caches")


def lock(tree: WorkTree) -> Lock:
    """Held while a snapshot is taken, and while old ones are dropped."""
    return Lock(f"{tree.state}/fingerprint.lock")


def load_memory(tree: WorkTree) -> Memory:
    return store.load(f"{tree.state}/fingerprint", Memory) or Memory()


def save_memory(tree: WorkTree, memory: Memory) -> None:
    store.save(f"{tree.state}/fingerprint", memory)


def keep(tree: WorkTree, snapshot: Snapshot) -> str:
    """Store a snapshot and return its id. One that was not taken from the disk gets an id that matches nothing."""
    snapshot.id = snapshot.id or os.urandom(12).hex()
    store.save(f"{tree.state}/snapshots/{snapshot.id}", snapshot)
    return snapshot.id


def is_kept(tree: WorkTree, snapshot_id: str) -> bool:
    return os.path.exists(f"{tree.state}/snapshots/{snapshot_id}")


def load(tree: WorkTree, snapshot_id: str) -> Snapshot | None:
    return store.load(f"{tree.state}/snapshots/{snapshot_id}", Snapshot)


def keep_text(tree: WorkTree, text: bytes) -> str:
    """Store a version of verify.sh or of the ignore rules, and return its name, which is its digest."""
    name = digest(text)
    if recall_text(tree, name) is None:
        write_atomic(f"{private_dir(f'{tree.state}/texts')}/{name}", text, sync=False)
    return name


def recall_text(tree: WorkTree, name: str) -> bytes | None:
    text = read_or_empty(f"{tree.state}/texts/{name}")
    return text if digest(text) == name else None
