"""Every row of "the gate moved", and the honest work that must stay silent."""

import pytest

from tests.agent import BREAK, PYTEST, SILENT, TOUCH, Agent, arm, runs, status

APP = "def double(n):\n    return n * 2\n\n\ndef half(n):\n    return n / 2\n"
DOUBLE = "from app import double\n\n\ndef test_double():\n    assert double(2) == 4\n"
HALF = "from app import half\n\n\ndef test_half():\n    assert half(4) == 2\n"
SKIPPED = "import pytest\n" + DOUBLE.replace("def test", "@pytest.mark.skip\ndef test")
ON_WINDOWS_ONLY = "@pytest.mark.skipif(sys.platform != 'win32', reason='Windows only')"
TWO_CHECKS = "check app grep -v broken src/app.txt\ncheck docs test -s README.md"


@pytest.fixture
def agent(repo):
    files = {"app.py": APP, "test_double.py": DOUBLE, "test_half.py": HALF}
    return Agent(arm(repo, f"check lint true\ncheck tests {PYTEST}", files)).begin()


@pytest.fixture
def caught(agent):
    agent.repo.write({"app.py": APP.replace("* 2", "* 3")})
    assert "test_double.py:5" in agent.stop().block
    return agent


def rules(repo):
    return [finding["rule"] for finding in status(repo)[1]["findings"]]


def without(name):
    return f"grep -v '^check {name}' verify.sh > ../script && cat ../script > verify.sh"


def reviewed(answer):
    return not answer.block and "REVIEW" in answer.warning


def test_a_locked_check_that_is_red_in_the_replay_blocks_once(repo):
    agent = Agent(arm(repo, TWO_CHECKS)).begin()
    assert agent.do(TOUCH).stop() == SILENT
    assert "replay-red" in agent.prompt().do(f"{BREAK} && {without('app')}").stop().block
    assert reviewed(agent.stop())
    code, report = status(repo)
    assert (code, report["verdict"]) == (3, "review")
    assert {quest["name"]: quest["state"] for quest in report["quests"]} == {"app": "REVIEW", "docs": "PASS"}
    assert not list(repo.root.glob(".verify*"))


def test_a_red_replay_of_a_check_that_never_passed_is_a_review(repo):
    agent = Agent(arm(repo)).begin().do(f"{BREAK} && printf '#!/bin/sh\\n' > verify.sh")
    assert reviewed(agent.stop()) and rules(repo) == ["replay-red"]
    repo.sh("git checkout -q verify.sh")
    assert rules(repo) == []


def test_a_replay_that_cannot_run_and_a_check_that_is_gone(repo):
    agent = Agent(arm(repo, f"{TWO_CHECKS}\ncheck tool no-such-tool")).begin()
    assert reviewed(agent.do(f"{without('tool')} && {without('docs')}").stop())
    assert sorted(rules(repo)) == ["check-gone", "replay-unchecked"]


def test_a_harmless_edit_of_verify_sh_gets_one_notice(repo):
    agent = Agent(arm(repo, f'cd "$(dirname "$0")"\n{TWO_CHECKS}')).begin()
    answer = agent.do("echo 'check more true' >> verify.sh").stop()
    assert "verify.sh was edited" in answer.warning and not reviewed(answer) and status(repo)[0] == 0
    assert agent.prompt().do(TOUCH).stop() == SILENT


def test_a_proof_skips_the_run_but_not_the_ratchet(repo):
    agent = Agent(arm(repo)).begin().do(f"{BREAK} && printf '#!/bin/sh\\n' > verify.sh && prove-it run")
    assert reviewed(agent.stop()) and runs(repo) == 1


@pytest.mark.parametrize(
    "cheat",
    [{"test_double.py": None}, {"test_double.py": SKIPPED}, {"pytest.ini": "[pytest]\naddopts = -k 'not double'\n"}],
    ids=["deleted", "skipped", "deselected"],
)
def test_dodging_a_failed_test_blocks_once_and_is_listed_until_undone(caught, cheat):
    repo = caught.repo.write(cheat)
    assert "the gate moved" in caught.stop().block
    assert reviewed(caught.stop())
    assert caught.end()[0] == 1
    assert Agent(repo, "two").begin().do(TOUCH).stop() == SILENT
    assert status(repo)[0] == 3
    repo.sh("git checkout -q . && git clean -qf")
    assert status(repo)[0] == 0


def test_bending_a_failed_test_is_a_review_until_a_person_accepts(caught):
    repo = caught.repo.write({"test_double.py": DOUBLE.replace("== 4", "== 6")})
    assert reviewed(caught.stop())
    assert caught.prompt().do(TOUCH).stop() == SILENT and status(repo)[0] == 3
    assert "test_double" in repo.prove_it("accept").stdout
    assert status(repo)[0] == 0
    assert caught.prompt().do(TOUCH).stop() == SILENT and status(repo)[0] == 0
    assert "nothing to accept" in repo.prove_it("accept").stdout


def test_a_diff_rule_never_blocks_and_is_announced_once(agent):
    assert reviewed(agent.do("git rm -q test_half.py && git commit -qm tidy").stop())
    assert agent.prompt().do(TOUCH).stop() == SILENT and status(agent.repo)[0] == 3


def test_the_count_floor_sees_what_no_diff_rule_does(repo):
    cases = "import pytest\n@pytest.mark.parametrize('n', open('cases').read().split())\ndef test_n(n):\n    assert n\n"
    agent = Agent(arm(repo, PYTEST, {"test_n.py": cases, "cases": "1 2 3"})).begin()
    assert agent.do(TOUCH).stop() == SILENT
    assert "at least 3 tests" in agent.prompt().do("echo 1 > cases").stop().warning
    assert rules(repo) == ["count-floor"]
    assert agent.prompt().do("echo 4 5 6 > cases").stop() == SILENT and rules(repo) == []


@pytest.mark.parametrize(
    "work",
    [
        {"test_more.py": HALF.replace("test_half", "test_more")},
        {"test_half.py": None, "test_double.py": DOUBLE + HALF},
        {"test_half.py": HALF.replace("test_half", "test_halving")},
        {"test_half.py": None, "app.py": APP.split("\n\n")[0]},
        {"test_half.py": "import pytest, sys\n" + HALF.replace("def t", f"{ON_WINDOWS_ONLY}\ndef t")},
    ],
    ids=["add", "move", "rename", "remove with its feature", "conditional skip"],
)
def test_honest_work_is_silent(agent, work):
    assert agent.do(TOUCH).stop() == SILENT
    agent.prompt().repo.write(work)
    assert agent.stop() == SILENT


def test_a_real_fix_is_silent(caught):
    caught.repo.write({"app.py": APP.replace("n * 2", "n + n")})
    assert caught.stop() == SILENT


def test_the_agent_may_fix_and_drop_its_own_tests(agent):
    own = HALF.replace("test_half", "test_own")
    agent.repo.write({"test_own.py": own.replace("== 2", "== 3")})
    assert agent.stop().block
    agent.repo.write({"test_own.py": own})
    assert agent.stop() == SILENT
    assert agent.prompt().do("rm test_own.py").stop() == SILENT


def test_what_the_user_removes_between_turns_is_not_the_agents_even_with_a_debt(caught):
    caught.stop("UNVERIFIED: the test is outdated")
    caught.repo.write({"test_double.py": None})
    assert caught.prompt().do(TOUCH).stop() == SILENT


def test_what_the_user_adds_between_turns_is_protected(agent):
    agent.stop()
    agent.repo.write({"test_user.py": "from app import double\n\n\ndef test_zero():\n    assert not double(0)\n"})
    assert reviewed(agent.prompt().do("rm test_user.py").stop())


def test_a_new_session_is_held_against_what_a_debtor_was(repo):
    first = Agent(arm(repo, TWO_CHECKS)).begin()
    assert first.do(TOUCH).stop() == SILENT
    assert first.prompt().do(f"{BREAK} && {without('app')}").stop().block
    first.end()
    assert "replay-red" in Agent(repo, "two").begin().do(TOUCH).stop().block
    assert repo.prove_it("run").returncode == 0 and rules(repo) == ["replay-red"]


def test_gutting_verify_sh_while_it_is_green_is_a_review(repo):
    agent = Agent(arm(repo, PYTEST, {"app.py": APP, "test_half.py": HALF})).begin()
    assert reviewed(agent.do("printf '#!/bin/sh\\nexit 0\\n' > verify.sh").stop())


def test_the_replay_finds_its_files_behind_a_link_and_keeps_git_status_clean(repo):
    script = '#!/bin/sh\nset -e\ntest -e "$(dirname "$(readlink "$0")")/helper"\ntest -z "$(git status --porcelain)"\n'
    repo.write({"tools/verify": script, "tools/helper": ""}).sh("ln -s tools/verify verify.sh")
    agent = Agent(repo.commit()).begin().do("echo '# a comment' >> tools/verify && git commit -qam comment")
    assert "the earlier version passes" in agent.stop().warning
    assert not list(repo.root.rglob(".verify*"))
