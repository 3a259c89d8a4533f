"""The payloads and replies that most hosts took over from Claude Code. A host's adapter overrides what differs."""

from __future__ import annotations

import os

from prove_it.base import builtin
from prove_it.base.errors import Refusal
from prove_it.base.notice import AUTOMATED
from prove_it.hosts.contract import CONFIG, OTHER, START, STOP, SUBAGENT_STOP, Activity, Answer, Event, Reply
from prove_it.hosts.transcript import Transcript

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Dialect:
    events: dict[str, str]  # the kind of each event that we know, by the host's name for it
    transcript = Transcript()

    def parse(self, payload: dict[str, Any]) -> Event:
        name = text(payload, "hook_event_name")
        if not name:
            raise Refusal("the payload has no hook_event_name")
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

    def reply(self, kind: str, answer: Answer) -> Reply:
        """Only keys that the event knows: Codex discards a reply with others, and a block elsewhere eats the prompt."""
        fields: dict[str, Any] = {}
        if answer.block and kind in (STOP, SUBAGENT_STOP, CONFIG):
            fields.update(decision="block", reason=answer.block)
        if answer.warning:
            fields["systemMessage"] = answer.warning
        if answer.context and kind == START:
            fields["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": answer.context}
        return Reply(stdout=json_line(fields))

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


def is_our_block(prompt: str) -> bool:
    """Several hosts hand a block back as if it were a prompt."""
    return prompt.lstrip().startswith("prove-it") and AUTOMATED in prompt


def json_line(fields: dict[str, Any]) -> str:
    return builtin.dumps(fields) + "\n" if fields else ""
