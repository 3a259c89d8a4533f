"""One host started from the shell of another."""

import shlex
import sys

import pytest

from tests.lab import say, settings, sh

pytestmark = pytest.mark.slow

ASK = "from prove_it.hosts import agent_shell; print('shell of', agent_shell()[0])"


@pytest.mark.parametrize(
    ("outer", "inner"), [("claude", "codex"), ("claude", "gemini"), ("gemini", "claude"), ("copilot", "qwen")]
)
def test_a_shell_belongs_to_the_inner_host(lab, repo, outer, inner):
    launch = shlex.join([*settings.HEADLESS[inner], "Look."]) + " </dev/null"
    ask = shlex.join([sys.executable, "-B", "-c", ASK])

    turn = lab.agent(outer, repo.root, [sh(launch), sh(f"{ask}; sleep 1"), say("Seen.")])

    assert f"shell of {inner}" in turn.heard[2]
