"""A project with a quest list, driven through the command line."""

import contextlib
import json
import os
import shlex
import sys
import time

import openpyxl
from click.testing import CliRunner

from prove_it.cli import cli
from prove_it.quests.store import open_store

# The answer names its verdict.
GATE = """#!/bin/sh
case $(cat) in
  *'"answer": "good"'*) exit 0 ;;
  *'"answer": "unsure"'*) echo '{"facts": [{"field": "answer", "expected": "good", "actual": "unsure"}]}'; exit 3 ;;
  *) echo '{"facts": [{"field": "answer", "expected": "good", "actual": "other"}]}'; exit 1 ;;
esac
"""
PYTHON = shlex.quote(sys.executable)


def shell_of(host="claude", session="one"):
    return {
        "claude": {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session},
        "codex": {"CODEX_SESSION_ID": session, "CODEX_THREAD_ID": session},
        "gemini": {"GEMINI_CLI": "1"},
    }[host]


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def has_ended(pid_file):
    listed = os.popen(f"ps -o stat= -p {int(pid_file.read_text())}")
    with listed:
        return listed.read().strip()[:1] in ("", "Z")


class Project:
    def __init__(self, repo):
        self.repo, self.root = repo.write({"gate.sh": GATE}), repo.root

    def run(self, *arguments, cwd=".", env=None, stdin=None):
        """In this process, which is ten times quicker than starting one."""
        with contextlib.chdir(self.root / cwd):
            return CliRunner().invoke(cli, ["quest", *map(str, arguments)], stdin, env, catch_exceptions=False)

    def ok(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.exit_code == 0, done.output
        return done.stdout

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.stdout, done.output
        return json.loads(done.stdout)

    def refusal(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert (done.exit_code, done.stdout) == (2, ""), done.output
        return done.stderr

    def scan(self, items=("ant", "bee", "cat"), *arguments, source="items.txt", gate="./gate.sh"):
        self.repo.write({source: "".join(f"{item}\n" for item in items)})
        self.ok("scan", source, "--gate-command", gate, *arguments)
        return self

    def answer(self, quest_id, answer="good", **options):
        return self.json("submit", quest_id, f"answer={answer}", **options)

    def counts(self, *arguments):
        return {state: n for state, n in self.json("status", *arguments)["counts"].items() if n}

    def quests(self, *arguments):
        self.ok("export", "quests.jsonl", *arguments)
        return [json.loads(line) for line in (self.root / "quests.jsonl").read_text().splitlines()]

    def items(self, *arguments):
        return [quest["item"] for quest in self.quests(*arguments)]

    def workbook(self, name="book.xlsx", **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(self.root / name)
        return book

    def quest(self, quest_id):
        with open_store(str(self.root)) as store:
            return store.quest(quest_id)

    def each(self, files, command="sh clean.sh {}", *arguments):
        """A committed project, and a list that takes the word TODO out of each file."""
        self.repo.commit({"clean.sh": '! grep -Hn TODO "$1"\n', **files})
        items = "".join(f"{name}\n" for name in files if name.startswith("m"))
        self.ok("scan", "-", "--list", "tidy", "--gate", "each", "--set", f"command={command}", *arguments, stdin=items)
        return self

    def holds(self, secret):
        files = [path for path in (self.root / ".prove-it").rglob("*") if path.is_file()]
        return [path.name for path in files if secret.encode() in path.read_bytes()]

    def database(self):
        return (self.root / ".prove-it/quests.db").read_bytes()
