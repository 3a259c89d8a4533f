"""Questions about the commits of a folder that may be in no repository."""

from __future__ import annotations

from pathlib import Path

from prove_it.base import worktree
from prove_it.base.worktree import WorkTree
from prove_it.git.command import GitError, git


def commit_of(folder: Path, name: str = "HEAD") -> str:
    """Empty without git, and before the first commit."""
    top = worktree.find_root(str(folder))
    try:
        return git(WorkTree(top), "rev-parse", "--verify", f"{name}^{{commit}}").strip() if top else ""
    except GitError:
        return ""


def common_ancestor(folder: Path, commit: str) -> str:
    """Another branch lacks what came after it forked, and that is no edit of the agent's."""
    if not commit or not (top := worktree.find_root(str(folder))):
        return ""
    try:
        return git(WorkTree(top), "merge-base", commit, "HEAD").strip()
    except GitError:  # the history was replaced
        return commit_of(folder)
