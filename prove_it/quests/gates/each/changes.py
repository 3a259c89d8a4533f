"""The files on disk against a commit, as the rules read them. It writes nothing, so it works in a sandbox."""

from __future__ import annotations

import os
from pathlib import Path

from prove_it.base import worktree
from prove_it.base.worktree import WorkTree
from prove_it.git.command import GitError, call, git_list

TEXT_LIMIT = 2_000_000


class DiskDiff:
    """With no commit, nothing is known to have changed, and every file is new."""

    def __init__(self, folder: Path, commit: str, staged: bool = False) -> None:
        self.root = Path(worktree.find_root(str(folder)) or folder)
        self.tree, self.commit = WorkTree(str(self.root)), commit
        self.changed = self._changed(staged) if commit else []
        self.paths: list[str] = []
        self.earlier: list[str] = []
        self._old: dict[str, str | None] = {}

    def _changed(self, staged: bool) -> list[str]:
        options = ("-z", "--name-only", "--no-renames", "--no-ext-diff", "--ignore-submodules")
        if staged:
            return git_list(self.tree, "diff-index", "--cached", *options, self.commit, "--")
        tracked = git_list(self.tree, "diff", *options, self.commit, "--", GIT_OPTIONAL_LOCKS="0")
        return sorted({*tracked, *git_list(self.tree, "ls-files", "-z", "--others", "--exclude-standard")})

    def narrow(self, paths: list[str]) -> None:
        self.paths, self.earlier = sorted(paths), sorted(set(self.changed) - set(paths))

    def old(self, path: str) -> str | None:
        if path not in self._old:
            self._old[path] = self._committed(path)
        return self._old[path]

    def _committed(self, path: str) -> str | None:
        try:
            blob = call(self.tree, "cat-file", "blob", f"{self.commit}:{path}") if self.commit else None
        except GitError:
            return None
        return None if blob is None or len(blob) > TEXT_LIMIT else blob.decode(errors="replace")

    def new(self, path: str) -> str | None:
        if not os.path.isfile(self.root / path) or self.too_large(path):
            return None
        return (self.root / path).read_bytes().decode(errors="replace")

    def too_large(self, path: str) -> bool:
        return os.path.isfile(self.root / path) and os.path.getsize(self.root / path) > TEXT_LIMIT

    def mentions(self, word: str) -> list[str]:
        try:
            return git_list(self.tree, "grep", "-z", "-l", "-I", "-F", "-w", "--untracked", "--no-color", "-e", word)
        except GitError:  # no match, or no repository
            return []

    def files(self) -> list[str]:
        if not self.commit:
            return self.paths
        listed = git_list(self.tree, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return [path for path in listed if os.path.lexists(self.root / path)]
