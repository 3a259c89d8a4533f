"""In a linked worktree, Claude Code and Codex read some settings from the main checkout."""

import os

from prove_it.base.files import read_or_empty


def common_git_dir(root: str) -> str:
    """The git folder that all work trees of the repository share."""
    git_dir = os.path.join(root, _line(f"{root}/.git").removeprefix("gitdir: ") or ".git")
    return os.path.normpath(os.path.join(git_dir, _line(f"{git_dir}/commondir")))


def main_checkout(root: str) -> str:
    """`root` itself, unless it is a linked worktree of a repository that has a checkout."""
    parent, name = os.path.split(common_git_dir(root))
    return parent if name == ".git" else root


def _line(path: str) -> str:
    return os.fsdecode(read_or_empty(path)).strip()
