"""A repository's work trees, read from its git folder. Starts no process, so an idle stop can ask."""

from __future__ import annotations

import os

from prove_it.base.files import read_or_empty
from prove_it.base.worktree import WorkTree, find_root


def linked(tree: WorkTree) -> list[str]:
    """The roots of all work trees of this repository that are still there, its own included, sorted."""
    common = tree.common_dir()
    # A submodule's git folder lies elsewhere, and names its work tree in its config.
    roots = [f"{common}/..", *(os.path.join(common, path) for path in _values(f"{common}/config", "worktree"))]
    if os.path.basename(common) != ".git":
        del roots[0]
    if os.path.isdir(f"{common}/worktrees"):
        for name in os.listdir(f"{common}/worktrees"):
            own = f"{common}/worktrees/{name}"
            if pointer := os.fsdecode(read_or_empty(f"{own}/gitdir")).rstrip("\r\n"):
                roots.append(os.path.dirname(os.path.join(own, pointer)))
    return sorted({tree.root, *(os.path.realpath(root) for root in roots if os.path.lexists(f"{root}/.git"))})


def created(tree: WorkTree) -> float:
    """When `git worktree add` made this work tree, as a Unix time; 0 for a main work tree."""
    try:
        return os.path.getmtime(f"{tree.git_dir()}/commondir")  # git writes it once
    except OSError:
        return 0.0


def parent_of_submodule(tree: WorkTree) -> str | None:
    """The root of the work tree that has this one as a submodule."""
    parent = find_root(os.path.dirname(tree.root))
    if parent and os.path.relpath(tree.root, parent) in map(os.path.normpath, _values(f"{parent}/.gitmodules", "path")):
        return parent
    return None


def _values(config_file: str, key: str) -> list[str]:
    """Every value of a key, in a file that git wrote."""
    pairs = (line.partition("=") for line in os.fsdecode(read_or_empty(config_file)).split("\n"))
    return [value.strip().strip('"') for name, _, value in pairs if name.strip().lower() == key]
