"""What the evidence layer takes from the gate and gives back."""

from __future__ import annotations

from prove_it.base.record import Record
from prove_it.ratchet import Fact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol


class Counts(Record):
    """Summed over every test runner's summary in one output."""

    ran: int  # passed or failed
    skipped: int  # skipped, ignored, pending, todo, expected to fail or deselected


class FailedTest(Record):
    path: str  # as the tool printed it, so perhaps relative to a subfolder or absolute; empty if it printed none
    name: str  # the bare function name or title, without class, suite or parameters; empty if the whole file failed


class Reading(Record):
    """What the output of a failed command says. All text is plain and redacted."""

    facts: list[Fact] = []  # the first 20
    total: int = 0  # how many failures there are in all
    lines: list[str] = []  # at most 20 telling lines that the facts leave out; with no facts and none telling, the last
    tests: list[FailedTest] = []  # the first 200
    counts: Counts | None = None


class Finding(Record):
    """A Fact that asks for a person's review."""

    rule: str
    field: str  # names the path and the test or setting, but no line number, so that it survives unrelated edits
    expected: str
    actual: str
    path: str

    def __str__(self) -> str:
        return f"[{self.rule}] {Fact(self.field, self.expected, self.actual)}"


if TYPE_CHECKING:

    class Diff(Protocol):
        """Two versions of a tree. Reading a file costs a round trip to git, so filter `paths` first."""

        @property
        def paths(self) -> list[str]:
            """Every added, changed or removed path, relative to the root. A rename is a removal and an addition."""

        def old(self, path: str) -> str | None:
            """The text of any file, changed or not; None if it is absent or over 2 MB."""

        def new(self, path: str) -> str | None: ...

        def mentions(self, word: str) -> list[str]:
            """Paths in the new tree whose text holds this whole word. Searches the tree: slow."""
