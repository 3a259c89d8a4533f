"""Add the results to a worksheet's XML, and leave the rest of it as it is."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from itertools import pairwise
from typing import IO

from prove_it.base.cells import xlsx_text
from prove_it.quests.export.layout import SheetLayout, SheetRow
from prove_it.quests.export.results import ResultColumns, require_room
from prove_it.quests.sources.table import letter

Cells = dict[int, str]  # by column, from 1
CHUNK = 1 << 16

# `spans` is an optional hint of which columns a row has.
_SPANS_OR_SLASH = re.compile(rb"""\sspans\s*=\s*["'][^"']*["']|/$""")


class SheetEditor:
    """Reads the XML once, from the top down, and holds no more than a row of it."""

    def __init__(self, xml: IO[bytes], layout: SheetLayout, results: ResultColumns) -> None:
        self.xml, self.layout, self.results = xml, layout, results
        self.position = 0

    def with_results(self) -> Iterator[bytes]:
        layout = self.layout
        rows, columns = layout.last_row + self.results.added, layout.last_column + len(self.results.header)
        require_room(rows, columns)
        if layout.dimension:  # some readers drop what lies outside it
            yield from self._up_to(layout.dimension)
            tag = b"".join(iter(lambda: self._read(1), b">"))
            slash = "/" if tag.endswith(b"/") else ""
            yield f'<{layout.prefix}dimension ref="A1:{letter(columns - 1)}{rows}"{slash}>'.encode()
        for number, cells in self._new_cells():
            row = layout.row_from(number)
            yield from self._up_to(row.start if row else layout.close)
            yield self._extended(row, cells) if row and row.number == number else self._new_row(number, cells)
        yield from iter(lambda: self._read(CHUNK), b"")

    def _read(self, size: int) -> bytes:
        data = self.xml.read(size)
        self.position += len(data)
        return data

    def _up_to(self, position: int) -> Iterator[bytes]:
        while self.position < position:
            yield self._read(min(CHUNK, position - self.position))

    def _new_cells(self) -> Iterator[tuple[int, Cells]]:
        """From the top down. Quests that the source no longer has go below all that is in use."""
        first = self.layout.last_column + 1
        for number, texts in self.results.beside_the_source():
            if texts:
                yield number, dict(enumerate(texts, first))
        for number, (row, texts) in enumerate(self.results.below_the_source(), self.layout.last_row + 1):
            yield number, dict(enumerate(row, 1)) | dict(enumerate(texts, first))

    def _new_row(self, number: int, cells: Cells) -> bytes:
        content = b"".join(self._cell(number, column, text, "") for column, text in cells.items() if text)
        return f'<{self.layout.prefix}row r="{number}">'.encode() + content + f"</{self.layout.prefix}row>".encode()

    def _extended(self, row: SheetRow, cells: Cells) -> bytes:
        xml = self._read(row.close - row.start)
        tag_end = xml.index(b">")
        tag = _SPANS_OR_SLASH.sub(b"", xml[:tag_end])
        starts = [*(blank.start - row.start for blank in row.blanks), len(xml)]
        tail = {blank.column: xml[a:b] for blank, (a, b) in zip(row.blanks, pairwise(starts), strict=True)}
        styles = {blank.column: blank.style for blank in row.blanks}
        if row.number == self.results.table.header_row:
            styles = dict.fromkeys(cells, self.layout.header_style)
        tail |= {at: self._cell(row.number, at, text, styles.get(at, "")) for at, text in cells.items() if text}
        closing = f"</{self.layout.prefix}row>".encode() if xml.endswith(b"/", 0, tag_end) else b""
        return b"".join([tag, xml[tag_end : starts[0]], *(tail[column] for column in sorted(tail)), closing])

    def _cell(self, row: int, column: int, text: str, style: str) -> bytes:
        x, styled = self.layout.prefix, f' s="{escape(style)}"' if style else ""
        content = f'<{x}is><{x}t xml:space="preserve">{escape(xlsx_text(text), quote=False)}</{x}t></{x}is>'
        cell = f'<{x}c r="{letter(column - 1)}{row}"{styled} t="inlineStr">{content}</{x}c>'
        return cell.encode("ascii", "xmlcharrefreplace")  # right in any 8-bit encoding that the sheet may declare
