"""The one-way ratchet that checks and quest lists share. Pure: no I/O."""

from __future__ import annotations

from prove_it.base.errors import Refusal
from prove_it.base.record import Record

TODO, PASS, REVIEW, DONE = STATES = ("TODO", "PASS", "REVIEW", "DONE")
FAIL = "FAIL"  # a verdict, like PASS and REVIEW, but never a state
MAX_TRIES = 3


class Fact(Record):
    """Feedback without opinion: where, what was expected, and what was found."""

    field: str
    expected: str
    actual: str

    def __str__(self) -> str:
        return f"{self.field}: expected {self.expected}; got {self.actual}"


class Progress(Record):
    """Where one quest stands. DONE means out of tries: it is never success."""

    state: str = TODO
    tries: int = 0
    facts: list[Fact] = []


def advance(progress: Progress, verdict: str, facts: list[Fact], max_tries: int = MAX_TRIES) -> Progress:
    """Apply a gate's verdict. Nothing leads back to TODO, so what remains never grows."""
    if progress.state != TODO:
        raise Refusal(f"this quest is already {progress.state} and takes no further submission")
    if verdict in (PASS, REVIEW):
        return Progress(verdict, progress.tries, facts)
    if verdict != FAIL:
        raise ValueError(f"not a verdict: {verdict!r}")
    tries = progress.tries + 1
    return Progress(DONE if tries >= max_tries else TODO, tries, facts)


def give_up(progress: Progress, facts: list[Fact]) -> Progress:
    """End a quest that is still failing when its time, rather than its tries, has run out."""
    return advance(progress, FAIL, facts, max_tries=0).replace(tries=progress.tries)


def settle(progress: Progress, accepted: bool) -> Progress:
    """A person's ruling on a quest in REVIEW."""
    if progress.state != REVIEW:
        raise Refusal(f"this quest is {progress.state}; only one in REVIEW can be accepted or rejected")
    return progress.replace(state=PASS if accepted else DONE)
