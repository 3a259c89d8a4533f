"""Find the header, which may stand below a title, the column of items, and a closing row of totals."""

from __future__ import annotations

import math
import re
from itertools import islice
from statistics import median_low
from unicodedata import normalize

from prove_it.base.errors import Refusal
from prove_it.base.text import one_line
from prove_it.quests.records import Source
from prove_it.quests.sources.table import Row, Table, cell, letter

LOOK_AT = 50  # rows that hold something
ADDRESS = r"\w(?:@|://)\w"
TOTAL = r"(?:(?:grand |sub)?totals?|sum|summe|gesamt|합계|총계|合計|合计):?"


def locate(table: Table, source: Source, name: str) -> Table:
    """Fill in `header_row` and `column`. `name` says which file or sheet this is."""
    if not table.rows:
        raise Refusal(f"{name} is empty. Put one item in each row")
    if (source.header_row or 0) > len(table.rows):
        raise Refusal(f"{name} ends at row {len(table.rows)}. Give --header-row a row that it has")
    widths = ((number, sum(bool(text.strip()) for text in row)) for number, row in enumerate(table.rows, 1) if row)
    filled = dict(islice(widths, LOOK_AT))  # row number: cells that hold something
    guess = _likely_header(filled) if source.header_row is None else source.header_row
    table = table.replace(header_row=guess)
    others = [n for n in filled if n < guess] if source.header_row is None else []
    found = _by_name(table, [guess, *reversed(others)], source.column)
    if not found and (found := _by_position(table, source.column)):
        if others:
            _require_clear_title(filled, guess, name)
        elif source.header_row is None and _starts_with_an_item(found):
            found = found.replace(header_row=0)
        elif source.header_row is None and _may_name_groups(found):
            doubt = f"in {name} the header could be row {guess} or row {guess + 1}. Give --header-row its row"
            found = found.replace(doubt=doubt)
    if not found and source.header_row is None:  # a title as wide as the table, and set off by an empty row
        found = _by_name(table, [n for n in list(filled)[1:10] if not table.rows[n - 2]], source.column)
    if not found:
        raise _no_column(table, source.column, name)
    found = found.replace(more_columns=[column_index(found, wanted, name) for wanted in source.more_columns or []])
    return _without_total(found.replace(notes=[*table.notes, _how_read(found)]))


def column_index(table: Table, wanted: str, name: str) -> int:
    """For a table whose header is known."""
    if not (found := _by_name(table, [table.header_row], wanted) or _by_position(table, wanted)):
        raise _no_column(table, wanted, name)
    return found.column


def _no_column(table: Table, wanted: str | None, name: str) -> Refusal:
    columns = ", ".join(f"{letter(i)} ({one_line(text, 40)})" for i, text in enumerate(table.names()[:100]))
    return Refusal(
        f"{name} has no column {wanted!r}. Give --col one of: {columns}. "
        f"If the header is not in row {table.header_row}, give --header-row"
    )


def _likely_header(filled: dict[int, int]) -> int:
    """The first row that is about as wide as the table; a title is narrower."""
    widest = max(filled.values())
    wide = [number for number, cells in filled.items() if 2 * cells > widest]
    if len(wide) > 1 and wide[0] + 1 not in filled and filled[wide[0]] < filled[wide[1]]:
        return wide[1]
    return wide[0]


def _require_clear_title(filled: dict[int, int], guess: int, name: str) -> None:
    """A lone wide row may be a header under a title, or one item with a remark beside it."""
    above = [cells for number, cells in filled.items() if number < guess]
    below = [cells for number, cells in filled.items() if number > guess]
    if not below or median_low(below) <= max(above):
        raise Refusal(
            f"in {name} the header could be row {min(filled)} or row {guess}. "
            "Give --col the header's text, or give --header-row its row (0 for none)"
        )


def _may_name_groups(table: Table) -> bool:
    """Gaps over a full row of words: this may only name groups of columns, with their headers below."""
    number = table.header_row
    top, below = (table.rows[index] if index < len(table.rows) else [] for index in (number - 1, number))
    has_gap = any(not text.strip() for text in top[table.column :])
    only_words = all(text.strip() and not re.search(rf"\d|{ADDRESS}", text) for text in below)
    return has_gap and len(below) >= len(top) and only_words


def _starts_with_an_item(table: Table) -> bool:
    """No header is an address, or differs from the cell below only in its digits."""
    first, *below = (cell(row, table.column) for row in islice(table.rows, table.header_row - 1, table.header_row + 1))
    shapes = [re.sub(r"\d+", "0", text) for text in (first, *below)]
    numbered = bool(re.search(r"\d", first)) and shapes[1:] == shapes[:1]
    return numbered or bool(re.search(ADDRESS, first))


def _by_name(table: Table, numbers: list[int], wanted: str | None) -> Table | None:
    for number in filter(None, numbers):
        if wanted and (matches := _matches(table.rows[number - 1], wanted)):
            if len(matches) > 1:
                letters = " and ".join(map(letter, matches))
                raise Refusal(f"the columns {letters} are both called {wanted!r}. Give --col one of these letters")
            return table.replace(header_row=number, column=matches[0])
    return None


def _matches(row: Row, wanted: str) -> list[int]:
    exact = [index for index, text in enumerate(row) if text.strip() == wanted]
    return exact or [index for index, text in enumerate(row) if _folded(text) == _folded(wanted)]


def _folded(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().replace("_", " ").split())


def _by_position(table: Table, wanted: str | None) -> Table | None:
    if wanted is None:
        first = table.rows[table.header_row - 1] if table.header_row else next(filter(None, table.rows))
        return table.replace(column=next((index for index, text in enumerate(first) if text.strip()), 0))
    letters = [letter(index) for index in range(table.rows.width)]
    return table.replace(column=letters.index(wanted.upper())) if wanted.upper() in letters else None


def _how_read(table: Table) -> str:
    where = "column " + " and ".join(map(letter, (table.column, *table.more_columns)))
    where += f" of the sheet {table.sheet}" if table.sheet else ""
    if not table.header_row:
        return f"Read {where}, with no header."
    header = one_line(table.names()[table.column], 60)
    return f"Read {where}, below the header {header!r} in row {table.header_row} (if that is an item: --header-row 0)."


def _without_total(table: Table) -> Table:
    """The word alone proves nothing, since Total is also a company: a column must add up to this row."""
    last, number = table.rows[-1], len(table.rows)
    if number - table.header_row < 3 or not any(re.fullmatch(TOTAL, _folded(text)) for text in last):
        return table
    for index, value in enumerate(map(_number, last)):
        above = islice(table.rows, table.header_row, number - 1)
        if value and math.isclose(value, sum(_number(cell(row, index)) for row in above)):
            return table.replace(total_row=number, notes=[*table.notes, f"Skipped the totals in row {number}."])
    return table.replace(
        notes=[*table.notes, f"Row {number} may be a row of totals, but no column adds up to it: kept."]
    )


def _number(text: str) -> float:
    return float(text.replace(",", "")) if re.fullmatch(r"-?\d[\d,]*(?:\.\d+)?", text.strip()) else 0
