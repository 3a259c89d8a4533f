"""Gemini CLI."""

from __future__ import annotations

from prove_it.hosts import dialect
from prove_it.hosts.contract import END, PROMPT, START, STOP, Answer, Event, Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = {"SessionStart": START, "BeforeAgent": PROMPT, "AfterAgent": STOP, "SessionEnd": END}
_READING_TOOLS = (
    *("read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content", "web_fetch"),
    *("google_web_search", "write_todos", "update_topic", "ask_user", "enter_plan_mode", "activate_skill"),
)


def parse(payload: dict[str, Any]) -> Event:
    event = dialect.parse(payload, EVENTS)
    event.message, event.cumulative = dialect.text(payload, "prompt_response"), True
    return event


def reply(kind: str, answer: Answer) -> Reply:
    if kind == STOP and answer.block and answer.warning:  # Gemini shows the user the warning in place of the reason
        answer = answer.replace(warning=f"{answer.warning}\n{answer.block}")
    return dialect.reply(kind, answer)


def only_read(event: Event, offset: int) -> bool:
    from prove_it.hosts import transcript

    return transcript.all_harmless(event.transcript, offset, b'"gemini"', _harmless)


def _harmless(record: dict[str, Any]) -> bool | None:
    from prove_it.hosts.shell import only_reads

    if record.get("type") != "gemini":
        return None
    return all(
        call["name"] in _READING_TOOLS or (call["name"] == "run_shell_command" and only_reads(call["args"]["command"]))
        for call in record.get("toolCalls", ())
    )


def sandbox(event: Event, root: str, scratch: str) -> list[str]:
    return []


def note_settings(event: Event) -> None:
    """Gemini reads its hooks once, at launch."""


def switches_off(event: Event) -> str:
    return ""
