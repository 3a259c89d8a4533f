"""In a linked worktree, Claude Code and Codex read some settings from the main checkout."""

import os

from prove_it.base.worktree import WorkTree


def main_checkout(root: str) -> str:
    """`root` itself, unless it is a linked worktree of a repository that has a checkout."""
    tree = WorkTree(root)
    parent, name = os.path.split(tree.common_dir())
    return parent if tree.is_linked() and name == ".git" else root
