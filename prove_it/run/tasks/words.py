"""What the readers share: the words of a call, and the files of a folder."""

from __future__ import annotations

import os
import re
from itertools import pairwise, takewhile

from prove_it.base.files import read_or_empty

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

UNKNOWN = "?"  # stands for commands that cannot be told
FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd", "--directory")
_OTHER_FILE = r"-[cdfgt]|--(?:conf|root|(?:just|nox|rake|task)?file|working-dir)"


def text_of(folder: str, *names: str) -> str:
    """Of the first of those files that is there."""
    found = next(filter(None, (read_or_empty(os.path.join(folder, name)) for name in names)), b"")
    return os.fsdecode(found).replace("\r\n", "\n").replace("\\\n", " ")


def data_of(folder: str, *names: str) -> Any:
    from prove_it.syntax.documents import load

    return load(names[0], text_of(folder, *names)) or {}


def operands(words: list[str]) -> list[str]:
    return [
        word
        for before, word in pairwise(takewhile("--".__ne__, words))
        if re.fullmatch(r"\w[\w:./-]*", word) and before not in (*FOLDER_OPTIONS, "-f") and not word.isdigit()
    ]


def names_other_file(words: list[str]) -> bool:
    return any(re.match(_OTHER_FILE, word) for word in takewhile("--".__ne__, words))
