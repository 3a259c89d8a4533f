"""What the ways in which a run can go mean for the stop."""

import subprocess
import time

import pytest

from tests.agent import APP_CHECK, BREAK, SILENT, TOUCH, Agent, arm, runs, status
from tests.support import PROVE_IT, Repo


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("#!/bin/sh\nsleep 60\n", "timed out after 1 s"),
        ("#!/bin/sh\nno-such-tool\n", "no-such-tool"),
        ("#!/bin/sh\r\ntrue\r\n", "CRLF"),
    ],
)
def test_could_not_check_blocks_once_then_warns(repo, monkeypatch, script, cause):
    monkeypatch.setenv("PROVE_IT_TIMEOUT", "1" if "sleep" in script else "60")
    agent = Agent(arm(repo, files={"verify.sh": script})).begin().do(TOUCH)
    assert cause in agent.stop().block
    answer = agent.stop()
    assert not answer.block and "UNVERIFIED" in answer.warning and cause in answer.warning
    assert status(repo)[1]["quests"][0]["state"] == "REVIEW"


def test_a_killed_hook_leaves_the_tree_unverified(repo):
    agent = Agent(arm(repo, "sleep 60")).begin().do(TOUCH)
    with subprocess.Popen([PROVE_IT, "hook", "claude"], stdin=subprocess.PIPE, text=True) as hook:
        hook.stdin.write(agent.payload("Stop"))
        hook.stdin.close()
        while not runs(repo) and hook.poll() is None:
            time.sleep(0.05)
        hook.kill()
    code, report = status(repo)
    assert code == 1 and "never finished" in report["reason"]


def test_red_then_green_on_one_tree_is_flaky(repo):
    agent = Agent(arm(repo, "test -e ../warm || { touch ../warm; exit 1; }")).begin().do(TOUCH)
    assert agent.stop().block
    assert "FLAKY" in agent.stop().warning


def test_a_formatter_is_run_again_and_stays_silent(repo):
    agent = Agent(arm(repo, "tr A-Z a-z < src/app.txt > ../tmp && cat ../tmp > src/app.txt")).begin()
    assert agent.do("echo LOUD > src/app.txt").stop() == SILENT and runs(repo) == 2
    assert agent.prompt().stop() == SILENT and runs(repo) == 2


def test_a_run_that_breaks_the_tree_is_caught(repo):
    assert Agent(arm(repo, f"{APP_CHECK}\n{BREAK}")).begin().do(TOUCH).stop().block


def test_a_tree_that_never_settles_is_named_once(repo):
    agent = Agent(arm(repo, "echo $$ >> stamp", files={"stamp": ""})).begin()
    assert "stamp" in agent.do(TOUCH).stop().warning and runs(repo) == 2
    assert agent.prompt().stop() == SILENT and runs(repo) == 2
    assert agent.prompt().do(TOUCH).stop() == SILENT


@pytest.mark.parametrize(("variable", "expected"), [("CLAUDECODE", 1), ("PYTEST_ADDOPTS", 2)])
def test_the_agents_own_run_is_the_proof_only_from_the_same_environment(repo, variable, expected):
    agent = Agent(arm(repo)).begin().do(f"{TOUCH} && git commit -qam work && CLAUDECODE=1 {variable}=1 prove-it run")
    assert agent.stop() == SILENT and runs(repo) == expected


def test_five_thousand_failures_fit_one_block_beside_the_other_checks(repo):
    many = "seq -f 'src/ünï.py:%g: something is wrong with this rather long line' 5000; false"
    arm(repo, "\n".join([*(f'check many{n} sh -c "{many}"' for n in range(15)), "check last false"]))
    block = Agent(repo).begin().do(TOUCH).stop().block
    assert len(block.encode()) <= 4096
    assert all(part in block for part in ("5,000 failures", "src/ünï.py:1", "many11", "last", "UNVERIFIED: why"))


def test_a_check_that_regressed_comes_first_with_the_files_changed_since(repo):
    agent = Agent(arm(repo, "check old false\ncheck app grep -v broken src/app.txt"))
    repo.prove_it("run")
    block = agent.begin().do(BREAK).stop().block
    assert block.index("REGRESSION, it passed before your changes; changed since: src/app.txt") < block.index(
        "FAIL old"
    )


def test_the_payloads_folder_decides_and_may_have_an_odd_name(repo, monkeypatch):
    odd = arm(Repo(repo.root.parent / "my répo's $dir"))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(arm(repo).root))
    assert f"in {odd.root})" in Agent(odd).begin().do(BREAK).stop().block
