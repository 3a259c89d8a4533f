"""Failures that have both failed and passed on one tree."""

from __future__ import annotations

from prove_it.base.worktree import WorkTree
from prove_it.gate.known import failing, is_whole, line_of
from prove_it.ratchet import FAIL
from prove_it.state.runs import Check, Run


def lines(tree: WorkTree, runs: list[Run]) -> list[str]:
    """As in verify.known. A check whose failures have no names stands for itself."""
    alike: dict[tuple[str, ...], list[Check]] = {}
    for run in runs:
        for check in run.checks:
            if check.verdict == FAIL or not check.reused:
                alike.setdefault((run.tree, run.environment, run.base, check.name), []).append(check)
    found: dict[str, None] = {}
    for checks in alike.values():
        results = list({(check.verdict, check.failures_file, check.partial): check for check in checks}.values())
        if len(results) > 1:
            names = [of_check(tree, check) for check in results]
            passes = [set(each) for each, check in zip(names, results, strict=True) if is_whole(check)]
            found |= {line: None for each in names for line in each if any(line not in other for other in passes)}
    return list(found)


def of_check(tree: WorkTree, check: Check) -> list[str]:
    named = list(failing(tree, check))
    if check.verdict == FAIL and not named:
        return [line_of(check.name, "")]
    return named


def shown(line: str) -> str:
    check, _, failure = line.partition("\t")
    return failure or check
