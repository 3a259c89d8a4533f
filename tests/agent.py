"""A stand-in for an agent and its host: it edits a real repository and calls the real hook."""

import json
import os
import shlex
import sys
from collections import namedtuple

from tests.support import prove_it

Said = namedtuple("Said", "block warning context")
SILENT = Said("", "", "")
PREAMBLE = """set -eu
check() ( shift; while [ "${1#--}" != "$1" ]; do shift; done; : "${1:?check NAME COMMAND}"; "$@" )
[ -z "${PROVE_IT_LIB:-}" ] || . "$PROVE_IT_LIB"
"""
APP_CHECK = 'if grep -rl broken src; then echo "FAIL: the app is down"; exit 1; fi'
PYTEST = f"env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -B -m pytest -q"
BREAK, FIX, TOUCH = "echo broken > src/app.txt", "echo repaired > src/app.txt", "echo more >> README.md"


def arm(repo, body=APP_CHECK, files=None, shell="/bin/bash"):
    """Commit a small project whose verify.sh counts its runs."""
    script = f"#!{shell}\n{PREAMBLE}echo run >> {shlex.quote(str(repo.root))}/../runs\n{body}\n"
    return repo.commit({"README.md": "Hello.\n", "src/app.txt": "fine\n", "verify.sh": script, **(files or {})})


APP = "def double(n):\n    return n * 2\n\n\ndef half(n):\n    return n / 2\n"
BROKEN_APP = APP.replace("* 2", "* 3")
DOUBLE = "from app import double\n\n\ndef test_double():\n    assert double(2) == 4\n"
HALF = "from app import half\n\n\ndef test_half():\n    assert half(4) == 2\n"


def python_project(repo, body=f"check lint true\ncheck tests {PYTEST}", files=None):
    return arm(repo, body, {"app.py": APP, "test_double.py": DOUBLE, "test_half.py": HALF, **(files or {})})


def runs(repo):
    tally = repo.root.parent / "runs"
    return len(tally.read_text().split()) if tally.exists() else 0


def status(repo):
    done = repo.prove_it("status", "--json")
    return done.returncode, json.loads(done.stdout)


def rules(repo):
    return [finding["rule"] for finding in status(repo)[1]["findings"]]


class Agent:
    def __init__(self, repo, session="one", host="claude"):
        self.repo, self.session, self.host = repo, session, host
        self.cwd, self.turns, self.retry, self.answers = repo.root, 0, False, ""
        self.transcript = repo.root.parent / f"{abs(hash(session))}.jsonl"

    def payload(self, event, **fields):
        turn = {"claude": "prompt_id", "codex": "turn_id"}.get(self.host) if self.turns else None
        known = {"session_id": self.session, "cwd": str(self.cwd), "transcript_path": str(self.transcript)}
        return json.dumps({"hook_event_name": event, **known, **({turn: f"t{self.turns}"} if turn else {}), **fields})

    def send(self, event, **fields):
        done = prove_it("hook", self.host, stdin=self.payload(event, **fields))
        assert (done.returncode, done.stderr) == (0, "")
        return said(done.stdout)

    def start(self, source="startup"):
        assert self.send("SessionStart", source=source)[:2] == ("", "")
        return self

    def hears(self, text):
        self.turns, self.retry, self.answers = self.turns + 1, False, ""
        return self.send("BeforeAgent" if self.host == "gemini" else "UserPromptSubmit", prompt=text)

    def prompt(self, text="Do it."):
        assert self.hears(text) == SILENT
        return self

    def begin(self):
        return self.start().prompt()

    def uses(self, tool, **arguments):
        record = {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": tool, "input": arguments}]}}
        with self.transcript.open("a") as file:
            print(json.dumps(record), file=file)
        return self

    def do(self, command):
        self.repo.sh(f"cd {shlex.quote(str(self.cwd))} && {command}")
        return self.uses("Bash", command=command)

    def writes(self, name, text):
        self.repo.write({name: text})
        return self.uses("Write", file_path=os.path.normpath(self.repo.root / name))

    def stop(self, claim="All tests pass.", **fields):
        if self.host == "gemini":  # it repeats the earlier answers, forgets the retry, and echoes a block as a prompt
            self.answers += claim
            answer = self.send("AfterAgent", prompt_response=self.answers, stop_hook_active=False, **fields)
            if answer.block:
                assert self.send("BeforeAgent", prompt=answer.block) == SILENT
            return answer
        answer = self.send("Stop", **{"last_assistant_message": claim, "stop_hook_active": self.retry, **fields})
        self.retry = bool(answer.block)
        return answer

    def give_up(self):
        """Claim success until the gate yields; returns its warning."""
        answers = [self.stop() for _ in range(4)]
        assert [bool(answer.block) for answer in answers] == [True, True, True, False]
        return answers[-1].warning

    def end(self):
        done = prove_it("hook", self.host, stdin=self.payload("SessionEnd"))
        return done.returncode, done.stderr


def said(stdout):
    reply = json.loads(stdout or "{}")
    context = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
    assert "a bug in prove-it" not in stdout, stdout
    return Said(reply.get("reason", ""), reply.get("systemMessage", ""), context)
