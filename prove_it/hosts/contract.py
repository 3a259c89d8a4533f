"""What every host adapter takes and gives, in terms that no host owns."""

from __future__ import annotations

import os

from prove_it.base.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

START, PROMPT, STOP, CONFIG, END, OTHER = "start", "prompt", "stop", "config", "end", "other"
SUBAGENT_STOP, FOLDER = "subagent stop", "folder"  # a subagent wants to end; the session has changed its folder
MESSAGE = "message"  # the agent has said something; only the adapter hears of it, in `fill_in`


class Event(Record):
    kind: str
    session: str = ""  # untrusted text; empty if the host sent none
    cwd: str = ""
    turn: str = ""  # the host's turn id, if it has one
    transcript: str = ""
    prompt: str = ""
    by_person: bool = True  # false for a task notification, a subagent's prompt or an echo of our block
    message: str = ""  # the agent's words at a stop
    cumulative: bool = False  # `message` repeats the turn's earlier answers before the new one
    retry: bool = False  # the host says that a stop hook sent the agent back; false proves nothing
    resumed: bool = False  # a start that continues a session: resume or compact
    planning: bool = False
    background: list[str] = []  # descriptions of unfinished work that may still edit
    config_file: str = ""
    model: str = ""  # where the host names it
    agent: str = ""  # at SUBAGENT_STOP, its id; `cwd`, `transcript` and `message` are then the subagent's own
    stop_id: str = ""  # equal for all calls about one stop, and for no others; empty if the host gives no such mark
    registration: str = ""  # tells apart two registrations of the hook, such as a plugin's and the settings'


class Activity(Record):
    """What a stretch of the transcript shows. Paths are absolute, and need not exist."""

    written: list[str] = []  # files given to a tool that edits
    named: list[str] = []  # paths in shell commands that may write, and the folders that those ran in


def absolute(path: str, folder: str) -> str:
    """A path that the agent gave, as an Activity holds it."""
    if path == "~" or path.startswith("~/"):
        path = os.path.expanduser(path)
    return os.path.normpath(os.path.join(folder, path))


class Answer(Record):
    block: str = ""  # to the model at a stop; the reason for refusing a settings change
    warning: str = ""  # to the user
    context: str = ""  # to the model at session start


class Reply(Record):
    stdout: str = ""
    stderr: str = ""
    exit_code: int = 0


if TYPE_CHECKING:

    class Adapter(Protocol):
        """The part of a host's module that runs inside the hook."""

        events: dict[str, str]  # the kind of each event that we know, by the host's name for it

        def is_calling(self, payload: dict[str, Any], wired: str) -> bool:
            """Whether this host sent the payload to a hook that was wired for another."""

        def parse(self, payload: dict[str, Any]) -> Event:
            """Raises Refusal if the payload names no event, or a stop in a form that we do not know.

            A field of the wrong type counts as absent.
            """

        def fill_in(self, event: Event) -> None:
            """Add what the payload lacks. This may read files or wait, so call it only where there is a gate."""

        def reply(self, kind: str, answer: Answer) -> Reply: ...

        def only_read(self, event: Event, offset: int) -> bool:
            """Whether the transcript, from this byte on, is readable and shows nothing that could edit a file."""

        def activity(self, event: Event, offset: int) -> Activity:
            """Where the agent and its subagents may have written, by the transcript from this byte on."""

        def sandbox(self, event: Event, root: str, scratch: str) -> list[str]:
            """A command prefix that gives verify.sh the agent's rights, plus writing to `scratch`; [] for none.

            Raises Refusal if the agent is sandboxed and that cannot be reproduced.
            """

        def note_settings(self, event: Event) -> None:
            """Remember the settings in force, which `switches_off` compares against.

            Call it in an armed tree at every START and PROMPT, and at a CONFIG that is let through.
            """

        def switches_off(self, event: Event) -> str:
            """How the changed settings file would turn the gate off or weaken it; empty if it would not."""
