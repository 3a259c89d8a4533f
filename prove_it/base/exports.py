"""One message for an export that cannot be written, whichever library trips over it."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from prove_it.base.errors import Refusal


@contextmanager
def exporting(target: object) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError):
            cause = error.strerror or str(error)
        elif type(error).__name__ == "SerialisationError":  # a full disk, where openpyxl finds lxml installed
            cause = f"{error} in {tempfile.gettempdir()}"
        else:
            raise
        # openpyxl leaves its writers open, and each would fail again, with a traceback, when it is collected.
        sys.unraisablehook = lambda _: None
        raise Refusal(f"cannot write {target}: {cause}; free some space, or export elsewhere") from error
