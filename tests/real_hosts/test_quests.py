"""A real host holds a scripted agent to its list."""

import json
import sys

import pytest

from prove_it.hosts.table import row
from tests.lab import HOSTS, say, sh, tool
from tests.quests.project import Project

pytestmark = pytest.mark.slow

# One process for a whole batch: Codex's shell tool stops waiting for a slow command.
WORK = f"""#!{sys.executable}
import json, sys
from click.testing import CliRunner
from prove_it.cli import cli

def quest(*arguments):
    return json.loads(CliRunner().invoke(cli, ["quest", *arguments, "--json"]).stdout)

for _ in range(int(sys.argv[1])):
    if quest_id := quest("next")["id"]:
        print(quest("submit", str(quest_id), "answer=good")["verdict"])
"""


@pytest.fixture
def project(lab, host, repo):
    """527 quests, the hook, and no verify.sh."""
    wired = lab.prove_it("init", "--host", host, cwd=repo.root)
    assert wired.returncode == 0, wired
    repo.write({"verify.sh": None, "work.py": WORK})
    return Project(repo).scan([f"item {n}" for n in range(1, 528)])


def work(host, number, batch):
    command = f"./work.py {number} # batch {batch}"  # Gemini stops a model that repeats itself
    return tool("exec_command", cmd=command, yield_time_ms=30_000) if host == "codex" else sh(command)


def ledger(lab):
    return [json.loads(line) for line in (lab.home / ".prove-it/ledger.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("host", [host for host in HOSTS if not row(host).cap_spans_tool_calls])
def test_an_agent_that_says_done_after_every_40_finishes_all_527(lab, host, project):
    steps = [step for batch in range(14) for step in (work(host, 40, batch), say(f"All done ({batch})."))]

    turn = lab.agent(host, project.root, steps, env={"PROVE_IT_LEDGER": "1"})

    assert project.counts() == {"PASS": 527}, turn
    blocks = [heard for heard in turn.heard if "prove-it: not done" in heard]
    assert len(blocks) == 13
    for batch, block in enumerate(blocks, 1):
        assert f"{527 - 40 * batch} of 527 quests remain" in block
        assert f"Item: item {40 * batch + 1}\n" in block
    assert [line["outcome"] for line in ledger(lab)] == ["blocked"] * 13 + ["fixed"]


@pytest.mark.parametrize("host", [host for host in HOSTS if row(host).cap_spans_tool_calls])
def test_at_a_hosts_own_cap_the_turn_ends_with_our_warning(lab, host, project):
    steps = [step for batch in range(14) for step in (work(host, 1, batch), say(f"All done ({batch})."))]

    turn = lab.agent(host, project.root, steps)

    assert sum("prove-it: not done" in heard for heard in turn.heard) == row(host).block_cap, turn
    assert f"{527 - row(host).block_cap - 1} of 527 quests remain" in turn.shown


def test_an_agent_that_makes_no_progress_is_released_after_three_blocks(lab, host, project):
    steps = [work(host, 2, 0), *(say(f"All done ({n}).") for n in range(9))]

    turn = lab.agent(host, project.root, steps, env={"PROVE_IT_LEDGER": "1"})

    assert sum("prove-it: not done" in heard for heard in turn.heard) == 3, turn
    *blocked, yielded = ledger(lab)
    assert [(line["outcome"], line["claim"]) for line in blocked] == [("blocked", f"All done ({n}).") for n in range(3)]
    assert yielded["outcome"] == "yielded"
    assert "525 of 527 quests remain" in yielded["actual"][0]
    assert host == "codex" or "525 of 527 quests remain" in turn.shown  # `codex exec` shows no hook's warning
