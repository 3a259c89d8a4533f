"""The branch that collects the passes. It moves by its ref alone, so no checkout is touched."""

from __future__ import annotations

import os
import threading
import time
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.files import remove
from prove_it.base.worktree import WorkTree
from prove_it.git.command import GitError, git, git_list
from prove_it.quests.commits import commit_of

STALE_SECONDS = 2


class Branch:
    def __init__(self, checkout: WorkTree, name: str, workers: str) -> None:
        """Made at the checkout's HEAD if it is new. `workers` is the folder of our own worktrees."""
        self.checkout, self.name, self.ref, self.workers = checkout, name, f"refs/heads/{name}", workers
        self.lock = threading.RLock()  # held to move it, and to add a worktree
        self._require_usable()
        self._clear_stale_lock()
        if not self._commit_of(self.ref):
            git(checkout, "update-ref", "-m", "quest run", self.ref, "HEAD", "")
        self.tip = self._commit_of(self.ref)

    def _commit_of(self, name: str) -> str:
        return commit_of(Path(self.checkout.root), name)

    def _require_usable(self) -> None:
        try:
            git(self.checkout, "check-ref-format", "--branch", self.name)
            git(self.checkout, "check-ref-format", self.ref)
        except GitError as error:
            raise Refusal(f"{self.name!r} cannot name a branch. Give another --branch") from error
        try:
            git(self.checkout, "var", "GIT_AUTHOR_IDENT")
            git(self.checkout, "var", "GIT_COMMITTER_IDENT")
        except GitError as error:
            raise Refusal("git does not know whose commits these will be. Set its user.name and user.email") from error
        self._require_not_checked_out()

    def _require_not_checked_out(self) -> None:
        where = git(self.checkout, "for-each-ref", "--format=%(worktreepath)", self.ref).strip()
        if where and not where.startswith(self.workers):
            raise Refusal(
                f"the branch {self.name} is checked out in {where}, and a run never touches a checkout. "
                "Switch to another branch there, or give another --branch"
            )

    def _clear_stale_lock(self) -> None:
        """Git holds it for an instant, unless it was killed along with an earlier run."""
        path, give_up = f"{self.checkout.common_dir()}/{self.ref}.lock", time.monotonic() + STALE_SECONDS
        while os.path.exists(path) and time.monotonic() < give_up:
            time.sleep(0.05)
        remove(path)

    def advance(self, commit: str) -> None:
        """To a child of the tip."""
        self._require_not_checked_out()
        try:
            git(self.checkout, "update-ref", "-m", "quest run", self.ref, commit, self.tip)
        except GitError as error:
            if self._commit_of(self.ref) != commit:  # the git of a run that was just killed may have got there first
                raise Refusal(f"the branch {self.name} was moved during the run ({error}). Run it again") from error
        self.tip = commit

    def take_back(self) -> None:
        """Drop what an agent has committed here itself. No gate has judged it."""
        with self.lock:
            git(self.checkout, "update-ref", "-m", "quest run", self.ref, self.tip)

    def require_unmoved(self) -> None:
        if self._commit_of(self.ref) != self.tip:
            raise Refusal(f"the branch {self.name} was moved during the run. Run it again")

    def history(self) -> list[str]:
        """Oldest first."""
        return git(self.checkout, "rev-list", "--first-parent", "--reverse", self.tip).split()

    def has(self, commit: str) -> bool:
        try:
            git(self.checkout, "merge-base", "--is-ancestor", commit, self.tip)
        except GitError:
            return False
        return True

    def follows_tip(self, commit: str) -> bool:
        return self._commit_of(f"{commit}^") == self.tip

    def is_committed(self, path: Path) -> bool:
        return bool(
            git(self.checkout, "ls-tree", "HEAD", "--", f":(literal){os.path.relpath(path, self.checkout.root)}")
        )

    def unseen(self) -> list[str]:
        """The checkout's uncommitted files. An untracked folder counts as one."""
        entries = git_list(self.checkout, "status", "-z", "--porcelain", "--no-renames", GIT_OPTIONAL_LOCKS="0")
        return [entry[3:] for entry in entries]
