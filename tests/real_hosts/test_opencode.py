"""Our plugin takes a block to the agent, however OpenCode was started."""

import json

import pytest

from tests.lab import say, tool
from tests.real_hosts.scene import BREAK, CLAIM, FIX, counted, status

pytestmark = pytest.mark.slow

MENDED = [BREAK, CLAIM, FIX, say("Mended.")]


def test_a_run_in_a_folder_given_by_dir(lab, repo, arm):
    arm("opencode")

    turn = lab.run(f"opencode run --dir {repo.root} Work", steps=MENDED, timeout=90)

    assert (counted(turn), status(lab, repo.root)) == ([1], ("verified", 0))


def test_a_run_called_interactive_ends_at_the_first_idle_too(lab, repo, arm):
    arm("opencode")

    turn = lab.agent("opencode", repo.root, MENDED, "--interactive")

    assert (counted(turn), status(lab, repo.root)) == ([1], ("verified", 0))


def test_the_agent_keeps_its_rights_after_a_block(lab, repo, arm):
    arm("opencode")

    lab.agent("opencode", repo.root, MENDED, "--yolo", env={"OPENCODE_PERMISSION": json.dumps({"bash": "ask"})})

    assert (repo.root / "app.txt").read_text() == "works again\n"


def test_the_work_after_an_approved_plan_is_gated(lab, repo, arm):
    arm("opencode")
    steps = [tool("plan_exit"), BREAK, CLAIM, say("UNVERIFIED: it is broken.")]

    turn = lab.screen(
        ["opencode", "--agent", "plan", "--prompt", "Plan the task."],
        until="UNVERIFIED in",
        confirm="start implementing",
        cwd=repo.root,
        steps=steps,
        env={"OPENCODE_EXPERIMENTAL_PLAN_MODE": "1"},
    )

    assert counted(turn) == [1], turn.stdout
