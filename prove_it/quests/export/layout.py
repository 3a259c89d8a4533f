"""Where the rows and the free cells lie in a worksheet's XML, as byte offsets."""

from __future__ import annotations

import sys
from array import array
from bisect import bisect_left
from typing import IO, NamedTuple
from xml.parsers import expat

from openpyxl.utils.cell import column_index_from_string, coordinate_to_tuple


class Blank(NamedTuple):
    """A cell that holds only a format."""

    column: int
    start: int
    style: str


class SheetRow(NamedTuple):
    number: int
    start: int
    close: int  # the start of its closing tag, or the end of a tag that closes itself
    blanks: tuple[Blank, ...]  # those after its last value


class SheetLayout:
    """Like openpyxl, it takes a row or cell that does not give its place to follow the one before."""

    def __init__(self, xml: IO[bytes], header: tuple[int, int]) -> None:
        self._numbers, self._starts, self._closes = array("q"), array("q"), array("q")  # of each row
        self._row_blanks: dict[int, tuple[Blank, ...]] = {}
        self.close = self.dimension = 0  # where </sheetData> and <dimension> start
        self.last_row = self.last_column = 0  # of values, formulas and merged cells; mere formatting does not count
        self.prefix = self.header_style = ""
        self._header, self._depth, self._section = header, 0, ""
        self._row = self._row_start = self._column = 0
        self._blanks: list[Blank] = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.ParseFile(xml)

    def row_from(self, number: int) -> SheetRow | None:
        """This row, or else the next that the sheet has."""
        if (index := bisect_left(self._numbers, number)) == len(self._numbers):
            return None
        found = self._numbers[index]
        return SheetRow(found, self._starts[index], self._closes[index], self._row_blanks.get(found, ()))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth == 2:
            self._start_section(name)
        elif self._section == "mergeCells":
            self._use(*coordinate_to_tuple(attributes["ref"].rpartition(":")[2]))
        elif self._section != "sheetData":
            return
        elif self._depth == 3:
            self._row = int(float(attributes.get("r", self._row + 1)))
            self._row_start, self._column = self._parser.CurrentByteIndex, 0
        elif self._depth == 4:
            self._start_cell(name, attributes)
        elif self._depth == 5 and self._blanks and self._column != sys.maxsize:
            self._blanks.clear()
            self._use(self._row, self._column)

    def _start_section(self, name: str) -> None:
        self._section = name.rpartition(":")[2]
        if self._section == "sheetData":
            self.prefix = name.removesuffix("sheetData")
        elif self._section == "dimension":
            self.dimension = self._parser.CurrentByteIndex

    def _start_cell(self, name: str, attributes: dict[str, str]) -> None:
        if name.endswith("extLst"):  # a row's extensions must stay behind its cells
            self._column = sys.maxsize
        elif place := attributes.get("r"):
            self._column = column_index_from_string(place.rstrip("0123456789"))
        else:
            self._column += 1
        self._blanks.append(Blank(self._column, self._parser.CurrentByteIndex, attributes.get("s", "")))
        if (self._row, self._column) == self._header:
            self.header_style = attributes.get("s", "")

    def _use(self, row: int, column: int) -> None:
        self.last_row, self.last_column = max(self.last_row, row), max(self.last_column, column)

    def _end(self, name: str) -> None:
        self._depth -= 1
        if self._depth == 2 and self._section == "sheetData":
            self._numbers.append(self._row)
            self._starts.append(self._row_start)
            self._closes.append(self._parser.CurrentByteIndex)
            if self._blanks:
                self._row_blanks[self._row] = tuple(self._blanks)
            self._blanks.clear()
        elif self._depth == 1 and self._section == "sheetData":
            self.close = self._parser.CurrentByteIndex
