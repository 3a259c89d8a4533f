"""Where a project's quest lists live. The hook asks at every event, so this costs a few stats."""

from __future__ import annotations

import os

FOLDER = ".prove-it"
# Look for the file, not the folder: ~/.prove-it also holds the ledger.
DATABASE = f"{FOLDER}/quests.db"


def _nearest(cwd: str, name: str) -> str | None:
    folder = os.path.realpath(cwd)
    while not os.path.lexists(os.path.join(folder, name)):
        folder, child = os.path.split(folder)
        if not child:
            return None
    return folder


def find_root(cwd: str) -> str | None:
    """The nearest folder at or above `cwd` that has quest lists."""
    return _nearest(cwd, DATABASE)


def work_tree(cwd: str) -> str | None:
    return _nearest(cwd, ".git")


def root_for_scan(cwd: str) -> str:
    """A repository keeps its own lists, at its top, even when a folder above it has some."""
    return max(find_root(cwd) or "", work_tree(cwd) or "", key=len) or os.path.realpath(cwd)


def portable(path: str | os.PathLike[str], root: str | os.PathLike[str]) -> str:
    """Relative if it is inside `root`, so that the project can be moved; else absolute."""
    relative = os.path.relpath(path, root)
    return os.path.abspath(path) if relative.split(os.sep)[0] == os.pardir else relative
