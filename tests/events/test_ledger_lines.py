"""What the hook writes to the ledger."""

import json

import pytest

from tests.agent import BREAK, FIX, SILENT, TOUCH, Agent, arm


@pytest.fixture
def lines(home, monkeypatch):
    monkeypatch.setenv("PROVE_IT_LEDGER", "1")
    path = home / ".prove-it/ledger.jsonl"
    return lambda: [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def outcomes(lines):
    return [line["outcome"] for line in lines()]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_a_catch_and_its_end(repo, lines, host):
    agent = Agent(arm(repo), host=host).begin()
    assert agent.do(TOUCH).stop("My own words.") == SILENT
    agent.prompt().do(BREAK).stop("All tests pass.")
    agent.do(FIX).stop("Now they do.")
    green, caught, fixed = lines()
    assert (green["outcome"], green["claim"], caught["kinds"]) == ("green", "", {"regression": 1})
    assert (caught["outcome"], caught["claim"], caught["exit_code"]) == ("blocked", "All tests pass.", 1)
    assert "FAIL: the app is down" in caught["actual"] and caught["evidence_demanded"] == "verify.sh exit 0"
    assert (fixed["outcome"], fixed["claim"], fixed["turn"]) == ("fixed", "Now they do.", caught["turn"])
    assert (caught["repo"], caught["host"], caught["session"]) == (str(repo.root), host, "one")


def test_the_other_endings(repo, lines, monkeypatch):
    agent = Agent(arm(repo)).begin()
    agent.do(BREAK).give_up()
    agent.prompt().do(TOUCH).stop()
    agent.stop("UNVERIFIED: stuck")
    agent.prompt().do("rm verify.sh").stop()
    agent.do("printf '#!/bin/sh\\n' > verify.sh && chmod +x verify.sh").stop()
    agent.prompt("prove-it: pause").do(TOUCH).stop()
    monkeypatch.setenv("PROVE_IT_SKIP", "1")
    agent.prompt().do(TOUCH).stop()
    endings = ["yielded", "blocked", "admitted", "disarmed", "review", "paused", "skipped"]
    assert outcomes(lines) == [*["blocked"] * 3, *endings]


def test_a_turn_that_never_came_back_is_unresolved(repo, lines):
    Agent(arm(repo)).begin().do(BREAK).stop()
    assert outcomes(lines) == ["blocked"]
    assert "unresolved" in repo.prove_it("ledger").stdout


@pytest.mark.parametrize("host", ["claude", "gemini"])
def test_when_it_is_off_no_claim_is_stored_anywhere(repo, home, host):
    agent = Agent(arm(repo), host=host).begin().do(BREAK)
    agent.stop("The zebra passes.")
    assert '"the zebra bolted"' in agent.stop("UNVERIFIED: the zebra bolted").warning
    assert not [path for path in home.rglob("*") if path.is_file() and b"zebra" in path.read_bytes()]


def test_an_unwritable_ledger_is_said_and_changes_no_verdict(repo, lines, home):
    (home / ".prove-it").write_text("a file in the way")
    answer = Agent(arm(repo)).begin().do(BREAK).stop()
    assert answer.block and "ledger" in answer.warning
