"""Join lines into turns, and tell how each ended."""

import msgspec

from prove_it.ledger.lines import CATCHES, Line

UNRESOLVED = "unresolved"
ENDINGS = {  # from best to worst
    "green": "green at once",
    "fixed": "green after a catch",
    "flaky": "red, then green with no change",
    "review": "left to a person's review",
    "paused": "a person paused the gate",
    "skipped": "the gate was switched off",
    "admitted": "the agent said that it could not",
    "yielded": "not green when the gate gave way",
    UNRESOLVED: "caught, and no ending recorded",
}
UNVERIFIED = ("paused", "skipped", "admitted", "yielded")
_RANK = {ending: rank for rank, ending in enumerate(ENDINGS)}


class Strand(msgspec.Struct, gc=False):
    """The part of a turn that concerns one repository's verify.sh, or its quest list."""

    subject: tuple[str, str]  # repository and evidence demanded
    state: str = UNRESOLVED
    blocks: int = 0


class Turn(Strand, gc=False):
    """Kept small, as a review holds every turn: nearly all have one strand, so the first lives in the turn itself."""

    others: dict[tuple[str, str], Strand] | None = None

    # What a tally notes of the lines that pass its filters:
    first: int = -1  # offsets of lines
    last: int = -1
    time: float = 0
    catches: int = 0
    places: tuple[tuple[str, str], ...] = ()  # repository and host

    @property
    def ending(self) -> str:
        """The worst: a fix in one repository must not hide a yield or an open catch in another."""
        if not self.others:
            return self.state
        return max((strand.state for strand in (self, *self.others.values())), key=_RANK.__getitem__)

    @property
    def tries(self) -> int:
        """Not the sum: one block leaves a line for each red repository."""
        return max(strand.blocks for strand in (self, *self.others.values())) if self.others else self.blocks

    def other(self, subject: tuple[str, str]) -> Strand:
        self.others = self.others or {}
        return self.others.setdefault(subject, Strand(subject))


class Turns(dict[int, Turn]):
    def __init__(self) -> None:
        self._subjects: dict[tuple[str, str], tuple[str, str]] = {}  # one copy of each

    def add(self, offset: int, line: Line) -> Turn:
        key, subject = _key(offset, line), (line.repo, line.evidence_demanded)
        if (turn := self.get(key)) is None:
            turn = self[key] = Turn(self._subjects.setdefault(subject, subject))
        strand = turn if subject == turn.subject else turn.other(subject)
        if line.outcome in CATCHES:
            strand.state = UNRESOLVED
            strand.blocks += 1
        else:
            strand.state = line.outcome
        return turn

    def of(self, offset: int, line: Line) -> Turn:
        return self[_key(offset, line)]


def _key(offset: int, line: Line) -> int:
    """A 64-bit hash takes a fraction of the memory of three ids. A line that names no turn is one by itself."""
    return offset if line.turn is None or line.turn == "" else hash((line.host, line.session, line.turn))
