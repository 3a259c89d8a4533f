"""What one run of verify.sh showed."""

from __future__ import annotations

from prove_it.base.record import Record
from prove_it.output.contract import Counts, FailedTest, Reading
from prove_it.ratchet import FAIL, PASS, REVIEW, Fact
from prove_it.state.store import Form

GAP = "\x1f"  # joins a check's folder and arguments into its call


class Check(Record):
    """A declared check, or the script as a whole under the name verify.sh."""

    name: str
    verdict: str  # PASS, FAIL, or REVIEW for "could not check"
    exit_code: int | None = None
    seconds: float = 0
    reading: Reading = Reading()
    call: str = ""  # redacted
    inputs: list[str] = []  # pathspecs, relative to `folder`
    folder: str = ""
    reused: bool = False
    known: str = ""  # if it is green only because its failures are known: the digest of that list
    slow: bool = False  # it was left out as `--slow`, or only its `--quick` ran for that reason
    partial: bool = False  # its whole command did not run, so its counts and its mended failures say nothing
    failures_file: str = ""  # where `reading.failures` are stored


class Run(Record):
    checks: list[Check]
    exit_code: int | None = None
    seconds: float = 0
    finished: float = 0
    log: str = ""
    tree: str = ""  # the id of the snapshot that was checked
    after: str = ""  # and of the one that the run left
    script: str = ""
    base: str = ""
    stable: bool = True  # false if files changed under it, so that it proves no tree
    by_hook: bool = False
    environment: str = ""  # a digest

    @property
    def verdict(self) -> str:
        verdicts = {check.verdict for check in self.checks}
        return FAIL if FAIL in verdicts else REVIEW if REVIEW in verdicts else PASS

    def having(self, verdict: str) -> list[Check]:
        return [check for check in self.checks if check.verdict == verdict]


Form(Fact, "fact", "field expected actual")
Form(Counts, "counts", "ran skipped failed")
Form(FailedTest, "test", "path name")
Form(Reading, "reading", "facts total lines tests counts accounted unfinished obstacle")
Form(
    Check, "check", "name verdict exit_code seconds reading call inputs folder reused known slow partial failures_file"
)
Form(Run, "run", "checks exit_code seconds finished log tree after script base stable by_hook environment")


def unchecked(name: str, expected: str, actual: str, seconds: float = 0) -> Check:
    return Check(name, REVIEW, None, seconds, Reading([Fact(name, expected, actual)], 1))
