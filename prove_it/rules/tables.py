"""Tables of cases that stand outside the tests which run over them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prove_it.rules.source import Source, elements, squeeze
from prove_it.rules.suite import Suite, masked

USE = r"(?:\b(?:of|in|range) &?|\.(?:each|for)\(|parametrize\([^()]{1,200}?,\s*|params=)%s\s*[){:,]|\b%s\.forEach\("
TABLE = r" = (?:&?\[(?!\])|\[\](?:\w+|struct ?\{[^{}]{0,999}\})\{)"
MOST = 100


def lost_rows(suite: Suite) -> Iterator[tuple[str, str, str, int]]:
    """Each row that left a table which gained none: the path, the table's name, the row, and how many are left."""
    for path in suite.paths:
        old, new = (masked(path, read(path) or "") for read in (suite.diff.old, suite.diff.new))
        if new.code.count(",") >= old.code.count(","):
            continue
        now = _tables(new)
        for (name, place), rows in _tables(old).items():
            left = now.get((name, place), rows)
            kept = set(map(squeeze, left))
            if kept < set(map(squeeze, rows)) and re.search(USE % (name, name), new.code):
                yield from ((path, name, row, len(left)) for row in rows if squeeze(row) not in kept)


def _tables(source: Source) -> dict[tuple[str, int], list[str]]:
    """The rows of each list, by its name and by how many of that name come before it."""
    found: dict[tuple[str, int], list[str]] = {}
    for head in list(re.finditer(TABLE, source.code))[:MOST]:
        target = source.code[max(0, head.start() - 200) : head.start()].rpartition("\n")[2].partition(":")[0]
        for name in re.findall(r"\w+", target)[-1:]:
            found[name, sum(name == other for other, _ in found)] = elements(source, head.end() - 1)[0]
    return found
