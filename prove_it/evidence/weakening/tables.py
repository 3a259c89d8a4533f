"""Tables of cases that stand outside the tests which run over them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prove_it.evidence.weakening.source import Source, elements, squeeze
from prove_it.evidence.weakening.suite import Suite, masked

USE = r"(?:\b(?:of|in|range) &?|\.(?:each|for)\(|parametrize\([^()]{1,200}?,\s*|params=)(\w+)\s*[){:,]"
TABLE = r"\b%s(?:: [^=\n]{1,200})? = (?:&?\[(?!\])|\[\](?:\w+|struct ?\{[^{}]{0,999}\})\{)"
MOST = 30


def lost_rows(suite: Suite) -> Iterator[tuple[str, str, str, int]]:
    """Each row that left a table which gained none: the path, the table's name, the row, and how many are left."""
    for path in suite.paths:
        old, new = (masked(path, read(path) or "") for read in (suite.diff.old, suite.diff.new))
        if len(new.code.split()) >= len(old.code.split()):
            continue
        names = {*re.findall(USE, new.code), *re.findall(r"\b(\w+)\.forEach\(", new.code)}
        for name in sorted(names)[:MOST]:
            before, after = _tables(name, old), _tables(name, new)
            for rows, left in zip(before, after, strict=True) if len(before) == len(after) else ():
                kept = set(map(squeeze, left))
                if kept < set(map(squeeze, rows)):
                    yield from ((path, name, row, len(left)) for row in rows if squeeze(row) not in kept)


def _tables(name: str, source: Source) -> list[list[str]]:
    heads = list(re.finditer(TABLE % name, source.code))[:MOST]
    return [elements(source, head.end() - 1)[0] for head in heads]
