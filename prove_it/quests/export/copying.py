"""Copy a workbook part by part.

A workbook that openpyxl loads and saves has lost its shapes, slicers, sparklines, comment threads and saved values.
"""

from __future__ import annotations

import re
import shutil
from contextlib import closing
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from openpyxl.reader.excel import ExcelReader

from prove_it.base.errors import Refusal
from prove_it.quests.export.layout import SheetLayout
from prove_it.quests.export.results import ResultColumns
from prove_it.quests.export.sheet import SheetEditor
from prove_it.quests.sources.table import Track
from prove_it.quests.sources.workbook import reading


def copy_with_results(path: Path, results: ResultColumns, file: BinaryIO, track: Track) -> None:
    with reading(path), ZipFile(path) as source:
        book, sheet = _parts(path, results.table.sheet)
        with source.open(sheet) as xml:
            if b"\0" in xml.read(4):
                raise Refusal(f"{path.name} holds its sheet in UTF-16. Open it and save it again, or export to .csv")
            xml.seek(0)
            layout = SheetLayout(xml, (results.table.header_row, results.table.column + 1))
        if damaged := source.testzip():  # from here on, an error is put down to the target
            raise BadZipFile(f"its part {damaged} is damaged")
    with ZipFile(path) as source, ZipFile(file, "w", ZIP_DEFLATED) as copy:
        for name in dict.fromkeys(part.filename for part in source.infolist() if not part.is_dir()):
            with source.open(name) as old, copy.open(name, "w") as new:
                if name == sheet:
                    new.writelines(track(SheetEditor(old, layout, results).with_results(), "Writing"))
                elif name == book:
                    new.write(_recalculating(old.read()))
                else:
                    shutil.copyfileobj(old, new)


def _parts(path: Path, title: str | None) -> tuple[str, str]:
    """The names of the workbook's own part, and of this sheet's."""
    reader = ExcelReader(path, keep_links=False)
    with closing(reader.archive):
        reader.read_manifest()
        reader.read_workbook()
        target = next(link.target for sheet, link in reader.parser.find_sheets() if sheet.name == title)
    return reader.parser.workbook_part_name, target


def _recalculating(book: bytes) -> bytes:
    """Formulas may cover the new cells, and Excel would go on showing their saved values."""
    book = re.sub(rb"""\sfullCalcOnLoad=["']\w+["']""", b"", book)
    return re.sub(rb"<(?:\w+:)?calcPr\b", rb'\g<0> fullCalcOnLoad="1"', book)
