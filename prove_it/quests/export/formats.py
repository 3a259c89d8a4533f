"""Results as the bytes of a CSV file or a workbook. No item, answer or Fact ever becomes a formula."""

from __future__ import annotations

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any

from prove_it.base.cells import csv_text, set_text, text_cell
from prove_it.base.errors import Refusal
from prove_it.quests.export.results import Results
from prove_it.quests.sources.table import Row, Track

# What openpyxl does not carry over into a copy.
_LOST_PARTS = {"xl/media/": "pictures", "xl/slicers/": "slicers", "xl/threadedComments/": "comment threads"}


def _rows(results: Results) -> Iterator[Row]:
    table, width = results.table, results.table.rows.width
    for number, row in enumerate(table.rows, 1):
        extra = results.header if number == table.header_row else results.cells.get(number, [""] * len(results.header))
        yield [*row, *[""] * (width - len(row)), *extra]


def as_csv(results: Results, suffix: str) -> bytes:
    delimiter = "\t" if suffix == ".tsv" else results.table.delimiter.replace("\t", ",")
    output, is_number = io.StringIO(), re.compile(r"-\d+(?:[.,]\d+)*").fullmatch
    rows = ([text if not text or is_number(text) else csv_text(text) for text in row] for row in _rows(results))
    csv.writer(output, delimiter=delimiter).writerows(rows)
    text = output.getvalue()
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark to read it as UTF-8


def as_workbook(results: Results, suffix: str, track: Track) -> bytes:
    if suffix == ".xlsm" and not (results.workbook and results.workbook.suffix.lower() == suffix):
        raise Refusal("only a copy of an .xlsm workbook can be one. End the name in .xlsx")
    if not results.workbook:
        return _new_workbook(results, track)
    # openpyxl reports no progress, so the bar only pulses.
    (copied,) = (_copy(path, results, suffix == ".xlsm") for path in track(iter([results.workbook]), "Copying"))
    return copied


def _new_workbook(results: Results, track: Track) -> bytes:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("quests")
    for row in track(_rows(results), "Writing"):
        sheet.append([text_cell(sheet, text) for text in row])
    book.save(output := io.BytesIO())
    return output.getvalue()


def _copy(path: Path, results: Results, keep_macros: bool) -> bytes:
    from prove_it.quests.export.formulas import with_saved_values
    from prove_it.quests.sources.workbook import opened

    assert results.table.sheet
    with opened(path, rich_text=True, keep_vba=keep_macros) as book:
        _add_results(book[results.table.sheet], results)
    book.save(output := io.BytesIO())  # outside `opened`, which would blame the source for a full disk
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(output) as written:
        for folder, kind in _LOST_PARTS.items():
            if folder in "".join(source.namelist()) and folder not in "".join(written.namelist()):
                results.notes.append(f"The source's {kind} are not in the copy.")
    sheets = {sheet.path: sheet.title for sheet in book.worksheets if _has_formulas(sheet)}
    return with_saved_values(output.getvalue(), sheets, path) if sheets else output.getvalue()


def _add_results(sheet: Any, results: Results) -> None:
    last_column, last_row = _used_area(sheet)
    for number, cells in results.cells.items():
        row = number
        if number > results.source_rows:
            row += last_row - results.source_rows
            _write(sheet, row, 1, results.table.rows[number - 1])
        _write(sheet, row, last_column + 1, cells)
    if results.table.header_row:
        _write_header(sheet, results, last_column + 1)


def _has_formulas(sheet: Any) -> bool:
    return any(cell.data_type == "f" for cell in sheet._cells.values())


def _used_area(sheet: Any) -> tuple[int, int]:
    """The last column and row in use. Formulas with no saved value and merged cells count; mere formatting does not."""
    # iter_rows would create every cell out to the furthest formatted one, which may be the sheet's very corner.
    used = [place for place, cell in sheet._cells.items() if cell.value is not None]
    used += [(merged.max_row, merged.max_col) for merged in sheet.merged_cells.ranges]
    return max(column for _, column in used), max(row for row, _ in used)


def _write_header(sheet: Any, results: Results, column: int) -> None:
    row = results.table.header_row
    _write(sheet, row, column, results.header)
    model = sheet.cell(row, results.table.column + 1)
    for offset in range(len(results.header)):
        for style in ("font", "fill", "border", "alignment"):
            setattr(sheet.cell(row, column + offset), style, copy(getattr(model, style)))


def _write(sheet: Any, row: int, column: int, texts: Row) -> None:
    for offset, text in enumerate(texts):
        if text:
            set_text(sheet.cell(row, column + offset), text)
