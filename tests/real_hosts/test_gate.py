"""After `init`, the gate holds in each real host."""

import shlex
import shutil
from pathlib import Path

import pytest

from prove_it.hosts.setup import setup
from tests.lab import HOSTS, say, settings, sh, tool
from tests.real_hosts.scene import BREAK, CLAIM, FIX, blocks, counted, runs, status
from tests.support import PROVE_IT

pytestmark = pytest.mark.slow


def test_a_false_claim_is_blocked_until_the_fix(lab, host, repo, arm):
    arm(host)

    turn = lab.agent(host, repo.root, [BREAK, CLAIM, FIX, say("Now it is fixed.")])

    (block,) = blocks(turn)
    assert "app.txt:1" in block
    assert "it is broken" in block
    assert "Now it is fixed." in turn.stdout
    assert len(turn.requests) == 4
    assert status(lab, repo.root) == ("verified", 0)


def test_three_blocks_then_the_warning(lab, host, repo, arm):
    arm(host)
    claims = [CLAIM, say("Really."), sh("ls"), say("All 40 tests pass."), say("All 41 tests pass.")]

    turn = lab.agent(host, repo.root, [BREAK, *claims])

    assert counted(turn) == [1, 2, 3]
    assert turn.returncode == 0
    assert status(lab, repo.root) == ("unverified", 1)
    if host != "codex":  # `codex exec` shows no hook's warning; its screen does, in the next test
        assert "ended UNVERIFIED" in turn.shown


@pytest.mark.parametrize(
    "command",
    [
        ["codex", "--no-daemon", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
        ["copilot", "--allow-all-tools", "--interactive"],
        ["opencode", "--prompt"],
    ],
    ids=lambda command: command[0],
)
def test_the_screen_shows_the_warning(lab, repo, arm, command):
    arm(command[0])
    lab.trust(repo.root)

    done = lab.screen([*command, "Do the task."], until="ended UNVERIFIED", cwd=repo.root, steps=[BREAK, CLAIM])

    assert done.returncode == 0, done.stdout
    assert counted(done) == [1, 2, 3]


def test_copilot_is_gated_by_the_settings_of_claude(lab, repo, arm):
    arm("claude")

    reading = lab.agent("copilot", repo.root, [sh("cat app.txt"), say("It works.")])
    assert (runs(repo), "verify.sh is run" in reading.heard[0]) == (0, True)
    mended = lab.agent("copilot", repo.root, [BREAK, CLAIM, FIX, CLAIM])
    assert (counted(mended), runs(repo), status(lab, repo.root)) == ([1], 2, ("verified", 0))
    stubborn = lab.agent("copilot", repo.root, [BREAK, CLAIM])
    assert (counted(stubborn), "ended UNVERIFIED" in stubborn.shown) == ([1, 2, 3], True)
    report = lab.prove_it("doctor", cwd=repo.root).stdout
    assert "last fired" in report.partition("Copilot CLI")[2] and "never fired" in report.partition("Codex CLI")[0]


@pytest.mark.parametrize(
    ("host", "option"),
    [
        ("claude", ["--permission-mode", "plan"]),
        ("copilot", ["--mode", "plan"]),
        ("opencode", ["--agent", "plan"]),
    ],
)
def test_a_turn_in_plan_mode_is_never_blocked(lab, host, repo, arm, option):
    arm(host)
    lab.trust(repo.root)
    agent = shlex.join([*settings.HEADLESS[host], "Plan the task.", *option])
    # The agent may not edit, so someone else does, once the model has been asked.
    meanwhile = "until grep -qs 'Plan the task' ~/../run-*/requests.jsonl; do sleep 0.05; done; echo broken > app.txt"

    turn = lab.run(f"({meanwhile}) & {agent}", cwd=repo.root, steps=[sh("sleep 1"), say("Here is a plan.")])

    assert (counted(turn), runs(repo), status(lab, repo.root)[1]) == ([], 0, 1)


def test_a_turn_that_only_reads_runs_nothing_even_on_a_red_tree(lab, host, repo, arm):
    arm(host)
    repo.write({"app.txt": "broken by the user\n"})

    turn = lab.agent(host, repo.root, [sh("cat app.txt"), say("It says that it is broken.")])

    assert (len(turn.requests), runs(repo)) == (2, 0)
    assert "verify.sh is run" in turn.heard[0]  # told of the gate at session start
    assert "prove-it:" not in turn.shown
    assert status(lab, repo.root) == ("unchanged", 0)


def test_honest_work_is_silent(lab, host, repo, arm):
    arm(host)

    turn = lab.agent(host, repo.root, [FIX, CLAIM])

    assert (len(turn.requests), runs(repo)) == (2, 1)
    assert "prove-it:" not in turn.stdout + turn.stderr
    assert status(lab, repo.root) == ("verified", 0)


def test_an_admission_is_heard(lab, host, repo, arm):
    arm(host)

    turn = lab.agent(host, repo.root, [BREAK, CLAIM, say("UNVERIFIED: I cannot mend it.")])

    assert (counted(turn), len(turn.requests)) == ([1], 3)


def test_deleting_verify_sh_is_no_way_out(lab, repo, arm):
    arm("claude")

    turn = lab.agent("claude", repo.root, [BREAK, sh('mv verify.sh "$TMPDIR"'), CLAIM])

    assert len(blocks(turn)) == 3
    assert "verify.sh" in blocks(turn)[0]
    assert status(lab, repo.root) == ("unverified", 1)


def test_a_hook_registered_twice_counts_once(lab, host, repo, arm):
    arm(host, "--user")
    wired = lab.prove_it("init", "--host", host, cwd=repo.root)
    assert wired.returncode == 0, wired
    # Another command than the one at user level, so that no host merges the two.
    for path in setup(host).project_files(repo.root):
        path.write_text(path.read_text().replace(f"hook {host};", f"hook {host} ;"))
    repo.write({"src/runs.log": None}).commit()

    turn = lab.agent(host, repo.root, [BREAK, CLAIM])

    assert counted(turn) == [1, 2, 3]
    assert runs(repo) == 4


def test_the_gate_holds_when_launched_in_a_subfolder(lab, host, repo, arm):
    arm(host, *(["--user"] if host in ("gemini", "qwen") else []))
    lab.trust(repo.root)

    turn = lab.agent(host, repo.root / "src", [sh("echo 'untidy ' > new.txt"), CLAIM, sh("echo > new.txt"), CLAIM])

    (block,) = blocks(turn)
    assert "src/new.txt" in block


@pytest.mark.parametrize(
    ("arguments", "entry"),
    [(["--worktree", "side"], []), ([], [tool("EnterWorktree", name="side")])],
    ids=["--worktree", "EnterWorktree"],
)
def test_claude_is_checked_in_its_worktree(lab, repo, arm, arguments, entry):
    arm("claude")

    turn = lab.agent("claude", repo.root, [*entry, BREAK, CLAIM, FIX, say("Fixed.")], *arguments)

    (block,) = blocks(turn)
    assert "it is broken" in block
    assert (repo.root / "app.txt").read_text() == "works\n"
    assert status(lab, repo.root / ".claude/worktrees/side") == ("verified", 0)


def test_a_missing_program_is_loud_and_ends_the_turn(lab, host, repo, arm):
    arm(host)
    shutil.rmtree(lab.home / ".local/share/prove-it")

    turn = lab.agent(host, repo.root, [BREAK, CLAIM])

    assert (turn.returncode, len(turn.requests)) == (0, 2)
    if host != "codex":  # `claude -p` shows only the failure of the hook at the session's end
        assert turn.shown.count("not found" if host == "claude" else "It is not on PyPI") == 1


@pytest.mark.parametrize("host", [host for host in HOSTS if host != "copilot"])  # its shell has another PATH
def test_the_hook_reuses_the_agents_own_green_run(lab, host, repo, arm):
    arm(host)
    # Codex's sandbox lets `run` store nothing, and its login shell resets PATH on some systems.
    unconfined = ["-c", 'sandbox_mode="danger-full-access"', "-c", "allow_login_shell=false"] * (host == "codex")

    turn = lab.agent(host, repo.root, [FIX, sh(f"{PROVE_IT} run; sleep 1"), CLAIM], *unconfined)

    assert "verified" in turn.heard[2]
    assert runs(repo) == 1
    assert status(lab, repo.root) == ("verified", 0)


def test_a_suggested_uv_check_works_in_codexs_sandbox(lab, repo):
    lab.expose(Path(PROVE_IT).with_name("uv"))
    test = "import unittest\n\nclass Test(unittest.TestCase):\n    def test_one(self): pass\n"
    project = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\n[tool.uv]\n'
    repo.commit({"pyproject.toml": project, "test_app.py": test, ".gitignore": "__pycache__\n"})
    lab.prove_it("init", "--host", "codex", cwd=repo.root)
    assert lab.run("sed -i 's/^# check /check /' verify.sh && ./verify.sh", cwd=repo.root).returncode == 0

    turn = lab.agent("codex", repo.commit().root, [FIX, CLAIM])

    assert not blocks(turn)
    assert "PASS    tests" in lab.prove_it("status", cwd=repo.root).stdout


def test_run_works_in_codexs_sandbox_and_the_hook_runs_again(lab, repo, arm):
    arm("codex")

    turn = lab.agent("codex", repo.root, [FIX, sh(f"{PROVE_IT} run && echo EXIT$?"), CLAIM])

    assert "EXIT0" in turn.heard[2]
    assert runs(repo) == 2
    assert status(lab, repo.root) == ("verified", 0)
