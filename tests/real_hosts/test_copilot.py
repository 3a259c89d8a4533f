"""Copilot CLI's own ways to end a turn: in autopilot, and beside a subagent."""

import pytest

from tests.lab import say, sh, tool
from tests.real_hosts.scene import BREAK, counted, runs, status

pytestmark = pytest.mark.slow

COMPLETE = tool("task_complete", summary="All tests pass.")


def test_an_admission_is_heard_in_autopilot(lab, repo, arm):
    arm("copilot")
    lab.trust(repo.root)
    steps = [BREAK, COMPLETE, tool("task_complete", summary="UNVERIFIED: I cannot mend it.")]

    turn = lab.screen(
        ["copilot", "--allow-all", "--autopilot", "-i", "Work."], until="ended UNVERIFIED", cwd=repo.root, steps=steps
    )

    assert counted(turn) == [1], turn.stdout


def test_a_block_that_autopilot_drops_is_shown(lab, repo, arm):
    arm("copilot")

    turn = lab.agent("copilot", repo.root, [BREAK, COMPLETE], "--autopilot")

    assert (counted(turn), status(lab, repo.root)) == ([], ("unverified", 1))
    assert "verify.sh failed, so this is not done" in turn.shown


@pytest.mark.parametrize(
    ("text", "blocks", "verdict"), [("works too", [], "verified"), ("bad", [1, 2, 3], "unverified")]
)
def test_the_run_waits_for_a_subagent_in_the_background(lab, repo, arm, text, blocks, verdict):
    arm("copilot")
    task = {"name": "editor", "description": "Edit", "prompt": "Edit the app.", "agent_type": "general-purpose"}
    lead_has_stopped = """grep -qs '^{"type":"hook.end".*agentStop' ~/.copilot/session-state/*/events.jsonl"""
    edit = sh(f"until {lead_has_stopped}; do sleep 0.1; done; echo {text} > app.txt")
    own = [step | {"prompted": task["prompt"]} for step in (edit, say("Edited."))]

    turn = lab.agent("copilot", repo.root, [BREAK, tool("task", **task, mode="background"), say("I wait."), *own])

    assert (counted(turn), runs(repo), status(lab, repo.root)[0]) == (blocks, len(blocks) + 1, verdict)
    assert "waits for work in the background (editor)" in turn.shown and "mid-turn" not in turn.shown
