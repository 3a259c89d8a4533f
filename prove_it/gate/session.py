"""What is remembered of one agent session: its turn, and its view of each work tree that it was seen in."""

from __future__ import annotations

import os
import time

from prove_it.base.record import Record
from prove_it.base.worktree import WorkTree
from prove_it.state import store
from prove_it.state.store import Form


class Turn(Record):
    name: str = ""
    host_id: str = ""  # unlike the name, this changes when a task notification continues the turn
    open: bool = False
    began: float = 0
    transcript_offset: int = 0
    blocks: int = 0
    count_lost: bool = False  # we have blocked before and no longer know how often, so we must not block again
    echo: str = ""  # the first line of our last block; Gemini hands a block back as if it were a prompt
    heard: tuple[int, str] = (0, "")  # length and digest of the last message; Gemini repeats it before the next


class View(Record):
    """Snapshots are named by id."""

    baseline: str = ""  # empty if there is none: then the gate runs
    since: float = 0
    base: str = ""  # PROVE_IT_BASE
    script: str = ""  # the verify.sh that a changed one is held against
    own_script: bool = False  # the agent created it
    rules: dict[str, str] = {}  # the ignore rules at session start
    protected: str = ""  # the tree at session start, plus all later changes that were not the agent's
    turn_start: str = ""
    last: str = ""  # as the agent last left it
    owed: bool = False
    inherited: bool = False  # `base`, `script` and `protected` come from an earlier session's debt
    reported: str = ""  # a tree that the user has been told is red
    debt_told: float = 0
    announced: list[str] = []  # keys of findings
    marks: str = ""  # stat data of git's reflogs, and below, how far they have been read
    reflog: str = ""
    stashes: list[str] = []
    tips: list[str] = []  # of local branches, whose commits are not the agent's
    before_merge: list[str] = []  # `protected` and `script` before a merge that may yet be aborted
    commits: list[str] = []  # the agent's, this session
    unsettled: list[str] = []  # its commits and stashes since the baseline
    left: list[str] = []  # those that it has switched away from
    pulled: bool = False  # others' commits have come in since the baseline
    tries: dict[str, int] = {}  # this and the rest: for the present turn
    blocked_for: list[str] = []
    caught: bool = False  # blocked, and not let go since


class Session(Record):
    began: float = 0
    turn: Turn = Turn()
    views: dict[str, View] = {}  # by root
    visited: list[str] = []  # roots where it was seen at a moment when no baseline could be taken
    defers: int = 0
    working: bool = False  # background work was running at the last stop
    holding: str = ""  # the quest list that it was last sent back to
    transcript_read: int = 0  # its size at the last allowed stop
    debt_told: float = 0  # of a disarmed work tree, which has no view
    last_word: str = ""  # an `unverified` or `review`, to repeat when the session ends
    answered: float = 0  # this and the rest: the last stop, in case a second registration of the hook asks too
    payload: str = ""
    askers: list[str] = []
    block: str = ""
    warning: str = ""

    def new_turn(self, host_id: str, transcript_offset: int) -> None:
        self.turn = Turn(_name(host_id), host_id, True, time.time(), transcript_offset)
        for view in self.views.values():
            view.tries, view.blocked_for, view.caught = {}, [], False

    def trees(self) -> list[WorkTree]:
        return [WorkTree(root) for root in self.views if os.path.exists(f"{root}/.git")]


def load(path: str) -> Session | None:
    return store.load(path, Session)


def blank() -> Session:
    return Session(time.time(), Turn(_name(""), began=time.time()))


def _name(host_id: str) -> str:
    return host_id[:100] or os.urandom(6).hex()


for _kind in (Session, Turn, View):
    Form(_kind, _kind.__name__, " ".join(_kind.__annotations__))
