"""Small files in which an adapter keeps something from one event to the next."""

from __future__ import annotations

import os

from prove_it.base.files import private_dir, remove, write_atomic

_KEPT = 200  # files in a folder


def keep(path: str, content: bytes) -> None:
    try:
        oldest_first = sorted(os.scandir(private_dir(os.path.dirname(path))), key=lambda entry: entry.stat().st_mtime)
    except FileNotFoundError:
        oldest_first = []  # another session is pruning
    for entry in oldest_first[:-_KEPT]:
        remove(entry.path)
    write_atomic(path, content, sync=False)
