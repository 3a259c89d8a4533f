"""The ledger as an Excel workbook: a sheet of rows and a sheet with the summary."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from msgspec.structs import astuple
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.writer.excel import ExcelWriter

from prove_it.base.cells import xlsx_text
from prove_it.base.errors import Refusal
from prove_it.ledger.report import COLUMNS, Cell, Report
from prove_it.ledger.turns import ENDINGS

MAX_ROWS = 1_048_575  # Excel's limit, less the header
Block = tuple[list[str], Iterable[Sequence[Cell]]]  # a header and its rows


def write(report: Report, file: BinaryIO) -> None:
    if (rows := report.summary.selected) > MAX_ROWS:
        raise Refusal(f"{rows:,} lines do not fit in a sheet of {MAX_ROWS:,}; narrow them with --since, or use .csv")
    book = Workbook(write_only=True)
    try:
        _fill(book, report)
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:  # book.save would leave it open after an error
            ExcelWriter(book, archive).save()
    except Exception as error:
        for sheet in book.worksheets:
            with suppress(Exception):  # left open, a sheet fails again at exit, with a traceback
                sheet.close()
        if type(error).__name__ == "SerialisationError":  # a full disk, where openpyxl finds lxml installed
            raise OSError(f"{error} in {tempfile.gettempdir()}") from error
        raise


def _fill(book: Workbook, report: Report) -> None:
    sheet = _sheet(book, "Rows", COLUMNS.values())
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(COLUMNS))}{report.summary.selected + 1}"
    _append(sheet, (list(COLUMNS), report.rows()))
    sheet = _sheet(book, "Summary", [44, *[13] * 10])
    for block in _summary(report):
        _append(sheet, block)
        sheet.append([])


def _summary(report: Report) -> Iterator[Block]:
    summary = report.summary
    totals = [(name, getattr(summary, name)) for name in ("catches", "disarmed", "turns", "unverified", "unreadable")]
    totals.append(("filters", report.filters or "none"))
    yield ["Totals"], totals
    yield ["How turns ended", "turns"], [(name, turns, ENDINGS[name]) for name, turns in summary.endings.items()]
    yield ["Tries to a fix", "turns"], summary.tries_to_fix.items()
    for title, groups in (("Week of", summary.weeks), ("Repository", summary.repos), ("Host", summary.hosts)):
        rows: list[list[Cell]] = [
            [group.name, group.catches, group.turns, group.unverified, *group.endings.values()] for group in groups
        ]
        yield [title, "catches", "turns", "unverified", *ENDINGS], rows
    yield ["Checks that fail most", "catches", "left red"], map(astuple, summary.checks)
    facts = [(fact.field, fact.catches, fact.check, fact.expected, fact.actual) for fact in summary.facts]
    yield ["Facts that fail most", "catches", "check", "expected", "actual"], facts


def _sheet(book: Workbook, title: str, widths: Iterable[int]) -> Any:
    sheet = book.create_sheet(title)
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    return sheet


def _append(sheet: Any, block: Block) -> None:
    header, rows = block
    cells = [WriteOnlyCell(sheet, name) for name in header]
    for cell in cells:
        cell.font = Font(bold=True)
    sheet.append(cells)
    for row in rows:
        sheet.append([_text(sheet, value) if isinstance(value, str) else value for value in row])


def _text(sheet: Any, value: str) -> Any:
    text = xlsx_text(value)
    if not text.startswith(("=", "#")):  # what openpyxl would take for a formula or an error code
        return text or None
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell
