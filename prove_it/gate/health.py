"""What `doctor` wants to know."""

from __future__ import annotations

from prove_it.base.worktree import WorkTree
from prove_it.state import runs as stored
from prove_it.state import trees


def last_fired(root: str) -> dict[str, float]:
    return trees.read(WorkTree(root)).fired


def last_timings(root: str) -> tuple[float, list[tuple[str, float]]] | None:
    """The last run's seconds, and its checks, slowest first. A reused check has the time of its real run."""
    for run in stored.recent(WorkTree(root))[-1:]:
        return run.seconds, sorted(((check.name, check.seconds) for check in run.checks), key=lambda pair: -pair[1])
    return None
