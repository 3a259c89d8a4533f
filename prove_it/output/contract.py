"""What is read from the output and the reports of a check."""

from __future__ import annotations

from prove_it.base.record import Record
from prove_it.ratchet import Fact


class Counts(Record):
    """Summed over every test runner's summary in one output."""

    ran: int  # passed or failed
    skipped: int  # skipped, ignored, pending, todo, expected to fail or deselected
    failed: int = 0  # by the last summary of each runner, so that a retry that passed counts as passed


class FailedTest(Record):
    path: str  # as the tool printed it, so perhaps relative to a subfolder or absolute; empty if it printed none
    name: str  # the bare function name or title, without class, suite or parameters; empty if the whole file failed


class NamedFailure(Record):
    """One failure, by a name that it keeps from run to run and from one checkout to the next."""

    name: str  # one printable line: a test's id with its parameters; or file, rule and message, with no line number
    fact: Fact
    count: int = 1  # how often it occurs, as one lint error may in one file
    tool: str = ""
    test: FailedTest | None = None
    package: str = ""  # the prefix of its lines in a monorepo's output, with which `name` begins


class Reading(Record):
    """What a command's output says. All text is plain and redacted."""

    facts: list[Fact] = []  # the first 20
    total: int = 0  # how many failures there are in all
    lines: list[str] = []  # at most 20 lines that show what the facts leave out
    tests: list[FailedTest] = []  # the first 200
    counts: Counts | None = None
    failures: list[NamedFailure] = []  # all of them
    accounted: bool = False  # `failures` add up to the tools' own totals, and nothing else went wrong, such as a crash
    unfinished: str = ""  # the name of a test runner that started and never printed its summary
    obstacle: str = ""  # why nothing could be checked: a program that is missing, or a daemon that is off
    doubt: str = ""  # why `accounted` is false, as a clause for a person to read
