"""Codex CLI."""

from __future__ import annotations

from prove_it.base import builtin
from prove_it.hosts import dialect
from prove_it.hosts.contract import END, PROMPT, START, STOP, Answer, Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = {"SessionStart": START, "UserPromptSubmit": PROMPT, "Stop": STOP, "SessionEnd": END}
_READING_TOOLS = (
    *("read_file", "list_dir", "grep_files", "view_image", "update_plan", "message_user", "request_user_input"),
    *("request_user_input_async", "send_message_to_user_async", "send_user_message_async"),
)
_NO_ACTIONS = ("reasoning", "web_search_call", "tool_search_call", "additional_tools")
_SHELL_ARGUMENT = {"exec_command": "cmd", "shell_command": "command"}


def parse(payload: dict[str, Any]) -> Event:
    event = dialect.parse(payload, EVENTS)
    event.turn = dialect.text(payload, "turn_id")
    event.by_person = not event.prompt.lstrip().startswith(("<hook_prompt", "<subagent_notification>"))
    return event


def reply(kind: str, answer: Answer) -> Reply:
    return dialect.reply(kind, answer)


def only_read(event: Event, offset: int) -> bool:
    from prove_it.hosts import transcript

    return transcript.all_harmless(event.transcript, offset, b'"response_item"', _harmless)


def _harmless(record: dict[str, Any]) -> bool | None:
    from prove_it.hosts.codex_script import script_only_reads
    from prove_it.hosts.shell import only_reads

    if record.get("type") != "response_item":
        return None
    item = record["payload"]
    if item["type"] == "message":
        return True if item["role"] == "assistant" else None
    if item["type"] in _NO_ACTIONS or item["type"].endswith("_output"):
        return None
    if item["type"] == "custom_tool_call" and item["name"] == "exec":
        return script_only_reads(item["input"], _READING_TOOLS)
    if item["type"] != "function_call":
        return False
    if item["name"] in _SHELL_ARGUMENT:
        return only_reads(builtin.loads(item["arguments"])[_SHELL_ARGUMENT[item["name"]]])
    return item["name"] in _READING_TOOLS


def sandbox(event: Event, root: str, scratch: str) -> list[str]:
    from prove_it.hosts import codex_sandbox

    return codex_sandbox.prefix(event, root, scratch)


def note_settings(event: Event) -> None:
    """Codex reads its hooks once, at launch."""


def switches_off(event: Event) -> str:
    return ""
