"""A JSON array: of items, or of objects that are read as rows."""

from __future__ import annotations

import json
import re
from itertools import chain, islice
from pathlib import Path
from typing import Any

from prove_it.base.errors import Refusal
from prove_it.quests.records import Source
from prove_it.quests.sources.header import column_index
from prove_it.quests.sources.table import Table, collect
from prove_it.quests.sources.text import lines_of

_FENCED = re.compile(r"(?s)\s*```+ ?\w*\s*\n(.*)\n\s*```+\s*")


def values_of(path: Path) -> list[Any] | None:
    """None for a file that is not named .json and is no array, such as a list whose first line is "[bug] ..."."""
    named = path.suffix.lower() == ".json"
    if not named and (path.suffix or not "".join(islice(lines_of(path), 5)).lstrip().startswith("[")):
        return None
    text = "".join(lines_of(path))
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        if named or re.match(r'\s*\[\s*["{]', text):
            raise Refusal(f"{path.name} is not valid JSON: {error}. Mend it, or name a text list .txt") from error
        return None
    if not isinstance(values, list):
        raise Refusal(f"{path.name} is no JSON array. Pick the array out, as in --from-command 'jq .items {path.name}'")
    return values


def read(values: list[Any], source: Source, name: str) -> Table:
    objects = [value for value in values if isinstance(value, dict)]
    if not objects:
        if source.column:
            raise Refusal(f"--col does not apply to {name}, whose array holds no objects. Leave it out")
        return Table(collect(([_text(value, name)] for value in values), name))
    if len(objects) < len(values):
        raise Refusal(f"the array in {name} mixes objects with other values. Make them all objects, or all texts")
    keys = list(dict.fromkeys(key for each in objects for key in each))
    if not any(key.strip() for key in keys):
        raise Refusal(f"the objects in {name} have no keys. Give each a key that names its item")
    rows = ([_text(each.get(key), name) for key in keys] for each in objects)
    table = Table(collect(chain([[_text(key, name) for key in keys]], rows), name), header_row=1)
    wanted = [source.column or "A", *(source.more_columns or [])]
    first, *more = (column_index(table, each, name) for each in wanted)
    return table.replace(column=first, more_columns=more, notes=[f"Read the key {table.names()[first]!r}."])


def _text(value: object, name: str) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if "\0" in text:
        raise Refusal(f"a value in {name} holds a NUL character. Take it out")
    return text
