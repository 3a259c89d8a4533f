"""A count of what was stored since the last pruning, so that nobody has to walk the state to learn that it is due."""

from __future__ import annotations

import os

from prove_it.base.files import remove, state_dir

BLOCK = 4096  # the least that a file takes on disk


def note(size: int) -> None:
    """The count is a file's length, one byte a block, since appending needs no lock."""
    try:
        with open(os.open(_path(), os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb") as file:
            file.write(b"." * (size // BLOCK + 1))
    except OSError:  # whoever stores the data itself reports a folder that cannot be written
        return


def noted() -> int:
    """In bytes."""
    try:
        return os.path.getsize(_path()) * BLOCK
    except FileNotFoundError:
        return 0


def reset() -> None:
    remove(_path())


def _path() -> str:
    return f"{state_dir()}/grown"
