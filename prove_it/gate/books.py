"""What is remembered of one work tree across sessions: its debt, its last verdict and its open findings."""

from __future__ import annotations

import time

from prove_it.base.builtin import digest
from prove_it.base.lock import Lock
from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree
from prove_it.gate.session import View
from prove_it.output.contract import FailedTest
from prove_it.ratchet import Fact
from prove_it.rules.contract import Finding
from prove_it.state import runs as runs
from prove_it.state import store
from prove_it.state.store import Form

UNARMED, UNCHANGED, VERIFIED, UNVERIFIED, REVIEW = (
    "unarmed",
    "unchanged",
    "verified",
    "unverified",
    "review",
)  # verdicts
DISARMED = "verify.sh was deleted or lost its run bit"
RUNNING = "a run of verify.sh was started and never finished"
SESSIONS_KEPT = 50


class Held(Record):
    """What a session is held against, in the terms of its View."""

    baseline: str = ""
    protected: str = ""
    script: str = ""
    base: str = ""


class Debt(Record):
    why: str
    stamp: float
    terms: Held  # `baseline` is the last tree that owed nothing
    left: str  # the tree as the last one left it


class OpenTurn(Record):
    start: str
    terms: Held
    prompted: bool  # if not, the session has only been launched


class Quest(Record):
    name: str
    state: str
    tries: int = 0
    locked: bool = False
    facts: list[Fact] = []
    lines: list[str] = []
    total: int = 0
    seconds: float = 0
    reused: bool = False


class Filed(Record):
    """A finding, with what it takes to see later whether it has been undone."""

    finding: Finding
    source: str  # which kind of evidence made it
    blocks: bool = False
    check: str = ""
    protected: str = ""
    script: str = ""
    tests: list[FailedTest] = []
    floor: list[int] = []  # tests run and skipped
    branch: str = ""

    @property
    def key(self) -> str:
        return digest(f"{self.finding.rule}\0{self.finding.field}")


class Books(Record):
    root: str = ""
    fired: dict[str, float] = {}  # host -> when
    present: dict[str, float] = {}  # session -> when it was last seen here; negative once it has ended
    debt: Debt | None = None
    accepted: str = ""  # a tree without verify.sh that a person has accepted
    base: str = ""  # of the latest session, so that its agent's `prove-it run` checks what the hook would
    open: dict[str, OpenTurn] = {}  # by session: turns that have not stopped yet
    verdict: str = ""
    reason: str = ""  # for an `unverified` that leaves no debt
    turn: str = ""
    quests: list[Quest] = []
    findings: list[Filed] = []
    unstable: list[str] = []  # digests of paths already named as changing in every run

    def owe(self, why: str, view: View) -> Debt:
        terms = _held(view).replace(baseline=self.debt.terms.baseline) if self.debt else _held(view)
        self.debt, self.verdict = Debt(why, time.time(), terms, view.last), UNVERIFIED
        return self.debt

    def open_turn(self, view: View, host: str, session: str, prompted: bool) -> None:
        self.seen(host, session)
        self.base = view.base
        self.open = {key: turn for key, turn in self.open.items() if turn.prompted and key in self.present}
        self.open[session] = OpenTurn(view.turn_start, _held(view), prompted)

    def notice_unfinished(self, now: str, why: str) -> None:
        """A host that is killed in mid-turn sends no event at all, so the next session has to notice."""
        for key in [key for key, turn in self.open.items() if turn.prompted and turn.start != now]:
            terms = self.open.pop(key).terms
            self.debt, self.verdict = self.debt or Debt(why, time.time(), terms, now), UNVERIFIED

    def seen(self, host: str, session: str) -> None:
        self.fired[host] = self.present[session] = time.time()
        if len(self.present) > SESSIONS_KEPT:
            del self.present[min(self.present, key=lambda key: self.present[key])]


def _held(view: View) -> Held:
    return Held(view.baseline, view.protected, view.script, view.base)


def read(tree: WorkTree) -> Books:
    return read_at(tree.state)


def read_at(folder: str) -> Books:
    return store.load(f"{folder}/books", Books) or Books()


class Editing(Lock):
    """`with Editing(tree) as entry:` changes `entry.books` under a lock and saves them."""

    def __init__(self, tree: WorkTree) -> None:
        super().__init__(f"{tree.state}/books.lock")
        self.tree = tree

    def __enter__(self) -> Editing:
        super().__enter__()
        self.books = read(self.tree)
        self.books.root = self.tree.root
        return self

    def __exit__(self, *error: object) -> None:
        try:
            if error[0] is None:
                store.save(f"{self.tree.state}/books", self.books)
        finally:
            super().__exit__()


for _kind in (Books, Held, Debt, OpenTurn, Quest, Filed, Finding):
    Form(_kind, _kind.__name__, " ".join(_kind.__annotations__))
