"""Give a copy's formulas their saved values back.

openpyxl keeps either a formula or its value. Without the value, all but a spreadsheet program would see an empty cell.
"""

from __future__ import annotations

import html
import io
import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl.utils.datetime import to_excel

from prove_it.quests.sources.workbook import opened

# A formula cell as openpyxl writes it. Text cannot pose as one, since its < is escaped.
_FORMULA = re.compile(r'(?P<cell><c r="(?P<place>\w+)"[^>]*)>(?P<formula><f\b[^<]*(?:</f>)?)<v(?: ?/>|></v>)')
_TYPES = {"s": "str", "e": "e", "b": "b"}


def with_saved_values(copy: bytes, sheets: dict[str, str], source: Path) -> bytes:
    """`sheets` has the title of each part of the copy that holds a formula."""
    output = io.BytesIO()
    with (
        opened(source, read_only=True, data_only=True) as book,
        ZipFile(io.BytesIO(copy)) as before,
        ZipFile(output, "w") as after,
    ):
        for part in before.infolist():
            data, title = before.read(part), sheets.get(f"/{part.filename}")
            after.writestr(part, _filled(data.decode(), book[title]) if title else data)
    return output.getvalue()


def _filled(xml: str, sheet: Any) -> str:
    sheet.reset_dimensions()
    places = {match["place"] for match in _FORMULA.finditer(xml)}
    cells = (cell for row in sheet.iter_rows() for cell in row if cell.value is not None)
    saved = {cell.coordinate: cell for cell in cells if cell.coordinate in places}

    def fill(match: re.Match[str]) -> str:
        if not (cell := saved.get(match["place"])):
            return match[0]
        return f'{match["cell"]} t="{_TYPES.get(cell.data_type, "n")}">{match["formula"]}<v>{_value(cell)}</v>'

    return _FORMULA.sub(fill, xml)


def _value(cell: Any) -> str:
    if cell.data_type == "d":
        return str(to_excel(cell.value, cell.parent.parent.epoch))  # type: ignore[no-untyped-call]
    return html.escape(str(int(cell.value) if cell.data_type == "b" else cell.value))
