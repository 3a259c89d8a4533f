"""The payloads and replies that most hosts took over from Claude Code. A host's adapter overrides what differs."""

from __future__ import annotations

import os

from prove_it.base import builtin
from prove_it.base.errors import Refusal
from prove_it.base.worktree import WorkTree, find_root
from prove_it.hosts.contract import CONFIG, OTHER, START, STOP, SUBAGENT_STOP, Activity, Answer, Event, Reply
from prove_it.hosts.transcript import Transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Dialect:
    """See `Adapter` in contract.py."""

    events: dict[str, str]
    transcript = Transcript()

    def is_calling(self, payload: dict[str, Any], wired: str) -> bool:
        return False

    def parse(self, payload: dict[str, Any]) -> Event:
        name = text(payload, "hook_event_name")
        if not name:
            raise Refusal("the payload has no hook_event_name")
        if name not in self.events and _looks_like_a_stop(name, payload):
            raise Refusal(f"the host sent a stop in a form that prove-it does not know ({name})")
        event = Event(
            kind=self.events.get(name, OTHER),
            session=text(payload, "session_id"),
            cwd=text(payload, "cwd"),
            transcript=text(payload, "transcript_path"),
            prompt=text(payload, "prompt"),
            by_person=not is_our_block(text(payload, "prompt")),
            message=text(payload, "last_assistant_message"),
            retry=payload.get("stop_hook_active") is True,
            resumed=payload.get("source") in ("resume", "compact"),
            planning=payload.get("permission_mode") == "plan",
            model=text(payload, "model"),
            registration="plugin" if "CLAUDE_PLUGIN_ROOT" in os.environ else "settings",
        )
        if event.kind == SUBAGENT_STOP:
            event.agent, event.transcript = text(payload, "agent_id"), text(payload, "agent_transcript_path")
        elif text(payload, "agent_id"):  # a subagent's other events would pass for the session's own
            event.kind, event.by_person = OTHER, False
        return event

    def fill_in(self, event: Event) -> None:
        """Most payloads say all that there is to know."""

    def reply(self, kind: str, answer: Answer) -> Reply:
        """Only keys that the event knows: Codex discards a reply with others, and a block elsewhere eats the prompt."""
        fields: dict[str, Any] = {}
        if answer.block and kind in (STOP, SUBAGENT_STOP, CONFIG):
            fields.update(decision="block", reason=answer.block)
        if answer.warning:
            fields["systemMessage"] = answer.warning
        if answer.context and kind == START:
            fields["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": answer.context}
        # For a stop that was not understood, the caller may be a host that shows nothing but stderr.
        return Reply(stdout=json_line(fields), stderr=text_line(answer.warning) if kind == OTHER else "")

    def only_read(self, event: Event, offset: int) -> bool:
        return self.transcript.only_read(event, offset)

    def activity(self, event: Event, offset: int) -> Activity:
        return self.transcript.activity(event, offset)

    def sandbox(self, event: Event, root: str, scratch: str) -> list[str]:
        return []

    def note_settings(self, event: Event) -> None:
        """Most hosts read their hooks once, at launch."""

    def switches_off(self, event: Event) -> str:
        return ""


def text(payload: dict[str, Any], key: str) -> str:
    value = payload.get(key)
    return value if isinstance(value, str) else ""


def workspace(folders: object) -> str:
    """An editor may have several folders open: the first that is in an armed work tree, or else the first."""
    paths = [path for path in folders if isinstance(path, str)] if isinstance(folders, list) else []
    armed = (path for path in paths if (root := find_root(path)) and WorkTree(root).armed())
    return next(armed, "".join(paths[:1]))


def _looks_like_a_stop(name: str, payload: dict[str, Any]) -> bool:
    name = name.lower().replace("_", "")
    if name.startswith(("subagent", "teammate")) or name == "stopfailure":
        return False
    if "stop_hook_active" in payload or "last_assistant_message" in payload:
        return True
    return name.endswith(("stop", "afteragent", "idle", "turnend", "agentend"))


def is_our_block(prompt: str) -> bool:
    """Several hosts hand a block back as if it were a prompt."""
    if not prompt.lstrip().startswith("prove-it"):
        return False
    from prove_it.base.blocks import AUTOMATED

    return AUTOMATED in prompt


def text_line(words: str) -> str:
    return words + "\n" if words else ""


def json_line(fields: dict[str, Any]) -> str:
    return builtin.dumps(fields) + "\n" if fields else ""
