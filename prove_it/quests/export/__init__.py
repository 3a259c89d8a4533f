"""Write a list out: a copy of its source with the results beside each item, or JSON lines."""

from __future__ import annotations

import os
from pathlib import Path
from typing import BinaryIO

from prove_it.base.errors import Refusal
from prove_it.base.exports import exporting
from prove_it.base.files import Draft
from prove_it.base.text import count
from prove_it.quests.export import formats
from prove_it.quests.export.formats import as_json
from prove_it.quests.export.matching import CHANGED, Matching
from prove_it.quests.export.results import ResultColumns
from prove_it.quests.export.target import check_target, mode_for
from prove_it.quests.records import QuestList
from prove_it.quests.sources import WORKBOOKS
from prove_it.quests.sources.table import Track
from prove_it.quests.store import Store

__all__ = ["as_json", "export"]


def export(store: Store, quests: QuestList, target: Path, force: bool, track: Track) -> list[str]:
    """Returns notes for the user."""
    if (suffix := target.suffix.lower()) not in (".jsonl", ".csv", ".tsv", *WORKBOOKS):
        raise Refusal(f"cannot tell a format from the name {target.name}. End it in .xlsx, .csv or .jsonl")
    check_target(store, quests, target, force)
    with exporting(target), Draft(os.path.realpath(target), mode_for(store, quests, target)) as file:
        matching = Matching(store, quests, track)
        notes = _write(matching, quests, suffix, file, track)
        file.flush()
        os.fsync(file)
    if matching.changed:
        edited = count(matching.changed, "row")
        notes.append(f"Marked {edited} {CHANGED}: the cells are not those that were judged. Scan the source again.")
    return [*matching.notes, *notes]


def _write(matching: Matching, quests: QuestList, suffix: str, file: BinaryIO, track: Track) -> list[str]:
    if suffix == ".jsonl":
        formats.write_lines(matching, file, track)
        return []
    results = ResultColumns(matching, quests)
    write = formats.write_workbook if suffix in WORKBOOKS else formats.write_csv
    write(results, suffix, file, track)
    return results.notes()
