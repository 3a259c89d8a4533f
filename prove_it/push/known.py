"""An agent may push before its turn ends, and so before a stop has seen what it added to verify.known."""

from prove_it.base.worktree import WorkTree
from prove_it.gate import known
from prove_it.state import trees


def distrust_new_known_lines(tree: WorkTree) -> None:
    for turn in trees.read(tree).open.values():
        listing = known.read(tree, "", known.AgentsWork(turn.baseline.protected))
        known.remember(tree, "", listing, None)
