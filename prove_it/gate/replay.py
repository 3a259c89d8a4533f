"""Running an earlier verify.sh on today's tree, from a copy that never outlives the run."""

from __future__ import annotations

import os

from prove_it.base.files import read_or_empty, remove, write_atomic
from prove_it.base.worktree import REPLAY_PREFIX, WorkTree
from prove_it.git import ignores
from prove_it.git.command import config_variables
from prove_it.git.snapshot import Snapshot
from prove_it.run import prove, runner
from prove_it.run.runner import Terms
from prove_it.state.runs import Run


def replay(tree: WorkTree, terms: Terms, now: Snapshot, script: bytes) -> Run:
    try:
        with prove.run_lock(tree, terms):
            return _run_copy(tree, terms.replace(variables=_hiding_the_copy(tree)), now, script)
    except TimeoutError:
        return prove.waited_in_vain(terms)


def _run_copy(tree: WorkTree, terms: Terms, now: Snapshot, script: bytes) -> Run:
    """Scripts find their files from $0, so the copy lies beside the original, behind a link if that is."""
    name, target = f"{REPLAY_PREFIX}{os.urandom(4).hex()}.sh", os.path.dirname(os.path.realpath(tree.script))
    folder = target if target.startswith(f"{tree.root}/") else tree.root
    try:
        write_atomic(f"{folder}/{name}", script, 0o700, sync=False)
        if folder != tree.root:
            os.symlink(f"{folder}/{name}", f"{tree.root}/{name}")
        return runner.execute(tree, terms, prove.changed_paths(tree, terms, now), [], name)
    finally:
        for place in {folder, tree.root}:
            for entry in os.listdir(place):
                if entry.startswith(REPLAY_PREFIX):  # also one that a power cut has left
                    remove(f"{place}/{entry}")


def _hiding_the_copy(tree: WorkTree) -> dict[str, str]:
    """A script may insist on a clean `git status`."""
    path = f"{tree.state}/replay-excludes"
    write_atomic(path, read_or_empty(ignores.personal_file(tree)) + f"\n{REPLAY_PREFIX}*\n".encode(), sync=False)
    return config_variables({"core.excludesFile": path})
