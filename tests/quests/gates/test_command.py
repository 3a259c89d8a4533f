import json
import shlex

import pytest

from tests.quests.project import has_ended, wait_for


def prints(reply, code=1):
    return f"printf %s {shlex.quote(json.dumps(reply))}; exit {code}"


@pytest.mark.parametrize(
    ("gate", "cause"),
    [
        ("echo oops >&2; exit 2", "exit 2: oops"),
        ("no-such-program", "exit 127"),
        ("kill -9 $$", "signal 9"),
        ("echo 'no tests ran'; exit 5", "exit 5: no tests ran"),
        ("""echo '{"facts": [{"field"'; exit 1""", "unreadable"),
        (prints({"facts": "none"}), "unreadable"),
        (prints({"verdict": "FAIL"}, 0), "verdict"),
        (prints({"facts": [{"field": "a", "expected": "b"}]}), "facts.0.actual"),
        (prints({"facts": ["wrong"]}), "facts.0"),
    ],
)
def test_a_broken_gate_spends_no_try(project, gate, cause):
    before = project.scan(gate=gate).quest(1)

    message = project.refusal("submit", 1)

    assert "the gate is broken" in message
    assert cause in message
    assert project.quest(1) == before.replace(refusals=1)


@pytest.mark.parametrize(("code", "verdict"), [(0, "PASS"), (1, "FAIL"), (3, "REVIEW")])
@pytest.mark.parametrize(
    "noise",
    [
        "echo 1 of 2 fine",
        "cat",
        "echo \"{'a': 1}\"",
        """echo '{"verdict": "PASS", "rule": {}, "facts": null}'""",
        "yes '{' | head -c 3000000",
    ],
)
def test_whatever_a_gate_logs_its_exit_code_decides(project, noise, code, verdict):
    assert project.scan(gate=f"{noise}; exit {code}").answer(1)["verdict"] == verdict


@pytest.mark.parametrize("indent", [None, 2])
def test_facts_are_found_amid_a_log(project, indent):
    reply = json.dumps({"ok": False, "facts": [{"field": "a", "expected": ["é"], "actual": {}}]}, indent=indent)
    project.repo.write({"log": f'{{"level": "info"}}\nlooking\n{reply}\n{{"level": "info"}}\nbye\n'})

    facts = project.scan(gate="cat log; exit 1").answer(1)["facts"]

    assert facts == [{"field": "a", "expected": '["é"]', "actual": "{}"}]


def test_a_logs_last_words_are_shown_without_secrets(project):
    token = "ghp_" + "a1B2" * 9
    project.scan(gate=f"seq 999; echo sent {token}; echo 1 failed; echo slow >&2; exit 1")

    actual = project.answer(1)["facts"][0]["actual"]

    assert actual.endswith("sent [redacted]\n1 failed\nslow")
    assert token not in actual


@pytest.mark.parametrize("work", ["wait", "yes", "exec >&- 2>&-; wait"])
def test_the_time_limit_ends_the_whole_group(project, work):
    project.scan(["ant"], "--timeout", "0.5", gate=f"sleep 600 & echo $! > pid; {work}")

    assert "time limit of 0.5 s" in project.refusal("submit", 1)
    wait_for(lambda: has_ended(project.root / "pid"))


def test_a_child_left_behind_is_not_waited_for(project):
    project.scan(gate="sleep 600 & echo $! > pid")

    assert project.answer(1, "x" * 200_000)["verdict"] == "PASS"
    wait_for(lambda: has_ended(project.root / "pid"))


def test_with_no_facts_the_last_words_become_one(project):
    project.scan(gate="head -c 3000000 /dev/zero >&2; echo 'too short' >&2; exit 1")

    assert project.answer(1)["facts"] == [{"field": "gate", "expected": "exit 0", "actual": "exit 1: too short"}]


def test_facts_are_plain_bounded_and_may_hold_numbers(project):
    facts = [{"field": "\x1b[31m" + "n" * 2000, "expected": 3, "actual": None}] * 25
    answer = project.scan(gate=prints({"facts": facts, "rule": "size"})).answer(1)

    assert answer["rule"] == "size"
    assert answer["facts"][:20] == [{"field": "n" * 999 + "…", "expected": "3", "actual": "null"}] * 20
    assert [fact["actual"] for fact in answer["facts"][20:]] == ["5 more, not shown"]


def test_a_gate_whose_folder_is_gone_is_broken(project):
    project.repo.write({"sub/.keep": "", "items.txt": "ant"})
    project.ok("scan", "../items.txt", "--gate-command", "true", cwd="sub")
    project.repo.sh("rm -r sub")

    assert "could not start" in project.refusal("submit", 1)


@pytest.mark.parametrize(
    "gate",
    [
        "! grep -s TODO {}",
        "mypy '{}'",
        "find . | head; cat {}",
        "sh -c 'cat {}'",
        *(f"grep {word} {{}}" for word in ("find", "xargs", "parallel", "fd")),
        "find {} -empty",
        r"find . -exec true \; ; cat {}",
        "ls | xargs -I x true\ncat {}",
    ],
)
def test_a_placeholder_that_nothing_fills_is_refused(project, gate):
    assert "--gate each --set 'command=" in project.refusal("scan", "gate.sh", "--gate-command", gate)


@pytest.mark.parametrize(
    "gate",
    [
        r"find . -name x -exec cat {} \; -exec cat {} +",
        "jq -r .item | xargs -I {} sh -c 'test -s {}'",
        r"timeout 5 find . \( -name x \) -exec sed -i '' s/a/b/ {} +",
        "fd -e py -x cat {}",
        "ls | xargs -rI{} cat {}",
        "ls | LC_ALL=C nice -n 5 parallel cat {}",
        "cd src\nif ! parallel cat {} ::: a; then exit 1; fi",
        "python -c 'seen = {}'",
        "echo '{}'",
    ],
)
def test_braces_that_mean_something_else_are_left_alone(project, gate):
    assert project.scan(gate=gate).counts() == {"TODO": 3}


def test_an_exception_in_the_gate_spends_no_try(project):
    project.repo.write({"gate.py": "import json, sys\njson.load(sys.stdin)['submission']['year']\n"})

    assert "KeyError" in project.scan(gate="python gate.py").refusal("submit", 1, "a=1")


def test_a_tool_that_exits_2_over_the_agents_syntax_error_is_a_fail(project):
    project.scan(gate="echo 'a.py:1: error: Invalid syntax  [syntax]'; exit 2")

    assert project.answer(1)["facts"][0]["field"] == "a.py:1"
