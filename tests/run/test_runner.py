"""Running verify.sh: its surroundings, its limits, and what it leaves behind."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from prove_it.base.worktree import WorkTree
from prove_it.run.runner import Terms, execute
from tests.agent import APP_CHECK, BREAK, SILENT, TOUCH, Agent, arm, runs, status
from tests.support import PROVE_IT, Repo


def eventually(condition):
    give_up = time.monotonic() + 20
    while not condition() and time.monotonic() < give_up:
        time.sleep(0.05)
    return condition()


def dead(pid_file):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid_file.read_text().strip()], text=True, capture_output=True)
    return state.stdout.strip()[:1] in ("", "Z")


def test_it_runs_from_the_root_with_stdin_closed_and_knows_what_changed(repo):
    arm(repo, 'test -z "$(cat)"\n{ pwd; echo "$PROVE_IT_BASE"; cat "$PROVE_IT_CHANGED"; } > ../seen\nyes | head -1')
    base = repo.sh("git rev-parse HEAD").strip()
    agent = Agent(repo).begin().do(f"{TOUCH} && git commit -qam more && rm src/app.txt && touch src/new")
    agent.cwd = repo.root / "src"
    assert agent.stop() == SILENT
    seen = (repo.root.parent / "seen").read_text().splitlines()
    assert seen == [str(repo.root), base, "README.md", "src/app.txt", "src/new"]


def test_before_the_first_commit_the_base_is_the_empty_tree(repo):
    repo.write({"verify.sh": '#!/bin/sh\ntest "$(git cat-file -t "$PROVE_IT_BASE")" = tree\n'})
    assert Agent(repo).begin().do("touch new").stop() == SILENT


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("#!/bin/sh\nsleep 60\n", "timed out after 1 s"),
        ("#!/bin/sh\nno-such-tool\n", "no-such-tool"),
        ("#!/no/such/shell\n", "exit 12"),
        ("#!/bin/sh\n./README.md\n", "could not be run"),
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


@pytest.mark.parametrize("ending", ["exit 0", "sleep 60"])
def test_no_child_outlives_the_run(repo, monkeypatch, ending):
    monkeypatch.setenv("PROVE_IT_TIMEOUT", "2")
    arm(repo, f"(trap '' TERM; sleep 60) &\necho $! > ../child\nset -m\nsleep 60 &\necho $! > ../loner\n{ending}")
    Agent(repo).begin().do(TOUCH).stop()
    assert eventually(lambda: dead(repo.root.parent / "child"))
    assert eventually(lambda: dead(repo.root.parent / "loner"))


@pytest.mark.parametrize("ending", ["exit 0", "sleep 60"])
def test_nor_does_one_without_proc_and_with_the_pkill_of_macos(repo, home, monkeypatch, ending):
    Repo(home / "bin").write({"pkill": "#!/bin/sh\nexit 2\n"})
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    monkeypatch.setattr(os.path, "isdir", lambda path, isdir=os.path.isdir: path != "/proc" and isdir(path))
    arm(repo, f"set -m\nsleep 60 &\necho $! > ../loner\n{ending}")
    execute(WorkTree(str(repo.root)), Terms(2, time.monotonic() + 2), [], [])
    assert eventually(lambda: dead(repo.root.parent / "loner"))


def test_a_killed_hook_leaves_unverified_and_no_orphan_and_no_replay_copy(repo):
    agent = Agent(arm(repo, "echo $$ > ../pid\nsleep 60")).begin().do("printf '#!/bin/sh\\n' > verify.sh")
    with subprocess.Popen([PROVE_IT, "hook", "claude"], stdin=subprocess.PIPE, text=True) as hook:
        hook.stdin.write(agent.payload("Stop"))
        hook.stdin.close()
        assert eventually((repo.root.parent / "pid").exists) and list(repo.root.glob(".verify*"))
        hook.kill()
    assert eventually(lambda: dead(repo.root.parent / "pid")) and not list(repo.root.glob(".verify*"))
    code, report = status(repo)
    assert code == 1 and "never finished" in report["reason"]


def test_a_proof_is_reused_until_a_red_run_revokes_it(repo):
    agent = Agent(arm(repo, "test ! -e ../outage")).begin()
    for command in ("echo 1 > f", "echo 2 > f", "echo 1 > f"):
        assert agent.prompt().do(command).stop() == SILENT
    assert runs(repo) == 2
    assert agent.prompt().do("echo 2 > f").stop() == SILENT
    repo.sh("echo 1 > f && touch ../outage")
    assert repo.prove_it("run").returncode == 1
    repo.sh("echo 2 > f")
    assert agent.prompt().do("echo 1 > f").stop().block


def test_red_then_green_on_one_tree_is_flaky(repo):
    agent = Agent(arm(repo, "test -e ../warm || { touch ../warm; exit 1; }")).begin().do(TOUCH)
    assert agent.stop().block
    assert "FLAKY" in agent.stop().warning


def test_a_formatter_is_run_again_and_stays_silent(repo):
    agent = Agent(arm(repo, "tr A-Z a-z < src/app.txt > ../tmp && cat ../tmp > src/app.txt")).begin()
    assert agent.do("echo LOUD > src/app.txt").stop() == SILENT and runs(repo) == 2
    assert agent.prompt().stop() == SILENT and runs(repo) == 2


def test_a_writer_that_breaks_the_tree_during_the_run_is_caught(repo):
    assert Agent(arm(repo, f"{APP_CHECK}\n{BREAK}")).begin().do(TOUCH).stop().block


def test_a_tree_that_never_settles_is_named_once(repo):
    agent = Agent(arm(repo, "echo $$ >> stamp", files={"stamp": ""})).begin()
    assert "stamp" in agent.do(TOUCH).stop().warning and runs(repo) == 2
    assert agent.prompt().stop() == SILENT and runs(repo) == 2
    assert agent.prompt().do(TOUCH).stop() == SILENT and runs(repo) == 4


def test_added_files_move_the_baseline_but_are_not_proven(repo):
    agent, other = Agent(arm(repo, f"{APP_CHECK}\necho broken > src/new")).begin(), Agent(repo, "two").begin()
    assert agent.do(TOUCH).stop() == SILENT and agent.prompt().stop() == SILENT and runs(repo) == 1
    assert other.do("touch README.md").stop().block


@pytest.mark.parametrize(("command", "blocked"), [(TOUCH, False), (BREAK, True)])
def test_sessions_that_stop_together_share_one_run(repo, command, blocked):
    arm(repo, f"mkdir ../alone\nsleep 3\nrmdir ../alone\n{APP_CHECK}")
    agents = [Agent(repo, f"session {number}").begin() for number in range(4)]
    for agent in agents:
        agent.do(command)
    with ThreadPoolExecutor(4) as pool:
        assert {bool(answer.block) for answer in pool.map(Agent.stop, agents)} == {blocked}
    assert runs(repo) == 1


def test_waiting_for_another_run_counts_against_the_deadline(repo, monkeypatch):
    agent = Agent(arm(repo, "while [ ! -e ../go ]; do sleep 0.05; done")).begin().do(TOUCH)
    with subprocess.Popen([PROVE_IT, "run"], cwd=repo.root, stdout=subprocess.DEVNULL):
        eventually(lambda: runs(repo))
        monkeypatch.setenv("PROVE_IT_TIMEOUT", "0.5")
        answer = agent.stop()
        repo.sh("touch ../go")
    assert "waiting for another run" in answer.block


@pytest.mark.parametrize(("variable", "expected"), [("CLAUDECODE", 1), ("PYTEST_ADDOPTS", 2)])
def test_the_agents_own_run_is_reused_only_from_the_same_environment(repo, variable, expected):
    agent = Agent(arm(repo)).begin().do(f"{TOUCH} && {variable}=1 prove-it run")
    assert agent.stop() == SILENT and runs(repo) == expected


def test_five_thousand_failures_fit_one_block_beside_the_other_checks(repo):
    many = "seq -f 'src/ünï.py:%g: something is wrong with this rather long line' 5000; false"
    arm(repo, "\n".join([*(f'check many{n} sh -c "{many}"' for n in range(15)), "check last false"]))
    block = Agent(repo).begin().do(TOUCH).stop().block
    assert len(block.encode()) <= 4096
    assert all(part in block for part in ("5,000 failures", "src/ünï.py:1", "many11", "last", "UNVERIFIED: why"))


def test_logs_are_pruned(repo, home):
    agent = Agent(arm(repo)).begin()
    for _ in range(22):
        agent.do(TOUCH).stop()
    assert len(list(home.rglob("*.log"))) == 20


@pytest.mark.parametrize(("prefix", "verdict"), [([], "FAIL"), (["env"], "REVIEW"), (["false"], "REVIEW")])
def test_a_sandbox_that_denies_or_cannot_start_is_no_failure(repo, prefix, verdict):
    arm(repo, "echo 'error: cache: Read-only file system'; exit 1")
    terms = Terms(60, time.monotonic() + 60, sandbox=lambda root, scratch: prefix)
    assert execute(WorkTree(str(repo.root)), terms, [], []).verdict == verdict


def test_megabytes_of_output_give_a_short_block_with_the_failure(repo):
    noise = "yes 'a line of build noise' | head -c 20000000"
    block = Agent(arm(repo, f"{noise}\n({APP_CHECK}) || {{ {noise}; exit 1; }}")).begin().do(BREAK).stop().block
    assert len(block) < 4096 and "FAIL: the app is down" in block


def test_the_payloads_folder_decides_and_may_have_an_odd_name(repo, monkeypatch):
    odd = arm(Repo(repo.root.parent / "my répo's $dir"))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(arm(repo).root))
    assert f"in {odd.root})" in Agent(odd).begin().do(BREAK).stop().block
