"""`check` in each shell, and the reuse of passes."""

import json
import shutil
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prove_it.base.worktree import WorkTree
from prove_it.gate import manual
from tests.agent import BREAK, PREAMBLE, SILENT, TOUCH, Agent, arm, status
from tests.support import Repo


@pytest.fixture(params=["bash", "dash", "zsh"])
def run(request, repo):
    shell = shutil.which(request.param) or pytest.skip(f"needs {request.param}")

    def run(body=None, files=None):
        if body:
            arm(repo, body, files, shell)
        done = repo.prove_it("run", "--json")
        quests = {quest["name"]: quest for quest in json.loads(done.stdout)["quests"]}
        assert done.returncode == any(quest["state"] != "PASS" for quest in quests.values())
        return quests

    return run


def states(quests):
    return {name: "reused" if quest["reused"] else quest["state"] for name, quest in quests.items()}


def test_it_carries_on_after_a_failure_and_or_true_is_useless(run):
    quests = run("check one false || true\ncheck 'two words' true\ncheck three sh -c 'echo oops; exit 3'\nexit 0")
    assert list(states(quests).items()) == [("one", "FAIL"), ("three", "FAIL"), ("two words", "PASS")]
    assert quests["three"]["facts"] == [{"field": "three", "expected": "exit 0", "actual": "exit 3"}]
    assert quests["three"]["lines"] == ["oops"]


def test_set_e_lives_inside_a_checked_function_which_cannot_leak(run):
    body = "f() { false; true; }\ng() { cd /; exit 0; }\ncheck f f\ncheck g g\ncheck here test -e README.md"
    assert states(run(body)) == {"f": "FAIL", "g": "PASS", "here": "PASS"}


def test_a_failure_outside_any_check_is_red(run):
    assert states(run("check one true\nfalse\ncheck never true")) == {"verify.sh": "FAIL", "one": "PASS"}


def test_subshells_pipelines_and_traps(run):
    body = "trap 'echo bye' EXIT\n(cd src && check a test -e app.txt)\necho x | check b grep x\nIFS=:\ncheck c false"
    assert states(run(body)) == {"a": "PASS", "b": "PASS", "c": "FAIL"}


def test_an_err_trap_does_not_swallow_the_record(repo):
    arm(repo, "set -E\ntrap 'exit 1' ERR\ncheck a false\ncheck b true")
    assert [quest["state"] for quest in json.loads(repo.prove_it("run", "--json").stdout)["quests"]] == ["FAIL", "PASS"]


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("check a true\ncheck a true", "duplicate name"),
        ("check a --parallel", "no command"),
        ("check", "no command"),
        ("check a --input=x true", "unknown option --input=x"),
        ("check a --inputs=src --inputs='*.typo' true", "matches nothing"),
        ("check a no-such-tool", "not found"),
    ],
)
def test_misuse_is_a_clear_error(run, body, complaint):
    (quest,) = run(body).values()
    assert quest["state"] != "PASS" and complaint in quest["facts"][0]["actual"]


@pytest.mark.parametrize("outer", ["check outer sub/verify.sh", "sub/verify.sh\ncheck outer true"])
def test_a_nested_script_never_writes_into_the_outer_run(run, outer):
    assert states(run(outer, {"sub/verify.sh": f"#!/bin/sh\n{PREAMBLE}check inner true\n"})) == {"outer": "PASS"}


def test_nor_does_it_when_the_outer_script_declares_no_checks(run, repo):
    files = {
        "verify.sh": "#!/bin/sh\nsub/verify.sh\nexit 0\n",
        "sub/verify.sh": f"#!/bin/sh\n{PREAMBLE}check inner false\n",
    }
    assert states(run("unused", files)) == {"verify.sh": "PASS"}


def test_parallel_checks_meet_and_the_next_one_and_the_end_wait_for_them(run):
    body = """meet() { touch "../$1"; for _ in $(seq 200); do [ -e "../$2" ] && break; sleep 0.05; done; sleep 0.2; ls "../$2"; touch "../$1.done"; }
check a --parallel meet a b
check b --parallel meet b a
check after ls ../a.done ../b.done
check late --parallel sh -c 'sleep 0.3; false'"""  # noqa: E501
    assert states(run(body)) == {"late": "FAIL", "a": "PASS", "b": "PASS", "after": "PASS"}


def test_a_pass_is_reused_while_its_inputs_command_and_script_are_the_same(run, repo):
    body = "check any true\ncd src\ncheck app --inputs='*.txt' --parallel test \"$(cat ../../word)\" != x"
    repo.sh("echo a > ../word")
    assert states(run(body)) == {"any": "PASS", "app": "PASS"}
    for change, expected in [
        (f"{TOUCH}; touch root.txt", "reused"),
        ("git add -A && git commit -qm more", "reused"),
        ("touch src/new.txt", "PASS"),
        ("echo b > ../word", "PASS"),
        ("echo >> verify.sh", "PASS"),
    ]:
        repo.sh(change)
        assert states(run()) == {"any": "PASS", "app": expected}, change
    assert "reused" in repo.prove_it("run").stdout and "reused" not in repo.prove_it("run", "--fresh").stdout


def test_a_call_too_long_for_the_environment_is_reused(run, repo):
    assert states(run("check long --inputs=src true $(seq -f '%0200g' 700)")) == {"long": "PASS"}
    repo.sh(TOUCH)
    assert states(run()) == {"long": "reused"}


def test_an_input_generated_earlier_in_the_run_spoils_the_reuse(repo):
    agent = Agent(
        arm(repo, "[ ! -e make ] || echo broken > src/made\ncheck app --inputs=src sh -c '! grep -r broken src'")
    )
    assert agent.begin().do(TOUCH).stop() == SILENT
    assert agent.prompt().do("touch make").stop().block


def test_a_time_out_blames_the_check_that_hung(repo, monkeypatch):
    monkeypatch.setenv("PROVE_IT_TIMEOUT", "1.5")
    block = Agent(arm(repo, "check quick true\ncheck stuck sleep 60")).begin().do(TOUCH).stop().block
    assert "NOT CHECKED stuck" in block and "timed out" in block and "quick" not in block


def test_a_regression_comes_first_with_the_files_changed_since_it_passed(repo):
    agent = Agent(arm(repo, "[ ! -e fresh ] || check fresh false\ncheck app grep fine src/app.txt")).begin()
    assert agent.do(TOUCH).stop() == SILENT
    block = agent.prompt().do(f"{BREAK}; touch fresh").stop().block
    assert block.index("FAIL app") < block.index("FAIL fresh")
    assert block.count("REGRESSION") == 1 and "changed since: fresh, src/app.txt" in block
    agent.do("rm fresh").stop()
    assert [(quest["name"], quest["state"], quest["tries"]) for quest in status(repo)[1]["quests"]] == [
        ("app", "TODO", 2)
    ]


NAMES = st.sampled_from(["src/a.py", "src/b.txt", "src/deep/c.py", "top.py"])
STEPS = st.one_of(
    st.builds("echo {} > {}".format, st.sampled_from(["good", "bad"]), NAMES),
    st.builds("rm {}".format, NAMES),
    st.builds("mv {} {}".format, NAMES, NAMES),
    st.builds("chmod {}x {}".format, st.sampled_from("+-"), NAMES),
    st.just("git add -A && git commit -qm x"),
)
DECLARED = """check words --inputs='*.py' sh -c '! grep -r --include="*.py" bad .'
check modes --inputs=src sh -c '! find src -type f -perm -100 | grep .'
check there --inputs=src --inputs=':!src/deep' test -e src/a.py"""


@settings(max_examples=12)
@given(st.lists(STEPS, min_size=4, max_size=7))
def test_reuse_never_changes_a_verdict(steps):
    folder = tempfile.mkdtemp()
    repo = arm(Repo(f"{folder}/repo"), DECLARED, {"src/a.py": "good\n", "src/deep/keep.py": "good\n"})
    reusing, fresh = (WorkTree(str(repo.root), f"{folder}/{name}") for name in ("reusing", "fresh"))
    for step in ["true", *steps]:
        repo.sh(f"({step}) || true")
        reports = [manual.run(tree, False, tree is fresh, None) for tree in (reusing, fresh)]
        assert len({frozenset((quest.name, quest.state) for quest in report.quests) for report in reports}) == 1
    shutil.rmtree(folder)


@pytest.mark.parametrize("shell", ["bash", "dash"])
def test_an_exit_trap_waits_for_parallel_checks_and_still_sees_the_exit_code(repo, shell):
    body = "touch ../lease\ntrap 'echo $? > ../code\nrm ../lease' EXIT\n"
    body += "".join(f"check {name} --parallel sh -c 'sleep 0.3; ls ../lease'\n" for name in "ab") + "exit 7"
    arm(repo, body, shell=shutil.which(shell) or pytest.skip(f"needs {shell}"))
    quests = json.loads(repo.prove_it("run", "--json").stdout)["quests"]
    assert [quest["state"] for quest in quests] == ["FAIL", "PASS", "PASS"]
    assert repo.sh("cat ../code; test ! -e ../lease") == "7\n"
