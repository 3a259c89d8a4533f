"""What one run of verify.sh showed."""

from __future__ import annotations

from prove_it.base.record import Record
from prove_it.evidence.contract import Counts, FailedTest, Reading
from prove_it.ratchet import FAIL, PASS, REVIEW, Fact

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


PARTS = (Run, Check, Reading, Fact, Counts, FailedTest)


def unchecked(name: str, expected: str, actual: str, seconds: float = 0) -> Check:
    return Check(name, REVIEW, None, seconds, Reading([Fact(name, expected, actual)], 1))
