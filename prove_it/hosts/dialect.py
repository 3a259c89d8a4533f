"""The payload fields and the reply format that the hosts have in common."""

from __future__ import annotations

from prove_it.base import builtin
from prove_it.base.errors import Refusal
from prove_it.hosts.contract import CONFIG, OTHER, START, STOP, Answer, Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def text(payload: dict[str, Any], key: str) -> str:
    value = payload.get(key)
    return value if isinstance(value, str) else ""


def parse(payload: dict[str, Any], kinds: dict[str, str]) -> Event:
    name = text(payload, "hook_event_name")
    if not name:
        raise Refusal("the payload has no hook_event_name")
    return Event(
        kind=OTHER if text(payload, "agent_id") else kinds.get(name, OTHER),
        session=text(payload, "session_id"),
        cwd=text(payload, "cwd"),
        transcript=text(payload, "transcript_path"),
        prompt=text(payload, "prompt"),
        message=text(payload, "last_assistant_message"),
        retry=payload.get("stop_hook_active") is True,
        resumed=payload.get("source") in ("resume", "compact"),
        planning=payload.get("permission_mode") == "plan",
    )


def reply(kind: str, answer: Answer) -> Reply:
    """Only keys that the event knows: Codex discards a reply with any other, and a block elsewhere eats the prompt."""
    fields: dict[str, Any] = {}
    if answer.block and kind in (STOP, CONFIG):
        fields.update(decision="block", reason=_encodable(answer.block))
    if answer.warning:
        fields["systemMessage"] = _encodable(answer.warning)
    if answer.context and kind == START:
        context = _encodable(answer.context)
        fields["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": context}
    return Reply(stdout=builtin.dumps(fields) + "\n" if fields else "")


def _encodable(words: str) -> str:
    """A lone surrogate, as from a file name that is not UTF-8, makes a strict parser drop the whole reply."""
    return words.encode(errors="replace").decode()
