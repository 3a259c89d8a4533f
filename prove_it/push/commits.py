"""Which commits of a push to check, and what to compare each with."""

import re
from dataclasses import dataclass

from prove_it.base.errors import Refusal
from prove_it.base.text import one_line
from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.git.command import GitError, empty_tree, git

LINE = re.compile(r".+ ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})")


@dataclass(frozen=True)
class Pushed:
    ref: str  # on the remote
    commit: str
    base: str


def pushed(tree: WorkTree, remote: str, lines: str) -> list[Pushed]:
    """`lines` is what git hands the hook. The tip of each ref counts, once."""
    found: dict[str, Pushed] = {}
    for line in filter(str.strip, lines.split("\n")):
        if not (fields := LINE.fullmatch(line.strip())):
            raise Refusal(f"git's pre-push hook gets two refs and two ids a line, not: {one_line(line)}")
        if each := pushed_ref(tree, remote, fields[2], fields[1], fields[3]):
            found.setdefault(each.commit, each)
    return list(found.values())


def pushed_ref(tree: WorkTree, remote: str, ref: str, new: str, old: str) -> Pushed | None:
    """None for a deletion, and for a tag that brings no new commit."""
    commit = _ask(tree, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{new}^{{commit}}")
    if not commit:
        return None
    known = f"--remotes={remote}" if remote in _ask(tree, "remote").split("\n") else "--remotes"
    walked = _ask(tree, "rev-list", "--boundary", "--topo-order", commit, "--not", known).split()
    if not walked and not ref.startswith("refs/heads/"):
        return None
    boundary = [name.removeprefix("-") for name in walked if name.startswith("-")]
    base = _ask(tree, "merge-base", "--end-of-options", commit, old)
    if base and walked:  # what was merged in from the remote's other branches is not this push's work
        base = next((each for each in boundary if _ask(tree, "merge-base", base, each) == base), base)
    return Pushed(ref, commit, base or _base_of_new_ref(tree, commit, boundary, is_new=bool(walked)))


def has_gate(tree: WorkTree, commit: str) -> bool:
    return _ask(tree, "ls-tree", commit, "--", SCRIPT).startswith(("100755", "120000"))


def _base_of_new_ref(tree: WorkTree, commit: str, boundary: list[str], is_new: bool) -> str:
    """At the first push of all, the history from before the gate is nobody's fault."""
    if boundary:
        return boundary[0]
    if not is_new:
        return commit
    arming = _ask(tree, "log", "-1", "--format=%H", "--diff-filter=A", commit, "--", SCRIPT)
    return _ask(tree, "rev-parse", "--verify", "--quiet", f"{arming or commit}^") or empty_tree(tree)


def _ask(tree: WorkTree, *arguments: str) -> str:
    """Empty if git has no answer, as for an id of zeros or a commit that was never fetched."""
    try:
        return git(tree, *arguments).strip()
    except GitError:
        return ""
