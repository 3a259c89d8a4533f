"""Each host's own payloads and replies, through the real hook, however that was wired.

The payloads of Cursor, VS Code and Antigravity follow their makers' documentation and source.
"""

import json
import os
import subprocess

import pytest

from prove_it import hosts
from tests.support import PROVE_IT


class Caller:
    """Calls the hook once for each way in which it is wired, one after another."""

    variables = {}

    def __init__(self, repo, *wirings):
        self.repo, self.wirings, self.clock = repo, wirings, 0
        self.log = repo.root.parent / "transcript.jsonl"
        self.log.touch()

    def send(self, payload):
        self.clock += 1
        self.shown, replies = "", []
        for wired in self.wirings:
            env, command = os.environ | self.variables, [PROVE_IT, "hook", wired]
            done = subprocess.run(command, input=json.dumps(payload), env=env, text=True, capture_output=True)
            assert done.returncode == 0
            self.shown += done.stderr
            replies += map(json.loads, done.stdout.splitlines())
        return replies

    def note(self, record):
        with open(self.log, "a") as log:
            print(json.dumps(record, separators=(",", ":")), file=log)

    def stamp(self):
        return f"2027-01-01T00:00:{self.clock:02}.000Z"


class VSCode(Caller):
    def event(self, name, **fields):
        common = {"timestamp": self.stamp(), "session_id": "s", "transcript_path": str(self.log)}
        return self.send({"hook_event_name": name, "cwd": str(self.repo.root), **common, **fields})

    def begin(self):
        return self.event("SessionStart", source="new") + self.event("UserPromptSubmit", prompt="Do it.")

    def stop(self, message):
        self.note({"type": "assistant.message", "data": {"content": message, "toolRequests": []}})
        replies = self.event("Stop", stop_hook_active=False)
        self.shown = "".join(reply.get("systemMessage", "") for reply in replies)
        return [reply["hookSpecificOutput"]["reason"] for reply in replies if "hookSpecificOutput" in reply]


class Copilot(VSCode):
    variables = {"COPILOT_CLI": "1"}

    def stop(self, message):
        self.note({"type": "assistant.message", "data": {"content": message}})
        self.note({"type": "assistant.message", "data": {"content": "UNVERIFIED: a subagent's"}, "agentId": "a"})
        self.note({"type": "hook.start", "data": {"hookType": "agentStop"}, "timestamp": self.stamp()})
        replies = self.event("Stop", stop_reason="end_turn")
        self.shown = "".join(reply["message"] for reply in replies if reply.get("type") == "progress")
        blocks = [reply["reason"] for reply in replies if reply.get("decision") == "block"]
        for block in blocks:
            self.event("UserPromptSubmit", prompt=block)
        return blocks


class Cursor(Caller):
    loops = 0

    def event(self, name, **fields):
        common = {"conversation_id": "s", "generation_id": str(self.loops), "transcript_path": None}
        return self.send({"hook_event_name": name, "workspace_roots": ["/", str(self.repo.root)], **common, **fields})

    def begin(self):
        return self.event("sessionStart") + self.event("beforeSubmitPrompt", prompt="Do it.")

    def stop(self, message):
        self.event("afterAgentResponse", text=message)
        replies = self.event("stop", status="completed", loop_count=self.loops)
        self.loops += 1
        return [reply["followup_message"] for reply in replies if reply]


class Antigravity(Caller):
    def event(self, **fields):
        common = {"conversationId": "s", "workspacePaths": [str(self.repo.root)], "transcriptPath": str(self.log)}
        return self.send(common | fields)

    def begin(self):
        self.note({"step_index": self.clock, "type": "USER_INPUT", "content": "<USER_REQUEST>Do it.</USER_REQUEST>"})
        return self.event() + self.event(initialNumSteps=1)

    def stop(self, message):
        self.event(invocationNum=0, initialNumSteps=self.clock)
        self.note({"step_index": self.clock, "type": "PLANNER_RESPONSE", "content": message})
        replies = self.event(terminationReason="model_stop", fullyIdle=True)
        return [reply["reason"] for reply in replies if reply["decision"] == "continue"]


WIRINGS = [
    (Copilot, ["claude", "claude"]),
    (VSCode, ["vscode", "copilot", "claude"]),
    (Cursor, ["cursor", "claude"]),
    (Antigravity, ["antigravity"]),
]


@pytest.fixture(params=WIRINGS, ids=lambda wiring: wiring[0].__name__)
def caller(request, repo):
    kind, wirings = request.param
    return kind(repo.commit({"verify.sh": "#!/bin/sh\n! test -e broken\n"}), *wirings)


def test_three_blocks_then_a_warning(caller):
    assert "verify.sh" in str(caller.begin())
    assert caller.stop("Nothing yet.") == []
    caller.repo.write({"broken": ""})
    for attempt in (1, 2, 3):
        [block] = caller.stop("All tests pass.")
        assert f"{attempt} of 3" in block
    assert caller.stop("All tests pass.") == []
    assert caller.shown.count("ended UNVERIFIED") == 1


def test_an_admission_is_heard(caller):
    caller.begin()
    caller.repo.write({"broken": ""})
    assert caller.stop("All tests pass.")
    assert not caller.stop("UNVERIFIED: I cannot mend it.")


STAMP = {"timestamp": "2027-01-01T00:00:00.000Z", "hook_event_name": "Stop"}


@pytest.mark.parametrize(
    ("wired", "payload", "variables", "expected"),
    [
        (
            "claude",
            {"hook_event_name": "Stop"},
            ["COPILOT_CLI", "QWEN_PROJECT_DIR"],
            "claude",
        ),  # they started it
        ("claude", STAMP | {"permission_mode": "default"}, [], "claude"),
        ("claude", STAMP | {"permission_mode": "yolo"}, ["QWEN_PROJECT_DIR", "COPILOT_CLI"], "qwen"),
        ("claude", STAMP | {"hook_event_name": "AfterAgent"}, [], "gemini"),
        ("claude", {"hook_event_name": "Stop", "turn_id": "t"}, [], "codex"),
        ("copilot", STAMP, [], "copilot"),
        ("claude", {"timestamp": 1, "sessionId": "s", "prompt": "Go."}, [], "copilot"),
        ("claude", {"timestamp": "1", "sessionId": "s", "hookEventName": "Stop"}, [], "vscode"),
        ("vscode", STAMP | {"stop_reason": "end_turn"}, [], "copilot"),
        ("plugin", STAMP, ["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "COPILOT_CLI"], "copilot"),
        ("plugin", {}, ["PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"], "codex"),
        ("plugin", {}, ["CLAUDE_PLUGIN_ROOT"], "claude"),
        ("gemini", STAMP, ["COPILOT_CLI"], "gemini"),
    ],
)
def test_the_wired_host_is_assumed_unless_another_left_its_mark(monkeypatch, wired, payload, variables, expected):
    for name in variables:
        monkeypatch.setenv(name, "1")
    assert hosts.caller(wired, payload) == expected


def test_copilots_two_spellings_give_one_event():
    snake = STAMP | {"session_id": "s", "transcript_path": "/log", "stop_reason": "end_turn"}
    camel = {"timestamp": 1798761600000, "sessionId": "s", "transcriptPath": "/log", "stopReason": "end_turn"}
    assert hosts.adapter("copilot").parse(camel) == hosts.adapter("copilot").parse(snake)


@pytest.mark.parametrize(
    "payload",
    [
        {"hook_event_name": "agent_stop"},
        {"hook_event_name": "Done", "stop_hook_active": False},
        {"hook_event_name": "Done", "last_assistant_message": "Done."},
        {"event": "Stop"},
    ],
)
def test_a_stop_in_an_unknown_form_gets_a_warning(repo, payload):
    caller = Caller(repo, "claude")
    [reply] = caller.send(payload)
    assert "UNVERIFIED" in reply["systemMessage"] and "UNVERIFIED" in caller.shown


@pytest.mark.parametrize("name", ["PostToolUse", "subagentStop", "TeammateIdle", "StopFailure"])
def test_other_unknown_events_pass_in_silence(repo, name):
    assert Caller(repo, "claude").send({"hook_event_name": name}) == []
