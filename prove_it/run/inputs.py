"""`check --inputs`: a pass stands for as long as the declared files, the command and verify.sh are the same."""

from __future__ import annotations

import os

from prove_it.base.files import remove
from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.git import index
from prove_it.git.command import GitError, git, git_list
from prove_it.git.snapshot import Changes, Snapshot, changes, recall
from prove_it.output.contract import Reading
from prove_it.ratchet import FAIL, PASS, Fact
from prove_it.run import proofs
from prove_it.state.runs import Check, Run


def reusable(tree: WorkTree, runs: list[Run], now: Snapshot) -> dict[str, Check]:
    """By call. Only a check's latest result counts, so a red one revokes the passes before it."""
    latest = {check.name: (run, check) for run in runs for check in run.checks}
    by_tree: dict[str, list[Check]] = {}
    for run, check in latest.values():
        same_terms = run.stable and run.script == now.script and proofs.trusted(run)
        if check.inputs and check.verdict == PASS and same_terms:
            by_tree.setdefault(run.tree, []).append(check)
    found = {}
    for snapshot_id, checks in by_tree.items():
        if then := recall(tree, snapshot_id):
            found.update({check.call: check for check in untouched(tree, checks, changes(tree, then, now))})
    return found


def untouched(tree: WorkTree, checks: list[Check], changed: Changes) -> list[Check]:
    """Git matches pathspecs only against an index, so the changed paths are put into a scratch one."""
    if not checks or not changed:
        return checks
    if any(side.startswith(("repo", "160000")) for sides in changed.values() for side in sides):
        return []  # a pathspec may reach into the submodule
    scratch = f"{tree.state}/inputs"
    any_id = "1" * len(git(tree, "hash-object", "--stdin").strip())
    listing = "".join(f"100644 {any_id}\t{path}\0" for path in changed)
    try:
        remove(f"{scratch}.lock")
        remove(scratch)
        git(tree, "update-index", "-z", "--index-info", stdin=listing, GIT_INDEX_FILE=scratch)
        if len(git_list(tree, "ls-files", "-z", GIT_INDEX_FILE=scratch)) < len(changed):
            return []  # a file became a folder, or the reverse, and one index cannot hold both
        return [check for check in checks if not _matches(tree, check.folder, check.inputs, scratch)]
    except GitError:  # a check's folder is gone
        return []


def validated(tree: WorkTree, check: Check) -> Check:
    """A mistyped pathspec would keep a pass alive for ever."""
    for spec in check.inputs:
        if not spec.startswith((":!", ":^", ":(exclude")) and not _matches_on_disk(tree, check.folder, spec):
            fact = Fact(f"{SCRIPT}: check {check.name}", f"--inputs={spec} to match a file", "it matches nothing")
            reading = Reading([fact, *check.reading.facts], check.reading.total + 1, check.reading.lines)
            return check.replace(verdict=FAIL, exit_code=check.exit_code or 2, reading=reading)
    return check


def _matches_on_disk(tree: WorkTree, folder: str, spec: str) -> bool:
    try:
        paths = _matches(tree, folder, [spec], index.path_of(tree), "--others", "--exclude-standard")
    except GitError:  # not a pathspec, or outside the work tree
        return False
    return any(os.path.lexists(f"{folder}/{path}") for path in paths)


def _matches(tree: WorkTree, folder: str, specs: list[str], index_file: str, *options: str) -> list[str]:
    return git_list(tree, "-C", folder, "ls-files", "-z", "--cached", *options, "--", *specs, GIT_INDEX_FILE=index_file)
