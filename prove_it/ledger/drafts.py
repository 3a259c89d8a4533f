"""Write a large file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from prove_it.base.files import remove


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """An owner-only draft that takes the place of `path` if the block ends well."""
    descriptor, draft = tempfile.mkstemp(".tmp", ".prove-it-", os.path.dirname(os.path.abspath(path)))
    try:
        with open(descriptor, "wb") as file:
            yield file
        os.replace(draft, path)
    finally:
        remove(draft)
