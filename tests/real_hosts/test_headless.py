"""The rights that `quest run` gives a real host, and what it makes of a failure. tests/quests/runner has successes."""

import pytest

from prove_it.hosts.headless import RATE_LIMIT, SIGNED_OUT, headless
from tests.lab import refuse, sh, tool

pytestmark = pytest.mark.slow


def start(lab, host, repo, steps, **env):
    lab.trust(repo.root)
    agent = headless(host)
    return lab.run(list(agent.command), cwd=repo.root, steps=steps, stdin="Do it.", env=agent.variables | env)


def ending(lab, host, repo, step, **env):
    done = start(lab, host, repo, [step] * 50, **env)
    return headless(host).read(done.returncode, done.stdout, done.stderr)


def test_a_lost_sign_in(lab, host, repo):
    found = ending(lab, host, repo, refuse(401, "Wrong credentials."), CLAUDE_CODE_MAX_RETRIES="0")
    assert found.trouble == SIGNED_OUT, found


@pytest.mark.parametrize("host", ["claude", "codex"])  # the others wait and try again by themselves, for minutes
def test_a_rate_limit(lab, host, repo):
    found = ending(lab, host, repo, refuse(429, "Slow down."), CLAUDE_CODE_MAX_RETRIES="0")
    assert found.trouble == RATE_LIMIT, found


@pytest.mark.parametrize("host", ["claude", "gemini", "qwen", "copilot", "opencode"])  # Codex's sandbox allows it
def test_a_worker_writes_in_its_folder_and_not_in_the_temporary_one(lab, host, repo):
    """The script through which it calls prove-it lies there."""
    inside, outside = repo.root / "docs/.note", lab.tmp / "note.txt"
    inside.parent.mkdir()
    by_a_program = sh(f"""python3 -c 'open("{outside}", "w")' > log.txt""")

    start(lab, host, repo, [create(host, str(inside)), create(host, str(outside)), by_a_program])

    assert (inside.exists(), outside.exists()) == (True, False)


def create(host, path):
    if host == "copilot":
        return tool("create", path=path, file_text="text")
    if host == "opencode":
        return tool("write", filePath=path, content="text")
    return tool("Write" if host == "claude" else "write_file", file_path=path, content="text")


def test_a_worker_of_opencode_has_no_tool_for_the_web(lab, repo):
    done = start(lab, "opencode", repo, [], OPENCODE_ENABLE_EXA="1")

    offered = {each["function"]["name"] for each in done.requests[0]["tools"]}
    assert "write" in offered and not offered & {"webfetch", "websearch"}
