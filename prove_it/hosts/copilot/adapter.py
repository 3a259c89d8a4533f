"""Copilot CLI's events, replies and transcript."""

from __future__ import annotations

import os
import time

from prove_it.base import builtin
from prove_it.hosts.contract import END, PROMPT, START, STOP, Answer, Event, Reply
from prove_it.hosts.dialect import Dialect, json_line, text
from prove_it.hosts.transcript import ToolCall, Transcript, last_records, value_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PATIENCE = 1.0  # seconds to wait for the transcript, which is written a tenth of a second late
# An entry whose event is named in camel case gets a payload in camel case, which names no event.
_CAMEL_CASE_EVENTS = {
    "stopReason": "Stop",
    "source": "SessionStart",
    "prompt": "UserPromptSubmit",
    "reason": "SessionEnd",
}
_CAMEL_CASE_KEYS = {"sessionId": "session_id", "transcriptPath": "transcript_path", "agentId": "agent_id"}


class CopilotTranscript(Transcript):
    marker = b'"assistant.message"'
    reading_tools: tuple[str, ...] = (
        *("view", "grep", "rg", "glob", "web_fetch", "web_search", "ask_user", "skill", "report_intent", "sql"),
        *("read_bash", "list_bash", "read_agent", "list_agents", "fetch_copilot_cli_documentation"),
    )
    editing_tools = {"create": "path", "edit": "path"}
    shell_tools = {"bash": ("command", "")}

    def calls(self, record: Any) -> list[ToolCall] | None:
        if record.get("type") != "assistant.message":
            return None
        uses = record["data"].get("toolRequests", ())
        return [call for use in uses for call in self.call(use["name"], _arguments(use["arguments"]))]

    def last_message(self, path: str) -> str:
        own = (record for record in last_records(path, self.marker) if not value_at(record, "agentId"))
        return value_at(next(own, None), "data", "content")


def _arguments(given: Any) -> Any:
    """VS Code, whose transcript is otherwise the same, keeps them as text."""
    return builtin.loads(given) if isinstance(given, str) and given.startswith("{") else given


class Copilot(Dialect):
    events = {"SessionStart": START, "UserPromptSubmit": PROMPT, "Stop": STOP, "SessionEnd": END}
    transcript: CopilotTranscript = CopilotTranscript()

    def is_calling(self, payload: dict[str, Any], wired: str) -> bool:
        if "COPILOT_CLI" in os.environ or "COPILOT_PROJECT_DIR" in os.environ:
            return True
        is_camel_case = "sessionId" in payload and "hookEventName" not in payload  # VS Code's names its event
        return is_camel_case or any(map(payload.get, ("stop_reason", "initial_prompt")))

    def parse(self, payload: dict[str, Any]) -> Event:
        names = [name for key, name in _CAMEL_CASE_EVENTS.items() if key in payload and "sessionId" in payload]
        renamed = {_CAMEL_CASE_KEYS.get(key, key): value for key, value in payload.items()}
        event = super().parse({"hook_event_name": "".join(names[:1])} | renamed)
        if event.prompt.lstrip().startswith("<system_notification>"):
            event.by_person = False
        if event.kind == STOP:
            event.stop_id = _instant(payload)
        elif not event.transcript and event.session.replace("-", "").isalnum():
            event.transcript = f"{user_folder()}/session-state/{event.session}/events.jsonl"
        return event

    def fill_in(self, event: Event) -> None:
        if event.kind == STOP:
            _wait_for_transcript(event)
            event.message = event.message or self.transcript.last_message(event.transcript)
            change = next(last_records(event.transcript, b'"type":"session.mode_changed"'), None)
            event.planning = value_at(change, "data", "newMode") == "plan"

    def reply(self, kind: str, answer: Answer) -> Reply:
        """It shows a line of progress, and no `systemMessage`."""
        shown = json_line({"type": "progress", "message": answer.warning}) if answer.warning else ""
        if kind == START and answer.context:
            return Reply(stdout=shown + json_line({"additionalContext": answer.context}))
        return Reply(stdout=shown + super().reply(kind, Answer(block=answer.block)).stdout)


def user_folder() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")


def _instant(payload: dict[str, Any]) -> str:
    """As text, also from the milliseconds in a camel-case payload."""
    if isinstance(stamp := payload.get("timestamp"), int) and 0 < stamp < 10**13:
        return time.strftime(f"%Y-%m-%dT%H:%M:%S.{stamp % 1000:03}Z", time.gmtime(stamp // 1000))
    return text(payload, "timestamp")


def _wait_for_transcript(event: Event) -> None:
    """It is complete once it has the record of this very call."""
    deadline = time.monotonic() + _PATIENCE
    while event.stop_id and os.path.isdir(os.path.dirname(event.transcript)) and time.monotonic() < deadline:
        starts = last_records(event.transcript, b'"hookType":"agentStop"')
        if value_at(next(starts, None), "timestamp") >= event.stop_id:
            return
        time.sleep(0.01)


ADAPTER = Copilot()
