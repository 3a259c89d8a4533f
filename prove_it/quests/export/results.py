"""The results as columns beside the source's own."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.text import count
from prove_it.quests.export.matching import Matching
from prove_it.quests.gates.contract import without_path
from prove_it.quests.records import Quest, QuestList
from prove_it.quests.sources.table import MAX_ROWS, Row, Rows, Table
from prove_it.ratchet import PASS

HEADER = ["state", "answer", "facts", "settled_by"]
MAX_FIELD_COLUMNS = 20
MAX_COLUMNS = 16_384  # as in Excel


class ResultColumns:
    def __init__(self, matching: Matching, quests: QuestList) -> None:
        self._matching = matching
        self.table = matching.table or _header_alone(matching)
        self.workbook = Path(matching.store.root, quests.source.path) if self.table.sheet else None
        self.added = sum(1 for _ in matching.absent())  # quests that go below the source's rows
        self._fields = _field_columns(matching.store.quests(quests.name, PASS))
        self.header = [*HEADER, *(f"answer.{field}" for field in self._fields)]
        while {name.casefold() for name in self.table.names()} & set(self.header):
            self.header = [f"quest_{name}" for name in self.header]

    def beside_the_source(self) -> Iterator[tuple[int, Row]]:
        """For each of the source's rows, its number and its new cells; none if it has no quest."""
        matching = self._matching
        for number in range(1, len(self.table.rows) + 1):
            if number == self.table.header_row:
                yield number, self.header
            elif quest_id := matching.quest_ids[number]:
                first = matching.rows_of(quest_id)[0]
                remarks = [f"same item as row {first}"] if first != number else []
                yield number, self._cells(matching.as_exported(quest_id, [number]), remarks)
            else:
                yield number, []

    def below_the_source(self) -> Iterator[tuple[Row, Row]]:
        """For each quest that has no row, its stored cells and its new ones."""
        names = self.table.names()
        for quest_id in self._matching.absent():
            quest = self._matching.as_exported(quest_id, [])
            row = [quest.columns.get(name, "") for name in names]
            if not self.table.more_columns:
                row[self.table.column] = quest.item
            yield row, self._cells(quest, [])

    def notes(self) -> list[str]:
        notes = []
        if self.added and self._matching.table:
            place = len(self.table.rows) + 1
            notes.append(f"Added {count(self.added, 'quest')} that the source no longer has, from row {place}.")
        if unscanned := self._matching.unscanned:
            notes.append(f"The source has {count(unscanned, 'new item')} with no quest. Scan it again to add them.")
        return notes

    def _cells(self, quest: Quest, remarks: list[str]) -> Row:
        answer, facts = _accepted(quest), [*map(str, quest.progress.facts), *remarks]
        whole = "\n".join(value if len(answer) == 1 else f"{key}={value}" for key, value in answer.items())
        fields = (answer.get(field, "") for field in self._fields)
        return [quest.progress.state, whole, "\n".join(facts), quest.settled_by, *fields]


def require_room(rows: int, columns: int) -> None:
    """openpyxl would write beyond the edge of Excel's sheet without a word."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise Refusal(
            f"the results would reach row {rows:,} and column {columns:,}, but a sheet ends at row {MAX_ROWS:,} "
            f"and column {MAX_COLUMNS:,}. Export to .csv or .jsonl"
        )


def _header_alone(matching: Matching) -> Table:
    names = dict.fromkeys(name for quest in map(matching.store.quest, matching.current) for name in quest.columns)
    table = Table(Rows(), header_row=1)
    table.rows.append(["item", *names])
    return table


def _field_columns(passed: Iterator[Quest]) -> list[str]:
    """An answer of several fields also gets a column for each, which can be sorted and filtered."""
    fields: dict[str, str] = {}
    several = False
    for answer in map(_accepted, passed):
        several = several or len(answer) > 1
        if len(fields) < MAX_FIELD_COLUMNS:
            fields |= answer
    return list(fields)[:MAX_FIELD_COLUMNS] if several else []


def _accepted(quest: Quest) -> dict[str, str]:
    """A refused answer in a column of answers would be taken for a good one."""
    return without_path(quest.answer or {}) if quest.progress.state == PASS else {}
