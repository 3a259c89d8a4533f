"""What to do at a stop. Pure: the first row that fits."""

from __future__ import annotations

from prove_it.base.record import Record
from prove_it.ratchet import PASS, REVIEW

MAX_DEFERS = 3

RUN = "run"  # no answer yet: run verify.sh, then ask again
UNARMED, UNCHANGED, GREEN = QUIET = "unarmed", "unchanged", "green"
SKIPPED, PLANNING, DEFERRED, STILL_RED = "skipped", "planning", "deferred", "still red"
MOVED, UNCHECKED, BYSTANDER, ADMITTED, YIELDED = "moved", "unchecked", "bystander", "admitted", "yielded"
BLOCK_MOVED, BLOCK_UNCHECKED, BLOCK_RED = BLOCKS = "block moved", "block unchecked", "block red"


class Situation(Record):
    armed: bool = True
    was_armed: bool = True
    changed: bool = True  # the tree differs from the baseline, or there is none
    skip: bool = False
    planning: bool = False
    busy: bool = False  # background work may still edit
    defers: int = 0
    reported: bool = False  # a new turn left an already reported red tree as it was
    result: str = ""  # PASS, FAIL, or REVIEW for "could not check"; empty before the run
    findings: bool = False
    dodged: bool = False  # a finding rests on a red run, not on a diff alone
    bystander: bool = False  # this turn edited nothing
    admitted: bool = False
    blocks: int = 0
    max_blocks: int = 3
    blocked_for: list[str] = []


def decide(s: Situation) -> str:
    if not s.armed and not s.was_armed:
        return UNARMED
    if not s.changed:
        return UNCHANGED
    if s.skip:
        return SKIPPED
    if s.planning:
        return PLANNING
    if s.busy and s.defers < MAX_DEFERS:
        return DEFERRED
    if s.reported:
        return STILL_RED
    if s.armed and not s.result:
        return RUN
    may_block = s.blocks < s.max_blocks and not s.bystander
    if s.result == PASS:
        if s.dodged and may_block and BLOCK_MOVED not in s.blocked_for:
            return BLOCK_MOVED
        return MOVED if s.findings else GREEN
    if s.result == REVIEW:
        return BLOCK_UNCHECKED if may_block and BLOCK_UNCHECKED not in s.blocked_for else UNCHECKED
    if s.bystander:
        return BYSTANDER
    if s.admitted and s.blocks:
        return ADMITTED
    return BLOCK_RED if may_block else YIELDED
