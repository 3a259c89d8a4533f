"""Getting a result for the tree as it is: from a proof, from a neighbour's run, or from a run of our own."""

from __future__ import annotations

import time

from prove_it.base.lock import Lock
from prove_it.base.record import Record
from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.git.fingerprint import look
from prove_it.git.snapshot import Changes, Snapshot, changes
from prove_it.ratchet import REVIEW
from prove_it.run import proofs, runner
from prove_it.run.runner import Terms
from prove_it.state import runs as stored
from prove_it.state.runs import Check, Run, unchecked


class Result(Record):
    run: Run
    now: Snapshot  # the tree as the run left it
    runs: list[Run] = []  # the recent ones, this one among them
    unstable: list[str] = []  # paths that changed during a second run too
    ran: bool = False  # verify.sh was started for this result


def prove(tree: WorkTree, terms: Terms, now: Snapshot, pinned: dict[str, str] | None = None) -> Result:
    asked = time.time()
    runs = stored.recent(tree)
    if terms.by_hook and (proof := proofs.proof(runs, now.id, terms.base)):
        return Result(proof, now, runs)
    try:
        with run_lock(tree, terms) as lock:
            if lock.waited:
                now = look(tree, pinned).snapshot
            runs = stored.recent(tree)
            shared = [run for run in runs if run.finished > asked and proofs.stands_for(run, now.id, terms.base)]
            if terms.by_hook and shared and shared[-1].verdict != REVIEW:
                return Result(shared[-1], now, runs)
            result = _run_until_stable(tree, terms, runs, now, pinned)
            stored.remember(tree, runs, result.run)
            return result.replace(runs=[*runs, result.run], ran=True)
    except TimeoutError:
        return Result(waited_in_vain(terms), now, runs)


def run_lock(tree: WorkTree, terms: Terms) -> Lock:
    return Lock(f"{tree.state}/run.lock", terms.deadline - time.monotonic())


def waited_in_vain(terms: Terms) -> Run:
    why = f"timed out after {terms.timeout:g} s of waiting for another run in this work tree"
    return Run([unchecked(SCRIPT, "it to finish", why)], finished=time.time())


def _run_until_stable(
    tree: WorkTree, terms: Terms, runs: list[Run], now: Snapshot, pinned: dict[str, str] | None
) -> Result:
    for _ in range(2):
        before, run = now, _run_once(tree, terms, runs, now)
        now = look(tree, pinned).snapshot
        moved = _moved(tree, run, changes(tree, before, now), {*before.hidden, *now.hidden})
        if now.script != before.script:
            moved = sorted({*moved, SCRIPT})
        if not moved or run.exit_code is None or not now.script:
            break
    run = run.replace(tree=before.id, after=now.id, script=before.script, base=terms.base, stable=not moved)
    return Result(run.replace(by_hook=terms.by_hook, environment=proofs.environment_digest()), now, unstable=moved)


def _moved(tree: WorkTree, run: Run, during: Changes, hidden: set[str]) -> list[str]:
    """New files and ignored ones are a run's by-products, unless a reused check would have read them."""
    reused = [check for check in run.checks if check.reused]
    if reused and during:
        from prove_it.run import inputs

        if inputs.untouched(tree, reused, during) != reused:
            return sorted(during)
    return sorted(path for path, (old, _) in during.items() if old and path not in hidden)


def _run_once(tree: WorkTree, terms: Terms, runs: list[Run], now: Snapshot) -> Run:
    earlier: dict[str, Check] = {}
    if not terms.fresh and any(check.inputs for run in runs for check in run.checks):
        from prove_it.run import inputs

        earlier = inputs.reusable(tree, runs, now)
    run = runner.execute(tree, terms, changed_paths(tree, terms, now), list(earlier))
    if any(check.inputs for check in run.checks):
        from prove_it.run import inputs

        run.checks = [
            earlier[check.call].replace(reused=True) if check.reused else inputs.validated(tree, check)
            for check in run.checks
        ]
    return run


def changed_paths(tree: WorkTree, terms: Terms, now: Snapshot) -> list[str]:
    found = changes(tree, Snapshot(terms.base), now)
    hidden = set(now.hidden)
    return sorted(path for path, (_, new) in found.items() if path not in hidden or not new.startswith("stat"))
