"""Read what a check printed: Facts for a red one, test counts for any."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.output.contract import Counts, Reading


def read(path: str, root: str = "") -> Reading:
    """What the output file of a failed command says. Absolute paths below `root` are made relative to it."""
    from prove_it.output.reading import read_failure

    return read_failure(path, root)


def counts(path: str) -> Counts | None:
    """How many tests ran and how many did not, or None if no test runner said."""
    if not os.path.getsize(path):
        return None
    from prove_it.output.pages import pages
    from prove_it.output.summaries import Tally

    tally = Tally()
    for page in pages(path):
        tally.add(page)
    return tally.counts()
