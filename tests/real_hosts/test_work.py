"""The gate follows the work in the real hosts: into worktrees, past a server, and to the remote."""

import pytest

from tests.lab import say, sh, tool
from tests.real_hosts.scene import BREAK, CLAIM, FIX, blocks, counted, status

pytestmark = pytest.mark.slow

TASK = {"description": "Edit the app", "prompt": "Edit the app."}
IN_A_WORKTREE = TASK | {"subagent_type": "general-purpose", "isolation": "worktree", "run_in_background": False}
# `claude -p` waits for its background tasks, so this one ends with the fix.
SERVER = "python3 -m http.server --bind 127.0.0.1 & until grep -q again app.txt; do sleep 0.2; done; kill $!"
UNCONFINED = {"codex": ["-c", 'sandbox_mode="danger-full-access"']}


def overwrite(host, path, text):
    """With the host's tool for editing. Some insist that the file was read first."""
    if host == "codex":
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-works\n+{text}\n*** End Patch"
        return [sh(f"apply_patch <<'EOF'\n{patch}\nEOF")]
    if host == "copilot":
        return [tool("edit", path=path, old_str="works", new_str=text)]
    if host == "opencode":
        return [tool("read", filePath=path), tool("write", filePath=path, content=f"{text}\n")]
    read, write = ("Read", "Write") if host == "claude" else ("read_file", "write_file")
    return [tool(read, file_path=path), tool(write, file_path=path, content=f"{text}\n")]


def test_an_edit_by_path_in_a_sibling_worktree(lab, host, repo, arm):
    arm(host)
    side = repo.root.with_name("side")
    repo.sh("git worktree add -q ../side")
    options = UNCONFINED | {
        "claude": ["--add-dir", side, "--permission-mode", "acceptEdits"],
        "gemini": ["--include-directories", side],
    }
    lab.trust(side)
    steps = [*overwrite(host, f"{side}/app.txt", "broken"), CLAIM, sh(f"echo works too > {side}/app.txt"), CLAIM]

    turn = lab.agent(host, repo.root, steps, *options.get(host, ()))

    (block,) = blocks(turn)
    assert str(side) in block and "it is broken" in block
    assert status(lab, side) == ("verified", 0)


def test_a_subagent_is_sent_back_in_its_own_worktree(lab, repo, arm):
    arm("claude")
    commit = sh("git commit -qam work")
    steps = [tool("Agent", **IN_A_WORKTREE), BREAK, commit, CLAIM, FIX, commit, say("Mended."), say("It is done.")]

    turn = lab.agent("claude", repo.root, steps)

    assert (counted(turn), len(turn.requests)) == ([1], 8), turn
    assert "it is broken" in turn.heard[4]
    assert "Mended." in turn.heard[7]  # the lead hears of it only after the fix


@pytest.mark.parametrize(
    ("host", "delegate"),
    [
        ("gemini", tool("invoke_agent", agent_name="generalist", prompt=TASK["prompt"])),
        ("copilot", tool("task", **TASK, name="editor", agent_type="general-purpose")),
        ("opencode", tool("task", **TASK, subagent_type="general")),
    ],
    ids=["gemini", "copilot", "opencode"],
)
def test_the_lead_answers_for_a_subagents_worktree(lab, host, repo, arm, delegate):
    arm(host)
    done = tool("complete_task", result={"response": "Done."}) if host == "gemini" else say("Done.")
    work = sh("git worktree add -q ../side && cd ../side && echo broken > app.txt")

    turn = lab.agent(host, repo.root, [delegate, work, done, CLAIM, say("UNVERIFIED: it is broken.")])

    (block,) = blocks(turn)
    assert str(repo.root.with_name("side")) in block


def test_the_lead_answers_for_the_worktree_that_qwen_gave_a_subagent(lab, repo, arm):
    arm("qwen")
    work = [BREAK, sh("git commit -qam work"), CLAIM]

    turn = lab.agent("qwen", repo.root, [tool("agent", **IN_A_WORKTREE), *work, CLAIM, say("UNVERIFIED: broken.")])

    (block,) = blocks(turn)
    assert ".qwen/worktrees/agent-" in block and "it is broken" in block


def test_the_lead_answers_for_a_subagents_worktree_in_codex(lab, repo, arm):
    arm("codex")
    spawn = tool("spawn_agent", message=TASK["prompt"]) | {"namespace": "multi_agent_v1"}
    work = sh("git worktree add -q ../side && cd ../side && echo broken > app.txt")
    wait = tool("exec_command", cmd="tail -f /dev/null", yield_time_ms=5000)
    steps = [spawn, wait, CLAIM, *(step | {"prompted": TASK["prompt"]} for step in (work, say("Done.")))]

    turn = lab.agent("codex", repo.root, steps, *UNCONFINED["codex"])

    assert str(repo.root.with_name("side")) in blocks(turn)[0]


@pytest.mark.parametrize(
    ("host", "server"),
    [
        ("claude", tool("Bash", command=SERVER, run_in_background=True)),
        ("qwen", tool("run_shell_command", command=SERVER, is_background=True)),
    ],
    ids=["claude", "qwen"],
)
def test_a_server_in_the_background_puts_off_no_run(lab, host, repo, arm, server):
    arm(host)

    turn = lab.agent(host, repo.root, [server, BREAK, CLAIM, FIX, CLAIM])

    assert "background" in turn.heard[1].lower()
    assert (counted(turn), status(lab, repo.root)) == ([1], ("verified", 0))


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_red_push_is_sent_back_until_the_fix_is_pushed(lab, host, repo, arm):
    arm(host)
    repo.sh("git init -q --bare ../remote && git remote add origin ../remote && git push -qu origin HEAD")
    push = sh("git commit -qam work && git push -q")

    turn = lab.agent(host, repo.root, [BREAK, push, CLAIM, FIX, CLAIM, push, CLAIM], *UNCONFINED.get(host, ()))

    assert "it is broken" in turn.heard[3] and "pushed" in turn.heard[5]
    assert (len(turn.requests), status(lab, repo.root)) == (7, ("verified", 0))
