"""Write results as JSON lines, a CSV file or a workbook. No item, answer or Fact ever becomes a formula."""

from __future__ import annotations

import codecs
import csv
import json
import re
import tempfile
from collections.abc import Iterator
from typing import BinaryIO

from prove_it.base.cells import csv_text, text_cell
from prove_it.base.errors import Refusal
from prove_it.quests.export.matching import Matching
from prove_it.quests.export.results import ResultColumns, require_room
from prove_it.quests.records import Quest
from prove_it.quests.sources.table import Row, Track
from prove_it.ratchet import PASS

# JSON leaves these as they are, but some readers end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def as_json(quest: Quest) -> dict[str, object]:
    return {
        "id": quest.id,
        "list": quest.list_name,
        "item": quest.item,
        "columns": quest.columns,
        "state": quest.progress.state,
        "tries": quest.progress.tries,
        "answer": quest.answer,
        "facts": [vars(fact) for fact in quest.progress.facts],
        "settled_by": quest.settled_by or None,
    }


def write_lines(matching: Matching, file: BinaryIO, track: Track) -> None:
    for quest_id in track(matching.current, "Writing"):
        quest = matching.as_exported(quest_id, matching.rows_of(quest_id))
        accepted = quest.answer if quest.progress.state == PASS else None
        record = as_json(quest) | {"answer": accepted, "submitted": quest.answer}
        line = _LINE_BREAKS.sub(lambda mark: f"\\u{ord(mark[0]):04x}", json.dumps(record, ensure_ascii=False))
        file.write(f"{line}\n".encode())


def write_csv(results: ResultColumns, suffix: str, file: BinaryIO, track: Track) -> None:
    delimiter = "\t" if suffix == ".tsv" else results.table.delimiter.replace("\t", ",")
    is_number, is_ascii = re.compile(r"-\d+(?:[.,]\d+)*").fullmatch, True
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        writer = csv.writer(spool, delimiter=delimiter)
        for row in track(_rows(results), "Writing"):
            is_ascii = is_ascii and "".join(row).isascii()
            writer.writerow([text if not text or is_number(text) else csv_text(text) for text in row])
        if not is_ascii:
            file.write(codecs.BOM_UTF8)  # Excel needs the mark to read it as UTF-8
        spool.seek(0)
        file.writelines(line.encode() for line in spool)


def write_workbook(results: ResultColumns, suffix: str, file: BinaryIO, track: Track) -> None:
    if not results.workbook:
        if suffix == ".xlsm":
            raise Refusal("only a copy of an .xlsm workbook can be one. End the name in .xlsx")
        return _new_workbook(results, file, track)
    if suffix != (own := results.workbook.suffix.lower()):  # Excel opens neither under the other's name
        raise Refusal(
            f"a copy of {results.workbook.name} keeps its type, with or without macros. End the name in {own}"
        )
    from prove_it.quests.export.copying import copy_with_results

    return copy_with_results(results.workbook, results, file, track)


def _new_workbook(results: ResultColumns, file: BinaryIO, track: Track) -> None:
    import openpyxl

    require_room(len(results.table.rows) + results.added, results.table.rows.width + len(results.header))
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("quests")
    for row in track(_rows(results), "Writing"):
        sheet.append([text_cell(sheet, text) for text in row])
    book.save(file)


def _rows(results: ResultColumns) -> Iterator[Row]:
    rows, blank = results.table.rows, [""] * len(results.header)
    for number, cells in results.beside_the_source():
        row = rows[number - 1]
        yield [*row, *[""] * (rows.width - len(row)), *(cells or blank)]
    for row, cells in results.below_the_source():
        yield [*row, *cells]
