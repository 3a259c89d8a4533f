"""Getting a result for the tree as it is: from an earlier run that still stands, or from a run of our own."""

from __future__ import annotations

import time

from prove_it.base.lock import Lock
from prove_it.base.record import Record
from prove_it.base.worktree import SCRIPT, WorkTree
from prove_it.git.fingerprint import look
from prove_it.git.snapshot import Snapshot, changes
from prove_it.ratchet import PASS
from prove_it.run import proofs, runner, stability, surroundings
from prove_it.run.limits import MAX_TIMEOUT
from prove_it.run.neighbours import Company
from prove_it.run.runner import Execution
from prove_it.run.stability import Drift
from prove_it.run.terms import Terms
from prove_it.state.runs import Run, recent, remember, unchecked


class Result(Record):
    run: Run
    now: Snapshot  # the tree as the run left it
    runs: list[Run] = []  # the recent ones, this one among them
    unstable: list[str] = []  # paths that changed during a second run too
    ran: bool = False  # verify.sh was started for this result


def prove(tree: WorkTree, terms: Terms, now: Snapshot, pinned: dict[str, str] | None = None) -> Result:
    runs = recent(tree)
    asked_after = runs[-1].number if runs else 0
    if run := proofs.standing(tree, runs, terms, now.id, asked_after):
        return Result(run, now, runs)
    try:
        with Lock(f"{tree.state}/run.lock", terms.deadline - time.monotonic()) as lock:
            if lock.waited:
                now = look(tree, pinned).snapshot
            runs = recent(tree)
            another_ended = bool(runs) and runs[-1].number != asked_after
            if another_ended and (run := proofs.standing(tree, runs, terms, now.id, asked_after)):
                return Result(run, now, runs)
            return Prover(tree, terms, runs, now, pinned).result()
    except TimeoutError:
        why = f"timed out after {terms.timeout:g} s of waiting for another run in this repository"
        return Result(Run([unchecked(SCRIPT, "it to finish", why)], finished=time.time()), now, runs)


def changed_paths(tree: WorkTree, terms: Terms, now: Snapshot) -> list[str]:
    found, hidden = changes(tree, Snapshot(terms.base), now), set(now.hidden)
    return sorted(path for path, (_, new) in found.items() if path not in hidden or not new.startswith("stat"))


class Prover:
    """Runs verify.sh as often as it takes to have a result that can be believed. The caller holds the run lock."""

    def __init__(self, tree: WorkTree, terms: Terms, runs: list[Run], now: Snapshot, pinned: dict[str, str] | None):
        self.tree, self.terms, self.runs, self.now, self.pinned = tree, terms, runs, now, pinned
        self.last_moment = time.monotonic() + MAX_TIMEOUT  # when the host would end the hook
        self.had_its_time = terms.deadline - time.monotonic() > terms.timeout * 0.9 - 5
        self.own_reports = runs[-1].own_reports if runs else []
        self.discarded: list[Run] = []  # they prove no tree, but their checks' passes can be reused
        self.unstable: list[str] = []

    def result(self) -> Result:
        done = self._among_neighbours()
        fed = {SCRIPT, *(call.name for call in done.calls if call.fed)}
        if done.run.exit_code is not None and any(
            self.terms.deserves_retry(check) for check in done.run.checks if check.name in fed
        ):  # only the script as a whole can run these again
            self._keep(done)
            self.terms = self.terms.replace(may_be_flaky=None)
            done = self._among_neighbours()
        self._keep(done)
        return Result(done.run, self.now, self.runs, self.unstable, ran=True)

    def _keep(self, done: Execution) -> None:
        run = done.run
        if done.first_tries:
            tries = {check.name: check for check in done.first_tries}
            checks = [tries.get(check.name, check) for check in run.checks]
            self._remember(run.replace(checks=checks, exit_code=done.first_tries[0].exit_code))
        if run.verdict == PASS and run.stable:
            run.surroundings = surroundings.observe(self.tree, self.now, done.calls)
        self._remember(run)
        self.discarded = []

    def _remember(self, run: Run) -> None:
        remember(self.tree, self.runs, run)
        self.runs = [*self.runs, run]

    def _among_neighbours(self) -> Execution:
        """A run that was red beside another worktree's may have lost a port or a database to it, so it runs alone."""
        began = time.monotonic()
        done, shared = self._in_company(began, alone=False)
        if shared and done.run.verdict != PASS and not done.run.timed_out_at and self.now.script:
            self.discarded.append(done.run)
            return self._in_company(began, alone=True)[0]
        if shared or not self.had_its_time:
            done.run.timed_out_at = 0  # it may well finish next time
        return done

    def _in_company(self, since: float, alone: bool) -> tuple[Execution, bool]:
        """The time that neighbours have cost us since `since` does not count against the limit."""
        patience = min(self.terms.timeout * 10, self.last_moment - time.monotonic())
        with Company(self.tree, alone, patience) as company:
            if company.waited:
                self.now = look(self.tree, self.pinned).snapshot
            deadline = min(self.terms.deadline + time.monotonic() - since, self.last_moment)
            self.terms = self.terms.replace(deadline=deadline)
            return self._until_stable(), company.was_shared()

    def _until_stable(self) -> Execution:
        done, first = self._once()
        self.unstable = first.unproven(self.own_reports, done.run.verdict == PASS)
        if self.unstable and done.run.exit_code is not None and self.now.script:
            self.discarded.append(done.run)
            done, second = self._once()
            self.own_reports = stability.learned(self.own_reports, first, second)
            self.unstable = second.unproven(self.own_reports, done.run.verdict == PASS)
        done.run.stable, done.run.own_reports = not self.unstable, self.own_reports
        return done

    def _once(self) -> tuple[Execution, Drift]:
        tree, terms, before = self.tree, self.terms, self.now
        done = runner.execute(tree, terms, changed_paths(tree, terms, before), [*self.runs, *self.discarded])
        self.now = look(tree, self.pinned).snapshot
        run = done.run.replace(tree=before.id, after=self.now.id, script=before.script, base=terms.base)
        run = run.replace(by_hook=terms.by_hook, full=terms.full, environment=surroundings.environment_digest())
        return done.replace(run=run), Drift(tree, before, self.now)
