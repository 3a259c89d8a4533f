"""Qwen Code's events and transcript."""

from __future__ import annotations

import os

from prove_it.hosts.contract import END, OTHER, PROMPT, START, STOP, SUBAGENT_STOP, Event
from prove_it.hosts.dialect import Dialect, text
from prove_it.hosts.transcript import ToolCall, Transcript, files_below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_READING_AGENTS = ("Explore",)


class QwenTranscript(Transcript):
    marker = b'"assistant"'
    reading_tools = (
        *("read_file", "list_directory", "glob", "grep_search", "web_fetch", "web_search", "todo_write", "skill"),
        *("tool_search", "ask_user_question", "enter_plan_mode", "exit_plan_mode", "list_agents", "get_goal"),
    )
    editing_tools = {"write_file": "file_path", "edit": "file_path", "notebook_edit": "notebook_path"}
    shell_tools = {"run_shell_command": ("command", "directory")}

    def calls(self, record: Any) -> list[ToolCall] | None:
        if record.get("type") != "assistant":
            return None
        uses = [part["functionCall"] for part in record["message"]["parts"] if "functionCall" in part]
        return [call for use in uses for call in self.call(use["name"], use["args"], text(record, "cwd"))]

    def subagent_files(self, event: Event) -> list[str]:
        return files_below(_subagents_folder(event.transcript))


class Qwen(Dialect):
    events = {
        "SessionStart": START,
        "UserPromptSubmit": PROMPT,
        "Stop": STOP,
        "SubagentStop": SUBAGENT_STOP,
        "SessionEnd": END,
    }
    transcript = QwenTranscript()

    def is_calling(self, payload: dict[str, Any], wired: str) -> bool:
        return "QWEN_PROJECT_DIR" in os.environ or "crons" in payload or "submitted_prompt" in payload

    def parse(self, payload: dict[str, Any]) -> Event:
        event = super().parse(payload)
        event.turn = text(payload, "prompt_id")
        if event.prompt.lstrip().startswith("<task-notification>"):
            event.by_person = False
        if event.kind == PROMPT and not event.prompt:  # it follows every tool's result
            event.kind, event.by_person = OTHER, False
        if event.kind == SUBAGENT_STOP and payload.get("agent_type") in _READING_AGENTS:
            event.kind = OTHER
        if event.kind == SUBAGENT_STOP and event.transcript == text(payload, "transcript_path"):
            event.transcript = f"{_subagents_folder(event.transcript)}/agent-{event.agent}.jsonl"
        if isinstance(tasks := payload.get("background_tasks"), list):
            running = [task for task in tasks if _may_edit(task) and task.get("id") != event.agent]
            event.background = [text(task, "description") or "a subagent" for task in running]
        return event


def _may_edit(task: Any) -> bool:
    """Its list holds subagents only."""
    return isinstance(task, dict) and task.get("status") == "running" and task.get("agent_type") not in _READING_AGENTS


def _subagents_folder(transcript: str) -> str:
    """PROJECT/chats/SESSION.jsonl has them in PROJECT/subagents/SESSION."""
    chats, name = os.path.split(transcript)
    return f"{os.path.dirname(chats)}/subagents/{name.removesuffix('.jsonl')}"


ADAPTER = Qwen()
