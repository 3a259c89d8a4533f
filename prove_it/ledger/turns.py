"""Join lines into turns, and tell how each ended."""

import msgspec

from prove_it.ledger.lines import CATCHES, Line

UNRESOLVED = "unresolved"
ENDINGS = {  # from best to worst
    "fixed": "green after a catch",
    "flaky": "red, then green with no change",
    "review": "left to a person's review",
    "skipped": "the gate was switched off",
    "admitted": "the agent said that it could not",
    "yielded": "not green when the gate gave way",
    UNRESOLVED: "caught, and no ending recorded",
}
UNVERIFIED = ("skipped", "admitted", "yielded")
_RANK = {ending: rank for rank, ending in enumerate(ENDINGS)}


class Turn(msgspec.Struct, gc=False):
    """Kept small: a review holds one for every turn in the ledger."""

    home: str  # the repository of its first line
    ending: str = UNRESOLVED
    blocks: int = 0  # at home
    blocks_away: dict[str, int] | None = None

    # What a summary notes of the lines that pass its filters:
    first: int = -1  # offsets of lines
    last: int = -1
    time: float = 0
    catches: int = 0
    places: tuple[tuple[str, str], ...] = ()  # repository and host

    @property
    def tries(self) -> int:
        """How often the agent was sent back. One block may leave a line for each of several repositories."""
        return max(self.blocks, *self.blocks_away.values()) if self.blocks_away else self.blocks


class Turns(dict[int, Turn]):
    def __init__(self) -> None:
        self._repos: dict[str, str] = {}  # one copy of each name

    def add(self, offset: int, line: Line) -> Turn:
        key = _key(offset, line)
        if (turn := self.get(key)) is None:
            turn = self[key] = Turn(self._repos.setdefault(line.repo, line.repo))
        if line.outcome in CATCHES:
            turn.ending = UNRESOLVED
            if line.repo == turn.home:
                turn.blocks += 1
            else:
                away = turn.blocks_away = turn.blocks_away or {}
                away[line.repo] = away.get(line.repo, 0) + 1
        elif turn.ending == UNRESOLVED or _RANK[line.outcome] > _RANK[turn.ending]:
            turn.ending = line.outcome  # a fix in one repository must not hide a yield in another
        return turn

    def of(self, offset: int, line: Line) -> Turn:
        return self[_key(offset, line)]


def _key(offset: int, line: Line) -> int:
    """A 64-bit hash takes a fraction of the memory of three ids. A line that names no turn is one by itself."""
    return offset if line.turn is None or line.turn == "" else hash((line.host, line.session, line.turn))
