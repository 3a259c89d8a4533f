"""The user's repository, as `init` and `enable` see it."""

import os
import shutil
from pathlib import Path

from prove_it.base import worktree
from prove_it.base.errors import Refusal
from prove_it.base.worktree import WorkTree, find_root
from prove_it.git.command import git_list
from prove_it.run.by_products import is_by_product


def root_of(directory: Path) -> Path:
    root = find_root(str(directory))
    if root is None:
        raise Refusal(f"{directory.resolve()} is not a git repository, nor inside one; run `git init` there first")
    if not shutil.which("git"):
        raise Refusal("git is not on PATH; install it first")
    return Path(root)


def main_checkout(root: Path) -> Path:
    return Path(worktree.main_checkout(str(root)))


def files(root: Path) -> list[str]:
    """Tracked and untracked, without the ignored and the deleted ones."""
    paths = _listed(root, "--cached", "--others", "--exclude-standard")
    return [path for path in dict.fromkeys(paths) if os.path.lexists(f"{root}/{path}")]


def own_files(root: Path) -> list[str]:
    """Without the environments, caches and reports that a project has forgotten to ignore."""
    paths, tracked = files(root), set(_listed(root, "--cached"))
    venvs = tuple(path.removesuffix("pyvenv.cfg") for path in paths if path.endswith("/pyvenv.cfg"))
    return [
        path
        for path in paths
        if path in tracked or not (path.startswith(venvs) or "node_modules/" in path or is_by_product(path))
    ]


def ignored(root: Path, folders: list[str]) -> list[str]:
    if not folders:
        return []
    return _listed(root, "--others", "--ignored", "--exclude-standard", "--", *(f":(literal){f}" for f in folders))


def untracked(root: Path, pattern: str) -> list[str]:
    """Ignored ones too."""
    return _listed(root, "--others", "--", pattern)


def _listed(root: Path, *options: str) -> list[str]:
    return git_list(WorkTree(str(root)), "ls-files", "-z", *options)
