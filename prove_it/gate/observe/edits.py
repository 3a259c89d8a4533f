"""What the agent itself has changed."""

from __future__ import annotations

from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.gate.known import FILE as KNOWN_FILE
from prove_it.git.diff import SnapshotDiff
from prove_it.git.snapshot import Snapshot, changes, exists, recall
from prove_it.output.contract import FailedTest
from prove_it.rules import paths
from prove_it.state.watches import Watch

SEARCHED = 200  # changed files in which a test of unknown place is looked for


class Edits:
    """`diff` is against the protected tree or, if that is lost, its commit; None if that is gone too.

    Its `paths` are those that the rules have not judged yet.
    """

    def __init__(self, tree: WorkTree, watch: Watch, now: Snapshot) -> None:
        self.protected = recall(tree, watch.baseline.protected)
        self.start_lost = not self.protected
        if self.start_lost and exists(tree, watch.baseline.base):
            self.protected = Snapshot(watch.baseline.base)
        start = recall(tree, watch.turn_start)
        this_turn = set(changes(tree, start, now)) if start else set()
        self.diff = None
        if self.protected:
            self.diff = SnapshotDiff(tree, self.protected, now, only=_not_yet_judged(tree, watch, now, this_turn))
        self.paths = self.diff.paths if self.diff else []
        self._wrote: dict[tuple[str, str], bool] = {}
        self._all = [*self.paths, *self.diff.earlier] if self.diff else []
        # Putting a file back as it was at session start is an edit too, though it leaves no difference.
        own = {*self.paths, *([] if watch.history.pulled else this_turn)}
        # In doubt a file is source: a setting or a script can break a test as well.
        self.source = not self.diff or any(not paths.is_test(path) and not paths.is_doc(path) for path in own)
        self.product = any(map(paths.is_source, own - {SCRIPT, KNOWN_FILE}))

    def wrote(self, test: FailedTest) -> bool:
        """Whether this session wrote the test: its name is new, or the agent has changed nothing but tests."""
        key = test.path, test.name
        if key not in self._wrote:
            self._wrote[key] = self._is_new(test)
        return self._wrote[key]

    def _is_new(self, test: FailedTest) -> bool:
        if not self.diff:
            return False
        files = [path for path in self._all if _same_file(path, test.path)]
        if not test.path:
            files = [path for path in self._all if paths.is_test(path) or path.endswith(".rs")][:SEARCHED]
        holding = [path for path in files if _mentions(self.diff.new(path), test.name)]
        if holding and not self.source and not set(holding).isdisjoint(self.paths):
            return True
        moved = [path for path in self._all if paths.is_test(path) and self.diff.new(path) is None][:SEARCHED]
        return bool(holding) and not any(_mentions(self.diff.old(path), test.name) for path in [*files, *moved])


def _not_yet_judged(tree: WorkTree, watch: Watch, now: Snapshot, this_turn: set[str]) -> set[str] | None:
    judged = recall(tree, watch.baseline.judged)
    if not judged:
        return None
    found = this_turn.union(changes(tree, judged, now))
    return found | {SCRIPT} if judged.script != now.script else found


def _same_file(path: str, printed: str) -> bool:
    """A tool prints a path from its own folder, or an absolute one."""
    printed = printed.removeprefix("./")
    return f"/{path}".endswith(f"/{printed}") or printed.endswith(f"/{path}")


def _mentions(text: str | None, name: str) -> bool:
    import re

    return text is not None and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) or not name)
