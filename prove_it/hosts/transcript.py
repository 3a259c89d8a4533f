"""Stream a host's transcript: one JSON record a line, often 100 MB in all."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_LONGEST_LINE = 4 << 20


def lines(path: str, offset: int, marker: bytes) -> Iterator[bytes]:
    """The lines that hold `marker`; the rest are never parsed. An overlong line comes in pieces, which are no JSON."""
    if not os.path.isfile(path):  # opening a pipe would hang
        return
    with open(path, "rb", buffering=1 << 18) as file:
        file.seek(offset)
        while line := file.readline(_LONGEST_LINE):
            if marker in line:
                yield line


def all_harmless(path: str, offset: int, marker: bytes, judge: Callable[[Any], bool | None]) -> bool:
    """Whether the agent did something, and only what `judge` approves. It gives None for records not the agent's."""
    seen = False
    try:
        for line in lines(path, offset, marker):
            harmless = judge(json.loads(line))
            if harmless is False:
                return False
            seen = seen or harmless is True
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False  # a record of a shape we do not know may be an edit
    return seen
