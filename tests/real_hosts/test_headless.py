"""What `quest run` makes of a real host's failure. tests/quests/runner has their successes."""

import pytest

from prove_it.hosts.headless import RATE_LIMIT, SIGNED_OUT, headless
from tests.lab import refuse

pytestmark = pytest.mark.slow


def ending(lab, host, repo, step, **env):
    lab.trust(repo.root)
    agent = headless(host)
    done = lab.run(list(agent.command), cwd=repo.root, steps=[step] * 50, stdin="Do it.", env=agent.variables | env)
    return agent.read(done.returncode, done.stdout, done.stderr)


def test_a_lost_sign_in(lab, host, repo):
    found = ending(lab, host, repo, refuse(401, "Wrong credentials."), CLAUDE_CODE_MAX_RETRIES="0")
    assert found.trouble == SIGNED_OUT, found


@pytest.mark.parametrize("host", ["claude", "codex"])  # the others wait and try again by themselves, for minutes
def test_a_rate_limit(lab, host, repo):
    found = ending(lab, host, repo, refuse(429, "Slow down."), CLAUDE_CODE_MAX_RETRIES="0")
    assert found.trouble == RATE_LIMIT, found
