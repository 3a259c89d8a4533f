"""One work tree at one stop. An idle stop ends in this file; each rarer step has a module of its own."""

from __future__ import annotations

import time

from prove_it.base.worktree import WorkTree
from prove_it.gate import baseline
from prove_it.gate.decision import TreeSituation, needs_run
from prove_it.gate.observe.contract import Observation, Stop
from prove_it.git import pushes
from prove_it.git.fingerprint import Look, look
from prove_it.ratchet import FAIL, PASS
from prove_it.state import trees
from prove_it.state.watches import Watch

AT_WORK = 6 * 3600  # seconds for which a session that has not ended counts as being at work


def observe(tree: WorkTree, watch: Watch | None, stop: Stop, found: Look | None) -> Observation:
    seen = _begin(tree, watch, stop, found or look(tree, watch.ignore_rules if watch else None))
    if (
        stop.written
        or stop.vanished
        or seen.watch.history.unchecked
        or seen.watch.history.push_mark != pushes.mark(tree)
    ):
        from prove_it.gate.observe import delivery

        seen = delivery.before_run(seen, stop)
    seen = seen.replace(situation=_before_run(seen))
    if seen.situation.changed:
        from prove_it.gate.observe import checking

        seen = checking.check(seen, stop) if needs_run(seen.situation, stop.hold) else checking.without_run(seen, stop)
    if seen.watch.history.unchecked or seen.watch.history.pushed:
        from prove_it.gate.observe import delivery

        seen = delivery.after_run(seen)
    if seen.situation.changed and (seen.situation.result != PASS or seen.situation.evasion):
        seen = seen.knowing(bystander=_edited_nothing(seen, stop))
    return seen


def _begin(tree: WorkTree, watch: Watch | None, stop: Stop, found: Look) -> Observation:
    seen = Observation(tree, watch or Watch(), trees.read(tree), found.snapshot, found.branch, stop.session.began)
    seen = seen.replace(surroundings=baseline.surroundings(tree)).noting(seen.watch.pending)
    if not watch:
        from prove_it.gate.observe import late

        seen = late.first_sight(seen, found.rules, stop)
    if seen.watch.history.logs != tree.log_signature() or seen.watch.history.head != seen.now.base:
        from prove_it.gate.observe import history

        seen = history.catch_up(seen)
    return seen.replace(unseen_change=_surroundings_changed(seen))


def _surroundings_changed(seen: Observation) -> bool:
    """Dependencies were installed or removed; or the agent saw red, and took back an edit whose effects may remain."""
    if not seen.watch.surroundings:
        return False
    (runs_then, installed_then), (runs_now, installed_now) = seen.watch.surroundings, seen.surroundings
    if installed_now != installed_then:
        return True
    if runs_now == runs_then or seen.now.id != seen.watch.baseline.tree:
        return False
    from prove_it.state import runs

    since = [run for run in runs.recent(seen.tree) if run.finished >= seen.watch.since]
    red_elsewhere = [run for run in since if run.verdict == FAIL and seen.now.id not in (run.tree, run.after)]
    return any(not run.by_hook for run in red_elsewhere) and since[-1].verdict == FAIL


def _before_run(seen: Observation) -> TreeSituation:
    watch, now, debt = seen.watch, seen.now, seen.record.debt
    as_reported = now.id == watch.reported == watch.turn_start and not watch.blocked_for and not seen.unseen_change
    return TreeSituation(
        armed=bool(now.script),
        was_armed=bool(watch.baseline.script) and seen.record.disarmed != now.id,
        changed=now.id != watch.baseline.tree or seen.unseen_change,
        reported=as_reported and bool(debt),
        in_debt=bool(debt and debt.baseline.tree != now.id),
        put_aside=seen.situation.put_aside,
        blocked_for=watch.blocked_for,
        sent_back=watch.sent_back,
    )


def _edited_nothing(seen: Observation, stop: Stop) -> bool:
    """The tree says so; or the transcript does, where the tree's changes may be someone else's."""
    watch = seen.watch
    checked = seen.result.run.tree if seen.result else seen.now.id
    if watch.turn_start in (checked, seen.now.id) and not watch.blocked_for and not seen.unseen_change:
        return True
    others = [presence for key, presence in seen.record.sessions.items() if key != stop.session.key]
    company = any(each.seen > (stop.turn_began if each.ended else time.time() - AT_WORK) for each in others)
    return (company or seen.tree.root != stop.home) and stop.only_read()
