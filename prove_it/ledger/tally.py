"""One pass over the ledger that keeps counts and offsets, never whole lines."""

from collections import defaultdict

import msgspec

from prove_it.ledger.filters import Test
from prove_it.ledger.lines import CATCHES, Ledger, Line
from prove_it.ledger.turns import UNVERIFIED, Turn, Turns


class Seen(msgspec.Struct, gc=False):
    offset: int  # of the last line that has it
    count: int = 1


class CheckCount(msgspec.Struct):
    catches: int = 0
    left_red: int = 0
    fields: dict[str, Seen] = {}


class Place(msgspec.Struct):
    """One repository under one host."""

    alone: tuple[tuple[str, str], ...]  # shared by every turn that went nowhere else
    catches: int = 0


class Tally:
    def __init__(self, ledger: Ledger, passes: Test | None) -> None:
        self.turns = Turns()
        self.places: dict[tuple[str, str], Place] = {}
        self.checks: defaultdict[str, CheckCount] = defaultdict(CheckCount)
        self.lines = self.selected = self.disarmed = 0
        for offset, line, time in ledger:
            self.lines += 1
            turn = self.turns.add(offset, line)
            if passes is None or passes(offset, line, time):
                self._count(turn, offset, line, time)

    def _count(self, turn: Turn, offset: int, line: Line, time: float) -> None:
        self.selected += 1
        where = (line.repo, line.host)
        place = self.places.get(where) or self.places.setdefault(where, Place((where,)))
        if where not in turn.places:
            turn.places += place.alone
        if turn.first < 0:
            turn.first, turn.last, turn.time = offset, offset, time
        elif line.outcome != "fixed":
            turn.last, turn.time = offset, time
        if line.outcome in CATCHES:
            turn.catches += 1
            place.catches += 1
            self.disarmed += line.outcome == "disarmed"
            self._count_failures(offset, line)
        elif line.outcome in UNVERIFIED:
            for check in line.failing():
                self.checks[check.name].left_red += 1

    def _count_failures(self, offset: int, line: Line) -> None:
        for check in line.failing():
            count = self.checks[check.name]
            count.catches += 1
            for fact in check.facts:
                if (seen := count.fields.get(fact.field)) is None:
                    count.fields[fact.field] = Seen(offset)
                elif seen.offset != offset:
                    seen.offset = offset
                    seen.count += 1
