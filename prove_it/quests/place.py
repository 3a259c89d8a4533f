"""Where a project's quest lists live. The hook asks at every event, so this costs a few stats."""

from __future__ import annotations

import os

from prove_it.base import worktree

FOLDER = ".prove-it"
# Look for the file, not the folder: ~/.prove-it also holds the ledger.
DATABASE = f"{FOLDER}/quests.db"


def find_root(cwd: str) -> str | None:
    """The nearest folder at or above `cwd` that has quest lists."""
    folder = os.path.realpath(cwd)
    while not os.path.lexists(os.path.join(folder, DATABASE)):
        folder, child = os.path.split(folder)
        if not child:
            return None
    return folder


def root_for_scan(cwd: str) -> str:
    """A repository keeps its own lists, at its top, even when a folder above it has some."""
    return max(find_root(cwd) or "", worktree.find_root(cwd) or "", key=len) or os.path.realpath(cwd)


def portable(path: str | os.PathLike[str], root: str | os.PathLike[str]) -> str:
    """Relative if it is inside `root`, so that the project can be moved; else absolute."""
    relative = os.path.relpath(path, root)
    return os.path.abspath(path) if relative.split(os.sep)[0] == os.pardir else relative
