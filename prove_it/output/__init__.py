"""Read what a check printed: Facts for a red one, test counts for any."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.output.contract import Counts, NamedFailure, Reading


def read(path: str, root: str = "", reports: str = "", failed: bool = True) -> Reading:
    """What a command's output file says. Absolute paths below `root` are made relative to it."""
    from prove_it.output.contract import Reading

    if not failed and not ((said := counts(path)) and said.failed):
        return Reading(counts=said)
    from prove_it.output.reading import read_failure

    return read_failure(path, root)


def rerun_command(failures: list[NamedFailure], command: list[str] | None = None) -> str:
    """A quoted shell command that runs those tests again, started as `command` starts the tool. Empty if unknown."""
    from prove_it.output import rerun

    return rerun.rerun_command(failures, command or [])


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
