"""Words that must make sense to someone who has not read the manual."""

from tests.agent import BREAK, Agent, arm

BOTH = "check lint grep -v broken src/app.txt\ncheck tests grep -v broken src/app.txt"


def test_checks_that_ran_out_of_tries_are_not_shown_as_merely_done(repo):
    warning = Agent(arm(repo, BOTH)).begin().do(BREAK).give_up()

    assert "after 3 blocks: lint, tests failed" in warning
    rows = [row for row in repo.prove_it("status").stdout.splitlines() if row.startswith("DONE")]
    assert [row.endswith("still red") for row in rows] == [True, True]


def test_a_moved_gate_is_explained_to_the_agent_and_to_the_user(repo):
    assert arm(repo, BOTH).prove_it("run").returncode == 0
    agent = Agent(repo).begin().do(BREAK)

    assert "A test or a check was weakened" in agent.do("printf '#!/bin/sh\\n' > verify.sh").stop().block
    assert "a test or a check may have been weakened" in agent.stop().warning
