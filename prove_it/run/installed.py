"""Cheap signatures of what git does not see: installed dependencies, tools and build folders.

An idle stop imports this, so it reads no file and starts no program.
"""

from __future__ import annotations

import os

from prove_it.base.builtin import digest
from prove_it.base.worktree import stat_signature
from prove_it.run.by_products import TOOL_FOLDERS, is_report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

DEPENDENCY_FOLDERS = ("node_modules", "vendor", "bower_components", "deps", "Pods", "__pypackages__", ".bundle")
_ENVIRONMENTS = (".venv", "venv", "env")
_CROWDED = 5000  # entries; a larger folder goes by its own stat data


def signature(root: str) -> str:
    """Changes when a dependency is installed or removed at the top of this work tree, or in the active environment."""
    return of_folders(at_top(root), budget=200)


def at_top(root: str) -> list[str]:
    folders = [f"{root}/{name}" for name in DEPENDENCY_FOLDERS if os.path.isdir(f"{root}/{name}")]
    prefixes = [f"{root}/{name}" for name in _ENVIRONMENTS] + [os.environ.get("VIRTUAL_ENV", "")]
    return folders + [folder for prefix in prefixes if prefix for folder in python_packages(prefix)]


def python_packages(prefix: str) -> list[str]:
    """The folders that pip installs into, for the Python in PREFIX/bin."""
    versions = [entry.path for entry in entries(f"{prefix}/lib") if entry.name.startswith(("python", "pypy"))]
    folders = (f"{version}/{kind}-packages" for version in versions for kind in ("site", "dist"))
    return sorted(filter(os.path.isdir, folders))


def of_files(paths: Iterable[str]) -> str:
    """Follows links. A folder counts by its names, not its times: pyenv touches its shims in every new shell."""
    seen = []
    listed: dict[str, str] = {}  # /bin is often /usr/bin, and both are on the PATH
    for path in sorted(set(paths)):
        if (about := stat_of(path)) not in listed:
            listed[about] = "\0".join(sorted([f"{entry.name} {entry.inode()}" for entry in entries(path)]))
        seen += [path, listed[about] or about]
    return digest("\0".join(seen))


def of_folders(folders: Iterable[str], budget: int) -> str:
    """All that lies directly in each folder, then the levels below until `budget` more entries have been seen."""
    queue = sorted(set(folders))
    given, seen = len(queue), []
    for place, folder in enumerate(queue):
        if place >= given and budget <= 0:
            break
        found = entries(folder)
        if len(found) > _CROWDED:
            seen.append(f"{folder} {stat_of(folder)}")
            continue
        if place >= given:
            budget -= len(found) + 1
            if is_worktree(folder, found):
                continue
        for entry in sorted(found, key=lambda entry: entry.name):
            if entry.name in TOOL_FOLDERS or is_report(entry.name):
                continue
            is_folder = entry.is_dir(follow_symlinks=False)
            if is_folder:
                queue.append(entry.path)
            # A folder's own stat data changes with each cache that is written into it.
            by_name = is_folder or (entry.is_symlink() and os.path.isdir(entry))
            if by_name and not entry.name.endswith(".dist-info"):
                seen.append(f"{entry.path} {entry.inode()}")
            else:
                seen.append(f"{entry.path} {stat_of(entry.path)}")
    return digest("\0".join(seen))


def is_worktree(folder: str, found: list[os.DirEntry[str]]) -> bool:
    """A linked worktree inside ours is another session's."""
    if not any(entry.name == ".git" and entry.is_file() for entry in found):
        return False
    from prove_it.base.worktree import WorkTree

    return WorkTree(folder).is_linked()


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []


def stat_of(path: str) -> str:
    try:
        return stat_signature(os.stat(path))
    except OSError:
        return ""
