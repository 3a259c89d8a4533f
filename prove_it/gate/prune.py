"""Keeping state bounded. Whatever is dropped too early costs one more run, never a pass."""

from __future__ import annotations

import os
import shutil
import time

from prove_it.base.files import remove
from prove_it.base.lock import Lock
from prove_it.base.worktree import WorkTree
from prove_it.gate import books
from prove_it.gate import session as sessions
from prove_it.git.snapshot import Snapshot
from prove_it.state import runs as stored
from prove_it.state import store

SESSIONS_KEPT, SNAPSHOTS_KEPT = 200, 50
SESSION_LIFE = 30 * 86400


def prune(home: str) -> None:
    views: dict[str, list[sessions.View]] = {}
    names = [name for name in _newest_first(f"{home}/sessions") if "." not in name]
    for age, name in enumerate(names):
        path = f"{home}/sessions/{name}"
        if age >= SESSIONS_KEPT or _older(path, SESSION_LIFE):
            remove(path)
        elif session := sessions.load(path):
            for root, view in session.views.items():
                views.setdefault(root, []).append(view)
    for name in _newest_first(f"{home}/sessions"):  # locks, notes and drafts that belong to no session any more
        owner = name.partition(".")[0]
        orphan = not os.path.exists(f"{home}/sessions/{owner}")
        if orphan and (owner in names or _older(f"{home}/sessions/{name}", 3600)):
            remove(f"{home}/sessions/{name}")
    for name in _newest_first(f"{home}/trees"):
        _prune_tree(home, name, views)


def _prune_tree(home: str, name: str, views: dict[str, list[sessions.View]]) -> None:
    folder = f"{home}/trees/{name}"
    accounts = books.read_at(folder)
    # A missing parent may be a disk that is not mounted, so that waits for old age.
    removed = accounts.root and os.path.isdir(os.path.dirname(accounts.root)) and accounts.root not in views
    if not os.path.isdir(accounts.root) and (removed or _older(folder, SESSION_LIFE)):
        shutil.rmtree(folder, ignore_errors=True)
    elif accounts.root:
        tree = WorkTree(accounts.root, home)
        wanted = {part for filed in accounts.findings for part in (filed.protected, filed.script)}
        wanted |= {part for run in stored.recent(tree) for part in (run.tree, run.after)}
        wanted |= {part for turn in accounts.open.values() for part in vars(turn.terms).values()}
        wanted |= {accounts.debt.left, *vars(accounts.debt.terms).values()} if accounts.debt else set()
        for view in views.get(accounts.root, []):
            wanted |= {view.baseline, view.protected, view.last, view.script, *view.rules.values(), *view.before_merge}
        _collect(tree, wanted)


def _collect(tree: WorkTree, wanted: set[str]) -> None:
    """The newest of each kind are kept too: a hook that is running now has not stored its references yet."""
    with Lock(f"{tree.state}/fingerprint.lock"):
        for kind in ("snapshots", "texts"):
            for name in set(_newest_first(f"{tree.state}/{kind}")[SNAPSHOTS_KEPT:]) - wanted:
                remove(f"{tree.state}/{kind}/{name}")
        folder = f"{tree.state}/snapshots"
        kept = (store.load(f"{folder}/{name}", Snapshot) for name in _newest_first(folder))
        blobs = {new.partition(" ")[2] for snapshot in kept if snapshot for _, new in snapshot.files.values()}
        for prefix in _newest_first(f"{tree.state}/objects"):
            for name in _newest_first(f"{tree.state}/objects/{prefix}"):
                if prefix + name not in blobs:
                    remove(f"{tree.state}/objects/{prefix}/{name}")
        for name in _newest_first(tree.state):
            if name.endswith(".tmp") and _older(f"{tree.state}/{name}", 3600):
                remove(f"{tree.state}/{name}")
    for name in _newest_first(f"{tree.state}/trees"):
        nested = WorkTree(tree.root)
        nested.state = f"{tree.state}/trees/{name}"
        _collect(nested, set())


def _newest_first(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return sorted(names, key=lambda name: -_changed(f"{folder}/{name}"))


def _older(path: str, seconds: float) -> bool:
    return time.time() - _changed(path) > seconds


def _changed(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except FileNotFoundError:  # another hook has just replaced or removed it
        return time.time()
