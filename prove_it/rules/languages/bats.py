"""Shell tests written for bats."""

from __future__ import annotations

import re

from prove_it.rules.languages import Language, Unit
from prove_it.rules.source import DOUBLE_QUOTED, SINGLE_QUOTED, Source


def units(path: str, raw: str, source: Source) -> list[Unit]:
    heads = list(re.finditer(r'(?m)^@test +("+)', source.code))
    limits = [*(head.start() for head in heads[1:]), len(source.code)]
    return [
        Unit(path, "", source.text[head.start(1) + 1 : head.end() - 1], source.cut(head.end(), limit))
        for head, limit in zip(heads, limits, strict=False)
    ]


LANGUAGE = Language(
    literals="|".join((r"#(?<!\S#)[^\n]*", DOUBLE_QUOTED, SINGLE_QUOTED)),
    units=units,
    assertion=r"(?<!if )\[\[? |\b(?:assert|refute)\w*|\b(?:grep|diff|cmp|test) ",
    skip_call=r"\bskip\b",
    indented=True,
)
