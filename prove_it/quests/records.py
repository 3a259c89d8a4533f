"""What the store keeps. Standard library only, because the hook reads it."""

from __future__ import annotations

from prove_it.base import worktree
from prove_it.base.record import Record
from prove_it.quests.place import portable
from prove_it.ratchet import MAX_TRIES, Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LEASE_SECONDS = 1800
TIMEOUT_SECONDS = 300


class Source(Record):
    """What a list was last scanned from, and how."""

    path: str
    column: str | None = None
    sheet: str | None = None
    header_row: int | None = None  # None to find it; 0 if there is none
    glob: str | None = None


class Terms(Record):
    """How a list is judged, as given to `quest scan`. Only a person changes it."""

    gate: str = ""  # a built-in gate, or else:
    command: str = ""
    settings: dict[str, str] = {}
    prompt: str = ""
    example: str = ""
    required: list[str] = []
    reviewers: list[str] = []
    pinned: list[str] = []
    tries: int = MAX_TRIES
    timeout: float = TIMEOUT_SECONDS


class QuestList(Record):
    name: str
    source: Source
    terms: Terms
    earlier_sources: list[str] = []  # no export may overwrite these either
    directory: str = "."  # where it was scanned, and so where its commands run
    options: dict[str, Any] = {}  # from Gate.configure
    guide: dict[str, Any] = {}  # from Gate.guide
    pins: dict[str, str] = {}  # the hash of each of the gate's scripts
    confirmed_by: str = ""  # the person who last changed the gate
    lease: float = LEASE_SECONDS


class Quest(Record):
    id: int
    list_name: str
    item: str
    columns: dict[str, str]
    data: dict[str, Any]
    progress: Progress
    answer: dict[str, str] | None  # the last submission
    cwd: str  # where that was submitted
    objected: bool  # reviewers have sent it back once
    settled_by: str  # the person who ruled on it, and when


class Worker(Record):
    """Who asks for a quest. Subagents share their session, and tell themselves apart by name."""

    owner: str = ""  # empty outside an agent's shell
    name: str = ""
    program: str = "prove-it"  # how this worker's shell reaches us


def owner_of(host: str, session: str, cwd: str, root: str) -> str:
    """A host whose shell has no session id (Gemini) is known by its work tree."""
    return f"{host}:{session}" if session else f"{host}@{portable(worktree.find_root(cwd) or root, root)}"
