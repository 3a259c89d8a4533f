"""Rows of text, and the items in them."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from prove_it.base.errors import Refusal
from prove_it.base.record import Record
from prove_it.base.text import count, one_line
from prove_it.quests.gates.contract import Item

MAX_ROWS = 1_048_576  # as in Excel
MAX_CELLS = 20_000_000
MAX_ITEM = 100_000

Row = list[str]
Track = Callable[[Iterable[Any], str], Iterable[Any]]  # wraps long work in a progress bar


class Rows:
    """Each row is kept as one string: a string for each cell would take five times the memory."""

    def __init__(self) -> None:
        self._packed: list[str] = []
        self.width = 0

    def append(self, row: Row) -> None:
        self._packed.append("\0".join(row))  # no source can hold a NUL
        self.width = max(self.width, len(row))

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, index: int) -> Row:
        return packed.split("\0") if (packed := self._packed[index]) else []

    def __iter__(self) -> Iterator[Row]:
        return map(self.__getitem__, range(len(self)))


class Table(Record):
    rows: Rows  # all of them, titles and empty ones too: row N is rows[N - 1]
    header_row: int = 0  # 0 if there is none
    column: int = 0  # the index of the items
    more_columns: list[int] = []  # the rest of a key of several columns
    total_row: int = 0  # a last row that only adds the others up
    sheet: str | None = None
    delimiter: str = ","
    notes: list[str] = []  # how it was read, where there was a choice
    doubt: str = ""  # why a scan must not take its items; it still counts as a workbook's sheet, and for an export

    def names(self) -> list[str]:
        """A unique name for each column: its header, or else its letter."""
        header = self.rows[self.header_row - 1] if self.header_row else []
        names: dict[str, None] = {}
        for index in range(self.rows.width):
            name = " ".join(cell(header, index).split()) or letter(index)
            names[f"{name} ({letter(index)})" if name in names else name] = None
        return list(names)

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Each row below the header: its number and its item, which may be empty."""
        for index in range(self.header_row, len(self.rows)):
            if index + 1 != self.total_row:
                yield index + 1, self._key(self.rows[index])

    def item_at(self, number: int, names: list[str] | None = None) -> Item:
        """The row as a scan takes it. A loop passes `names()`, which is then worked out only once."""
        row = self.rows[number - 1]
        columns = {name: cell(row, index) for index, name in enumerate(names or self.names())}
        if not self.more_columns:
            del columns[(names or self.names())[self.column]]
        return Item(self._key(row), columns)

    def _key(self, row: Row) -> str:
        if not self.more_columns:
            return cell(row, self.column)
        cells = [cell(row, index) for index in (self.column, *self.more_columns)]
        return " | ".join(cells) if any(cells) else ""

    def _require_alike(self, first: int, second: int) -> None:
        """Or one row would get the other's PASS."""
        one, other = self.rows[first - 1], self.rows[second - 1]
        differing = [index for index in range(max(len(one), len(other))) if cell(one, index) != cell(other, index)]
        if not differing:
            return
        names = self.names()
        key = [names[index] for index in (self.column, *self.more_columns, differing[0])]
        raise Refusal(
            f"rows {first} and {second} both have the item {one_line(self._key(one), 60)!r}, but differ in "
            f"{one_line(names[differing[0]], 60)!r}. To make them two quests, give a key that tells them apart: "
            + one_line(" ".join(f"--col {shlex.quote(name)}" for name in key))
        )

    def items(self) -> tuple[Items, list[str]]:
        """The first row of each item, and notes on the rows that were left out."""
        if self.doubt:
            raise Refusal(self.doubt)
        empty, repeated = [], []
        first_rows: dict[str, int] = {}
        for number, text in self.numbered():
            if len(text) > MAX_ITEM:
                raise Refusal(f"the item in row {number} has more than {MAX_ITEM:,} characters. List its file instead")
            if not text:
                empty.append(str(number))
            elif first_rows.setdefault(text, number) != number:
                self._require_alike(first_rows[text], number)
                repeated.append(f"{number} ({one_line(text, 40)}, as in row {first_rows[text]})")
        return Items(self, first_rows), [*_skipped(repeated, "duplicate"), *_skipped(empty, "empty row")]


class Items(Record):
    """A table's items, made one at a time so that they need not all be in memory."""

    table: Table
    first_rows: dict[str, int]

    def __len__(self) -> int:
        return len(self.first_rows)

    def __iter__(self) -> Iterator[Item]:
        names = self.table.names()
        return (self.table.item_at(number, names) for number in self.first_rows.values())


def _skipped(rows: list[str], kind: str) -> list[str]:
    if not rows:
        return []
    shown = ", ".join(rows[:10]) + (", …" if len(rows) > 10 else "")
    return [f"Skipped {count(len(rows), kind)}: {'row' if len(rows) == 1 else 'rows'} {shown}."]


def cell(row: Row, index: int) -> str:
    return row[index].strip() if index < len(row) else ""


def letter(index: int) -> str:
    return (letter(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def collect(rows: Iterable[Row], name: str) -> Rows:
    """Read rows up to the limits, without the empty cells and rows at the end."""
    kept = Rows()
    for number, row in enumerate(rows, 1):
        while row and not row[-1].strip():
            row.pop()
        if row:
            while len(kept) < number - 1:
                kept.append([])
            kept.append(row)
        if number > MAX_ROWS or len(kept) * kept.width > MAX_CELLS:
            raise Refusal(
                f"{name} passes the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. Split it into several lists"
            )
    return kept
