"""Taking snapshots as a session does."""

from prove_it.base.worktree import WorkTree
from prove_it.git.diff import SnapshotDiff
from prove_it.git.fingerprint import look
from prove_it.git.snapshot import changes

SUBMODULE = (
    "git init -q ../lib && echo 1 > ../lib/f && git -C ../lib add f && git -C ../lib commit -qm lib"
    ' && git -c protocol.file.allow=always submodule add -q "$PWD/../lib" lib && git commit -qm sub'
)


class Watch:
    def __init__(self, repo):
        self.repo, self.tree = repo, WorkTree(str(repo.root))
        first = look(self.tree)
        self.last, self.rules = first.snapshot, first.rules

    def after(self, command):
        """The paths that the command is seen to change."""
        self.repo.sh(command)
        before, self.last = self.last, look(self.tree, self.rules).snapshot
        paths = sorted(changes(self.tree, before, self.last))
        assert (before.id != self.last.id) == bool(paths or before.script != self.last.script)
        return paths

    def diff(self, command, only=None):
        before = self.last
        self.after(command)
        return SnapshotDiff(self.tree, before, self.last, only)
