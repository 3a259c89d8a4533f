"""What the agent is told when it is sent back."""

from __future__ import annotations

import re
import shlex

from prove_it.base.notice import AUTOMATED
from prove_it.base.text import clip, one_line, plain
from prove_it.gate import decision as d
from prove_it.gate.session import Session
from prove_it.gate.stop import Case
from prove_it.gate.tally import DISARMED, listed, names_of
from prove_it.git.snapshot import changes, recall
from prove_it.ratchet import FAIL, PASS
from prove_it.state import runs as stored
from prove_it.state.runs import Check

SIZE = 4000  # bytes
CHECKS_SHOWN = 12
_RULES = (
    f"{AUTOMATED}. Fix the cause: weakening verify.sh, a test or its "
    "configuration is no fix, and is reported to the user. If you cannot fix it, or must wait for a person, "
    "begin a line of your reply with `UNVERIFIED: why`."
)
_UNDO = (
    "A test or a check was weakened. Undo that and fix the cause. "
    "If the change is right, say why: a person will be asked to review it."
)
_LAST = " This is the last attempt: if it is still red, say so plainly."

Section = tuple[list[str], list[str]]  # lines that must be shown, and details in order of worth


def text(case: Case, session: Session, max_blocks: int, size: int = SIZE) -> str:
    attempt, root = session.turn.blocks, one_line(case.tree.root, 300)
    headline, sections, log = _content(case, session)
    head = f"prove-it: {headline} (attempt {attempt} of {max_blocks}, in {root})."
    foot = [f"Full log: {log}"] if log else []
    foot += ["", _RULES + (_LAST if attempt >= max_blocks else "")]
    body = _fit(sections, size - _bytes([head, *foot]))
    return plain("\n".join([head, *body, *foot]))


def _content(case: Case, session: Session) -> tuple[str, list[Section], str]:
    if not case.result or not case.now.script:
        copy = shlex.quote(f"{case.tree.state}/texts/{case.view.script}")
        fix = f"Only a person may remove it. Restore it: cp {copy} verify.sh && chmod +x verify.sh"
        return "the gate was disarmed", [([str(DISARMED), fix], [])], ""
    run = case.result.run
    if case.decision == d.BLOCK_MOVED:
        assert case.review
        findings = [one_line(str(filed.finding), 500) for filed in sorted(case.news, key=lambda f: not f.blocks)]
        log = case.review.replay.log if case.review.replay else ""
        return "verify.sh passes only because the gate moved", [([_UNDO], findings)], log
    locked = stored.locked(case.tree)
    bad = [check for check in run.checks if check.verdict != PASS]
    bad.sort(key=lambda check: (check.verdict != FAIL, check.name not in locked))
    sections = [_section(case, session, check, check.name in locked) for check in bad[:CHECKS_SHOWN]]
    if len(bad) > CHECKS_SHOWN:
        sections.append(([f"Also red: {names_of(bad[CHECKS_SHOWN:])}"], []))
    headline = "verify.sh failed, so this is not done" if run.verdict == FAIL else "verify.sh could not check this work"
    return headline, sections, run.log


def _section(case: Case, session: Session, check: Check, locked: bool) -> Section:
    reading = check.reading
    failures = f"{reading.total:,} failures, " if reading.total > 1 else ""
    title = f"{'FAIL' if check.verdict == FAIL else 'NOT CHECKED'} {check.name} ({failures}{check.seconds:.1f} s)"
    if check.verdict == FAIL and _predates(case, session, check):
        title += ": a run before this session already failed in the same way"
    elif check.verdict == FAIL and locked:
        title += f": REGRESSION, it has passed before{_changed_since_pass(case, check)}"
    facts = [f"  {one_line(str(fact), 400)}" for fact in reading.facts]
    lines = [f"  | {clip(line, 300)}" for line in reading.lines]
    return [title], [*facts, *lines]


def _predates(case: Case, session: Session, check: Check) -> bool:
    assert case.result
    before = [run for run in case.result.runs if run.finished < session.began][-1:]
    return any(old.name == check.name and _gist(check) <= _gist(old) for run in before for old in run.having(FAIL))


def _gist(check: Check) -> set[str]:
    """What failed, without the line numbers and timings that shift from run to run."""
    named = [fact.field + fact.actual for fact in check.reading.facts if fact.field != check.name]
    return {re.sub(r"[\d.]+", "#", line) for line in named or ["", *check.reading.lines]}


def _changed_since_pass(case: Case, check: Check) -> str:
    assert case.result
    passes = [run.tree for run in case.result.runs if any(old.name == check.name for old in run.having(PASS))]
    then = recall(case.tree, passes[-1]) if passes else None
    paths = sorted(changes(case.tree, then, case.now)) if then else []
    return f"; changed since: {listed(paths)}" if paths else ""


def _fit(sections: list[Section], room: int) -> list[str]:
    """Details are dealt out in turns, so that one noisy check cannot crowd out the others."""
    shown: list[list[str]] = [[] for _ in sections]
    longest = max(len(details) for _, details in sections)
    rounds = [[titles for titles, _ in sections], *([d[n : n + 1] for _, d in sections] for n in range(longest))]
    for offers in rounds:
        for lines, offer in zip(shown, offers, strict=True):
            if (lines or offers is rounds[0]) and _bytes(offer) <= room:
                room -= _bytes(offer)
                lines += offer
    return [line for lines in shown for line in lines]


def _bytes(lines: list[str]) -> int:
    return sum(len(line.encode(errors="replace")) + 1 for line in lines)
