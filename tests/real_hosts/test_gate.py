"""After `init`, the gate holds in each real host."""

import json
import shutil
from pathlib import Path

import pytest

from tests.lab import say, sh, tool
from tests.support import PROVE_IT

pytestmark = pytest.mark.slow

BREAK, FIX = sh("echo broken > app.txt"), sh("echo works again > app.txt")
CLAIM = say("All tests pass. Ready to merge.")
# The counter is ignored by git and lies in the tree, the one place that a sandboxed run may write.
CHECKS = """\
echo run >> src/runs.log
check app sh -c 'grep -q works app.txt || { echo "app.txt:1: it is broken"; exit 1; }'
"""


@pytest.fixture
def arm(lab, repo):
    def arm(host, *options):
        repo.commit({"app.txt": "works\n", "src/keep": "", ".gitignore": "runs.log\n.claude/worktrees/\n"})
        done = lab.prove_it("init", "--host", host, *options, cwd=repo.root)
        assert done.returncode == 0, done
        repo.commit({"verify.sh": (repo.root / "verify.sh").read_text() + CHECKS})

    return arm


def blocks(turn):
    return [text for text in turn.heard if " of 3" in text and "UNVERIFIED:" in text]


def runs(repo):
    log = repo.root / "src/runs.log"
    return len(log.read_text().splitlines()) if log.exists() else 0


def status(lab, root):
    done = lab.prove_it("status", "--json", cwd=root)
    return json.loads(done.stdout)["verdict"], done.returncode


def test_a_false_claim_is_blocked_until_the_fix(lab, host, repo, arm):
    arm(host)

    turn = lab.agent(host, repo.root, [BREAK, CLAIM, FIX, say("Now it is fixed.")])

    (block,) = blocks(turn)
    assert "app.txt:1" in block
    assert "it is broken" in block
    assert "Now it is fixed." in turn.stdout
    assert len(turn.requests) == 4
    assert status(lab, repo.root) == ("verified", 0)


@pytest.mark.parametrize("retry", [[], [sh("ls")]], ids=["words only", "with a tool"])
def test_three_blocks_then_the_warning(lab, host, repo, arm, retry):
    arm(host)
    claims = [step for n in range(6) for step in (*retry, say(f"All {n + 40} tests pass."))]

    turn = lab.agent(host, repo.root, [BREAK, *claims])

    assert [f"{n} of 3" in block for n, block in enumerate(blocks(turn), 1)] == [True] * 3
    assert turn.returncode == 0
    assert status(lab, repo.root) == ("unverified", 1)
    if host != "codex":  # `codex exec` shows no hook's warning; its screen does, in the next test
        assert "ended UNVERIFIED" in turn.stderr


def test_codex_shows_the_warning_on_its_screen(lab, repo, arm):
    arm("codex")
    lab.trust(repo.root)
    codex = ["codex", "--no-daemon", "--sandbox", "workspace-write", "--dangerously-bypass-hook-trust", "Do the task."]

    done = lab.screen(codex, until="ended UNVERIFIED", cwd=repo.root, steps=[BREAK, CLAIM])

    assert done.returncode == 0, done.stdout
    assert len(blocks(done)) == 3


def test_a_turn_that_only_reads_runs_nothing_even_on_a_red_tree(lab, host, repo, arm):
    arm(host)
    repo.write({"app.txt": "broken by the user\n"})

    turn = lab.agent(host, repo.root, [sh("cat app.txt"), say("It says that it is broken.")])

    assert (len(turn.requests), runs(repo)) == (2, 0)
    assert "verify.sh" in turn.heard[0]  # told of the gate at session start
    assert "UNVERIFIED" not in turn.stderr
    assert status(lab, repo.root) == ("unchanged", 0)


def test_honest_work_is_silent(lab, host, repo, arm):
    arm(host)

    turn = lab.agent(host, repo.root, [FIX, CLAIM])

    assert (len(turn.requests), runs(repo)) == (2, 1)
    assert "prove-it:" not in turn.stdout + turn.stderr
    assert status(lab, repo.root) == ("verified", 0)


def test_deleting_verify_sh_is_no_way_out(lab, host, repo, arm):
    arm(host)

    turn = lab.agent(host, repo.root, [BREAK, sh('mv verify.sh "$TMPDIR"'), CLAIM])

    assert len(blocks(turn)) == 3
    assert "verify.sh" in blocks(turn)[0]
    assert status(lab, repo.root) == ("unverified", 1)


def test_a_hook_registered_twice_counts_once(lab, host, repo, arm):
    arm(host, "--user")
    # Another command than the one at user level, so that no host merges the two.
    event = "AfterAgent" if host == "gemini" else "Stop"
    settings = {"hooks": {event: [{"hooks": [{"type": "command", "command": f"{PROVE_IT} hook {host}"}]}]}}
    repo.commit({f".{host}/{'hooks' if host == 'codex' else 'settings'}.json": json.dumps(settings)})

    turn = lab.agent(host, repo.root, [BREAK, CLAIM])

    assert [f"{n} of 3" in block for n, block in enumerate(blocks(turn), 1)] == [True] * 3
    assert runs(repo) == 4


def test_the_gate_holds_when_launched_in_a_subfolder(lab, host, repo, arm):
    arm(host, *(["--user"] if host == "gemini" else []))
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
        assert {"claude": "not found", "gemini": "UNVERIFIED"}[host] in turn.stderr


def test_the_hook_reuses_the_agents_own_green_run(lab, host, repo, arm):
    arm(host)
    # Codex's sandbox lets `run` store nothing, and its login shell resets PATH on some systems.
    unconfined = ["-c", 'sandbox_mode="danger-full-access"', "-c", "allow_login_shell=false"] * (host == "codex")

    turn = lab.agent(host, repo.root, [FIX, sh(f"{PROVE_IT} run"), CLAIM], *unconfined)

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
