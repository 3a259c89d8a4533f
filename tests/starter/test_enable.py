"""`prove-it enable` on real repositories, with real tools."""

import json
import os
import shutil
import signal
import subprocess
import time

import pytest

from prove_it.starter import enabling
from prove_it.starter.enabling import speed
from tests.agent import PREAMBLE, SILENT, Agent
from tests.support import PROVE_IT

APP = "def add(a, b):\n    return a + b\n\n\ndef neg(a):\n    return -a\n"
BROKEN = APP.replace("a + b", "a + b + 1")
TESTS = """\
import os, pathlib, time, unittest
import app

class T(unittest.TestCase):
    def test_add(self):
        self.assertEqual(app.add(1, 2), 3)

    def test_more(self):
        %s
"""


def project(repo, more="pass", **files):
    return repo.commit(
        {".gitignore": "__pycache__/\n", "README.md": "Hi.\n", "app.py": APP, "test_app.py": TESTS % more, **files}
    )


def script(repo):
    return (repo.root / "verify.sh").read_text()


def quests(repo, *options):
    return {quest["name"]: quest for quest in json.loads(repo.prove_it("run", "--json", *options).stdout)["quests"]}


class Deaf:
    listed = trying = running = tried = staticmethod(lambda *_: None)


def enable(repo):
    """In this process, which is quicker, and lets a test move the limits."""
    return enabling.enable(repo.root, Deaf())


def test_one_command_gives_a_gate_that_is_silent_on_honest_work_and_blocks_the_rest(repo):
    done = project(repo, **{"ruff.toml": "lint.select = ['F821']\n"}).prove_it("init", "--enable", "--host", "claude")

    assert done.returncode == 0, done.stdout + done.stderr
    assert "Trying tests: python3 -m unittest" in done.stdout
    assert "check lint --parallel" in script(repo)
    assert not list(repo.root.rglob("*scratch*"))
    subprocess.run(["shellcheck", repo.root / "verify.sh"], check=True)
    agent = Agent(repo.commit()).begin()
    assert agent.do("echo 'one = 1' >> app.py").stop() == SILENT
    assert "test_add" in agent.prompt().do("sed -i.old 's/a + b/a - b + 0/' app.py").stop().block


def test_a_second_run_adds_only_what_is_new(repo):
    enable(project(repo, Makefile="test:\n\t./deploy\n"))
    first = script(repo)

    assert (enable(repo).checks, script(repo)) == ([], first)
    assert [check.name for check in enable(repo.write({"ruff.toml": "lint.select = ['F821']\n"})).checks] == ["lint"]
    assert [script(repo).count(line) for line in ("use_venv()", "\ncheck tests ", "# check tests make test")] == [
        1,
        1,
        1,
    ]


def test_a_second_suite_is_offered_and_stays_so(repo):
    recipe = "test:\n\tpython3 -m unittest\n\tpython3 -m unittest discover -s more\n"
    enable(project(repo, "self.fail()", Makefile=recipe))
    first = script(repo)

    assert "# check tests python3 -m unittest discover -s more  # off: another command" in first
    assert "\ncheck tests " in first and "make test\n" not in first
    assert (enable(repo).checks, script(repo)) == ([], first)


def test_a_task_that_does_more_is_only_offered(repo):
    enable(project(repo, Makefile="test:\n\tpython3 -m unittest\n\ttouch deployed\n"))

    assert not (repo.root / "deployed").exists()
    assert "# check tests make test  # off: `touch deployed` is no known test" in script(repo)


@pytest.mark.parametrize(
    ("command", "more", "reason"),
    [
        ("python3 -m unittest test_app", "pass", "cannot be made to fail"),
        ("python3 -m unittest -k nothing", "pass", "runs no test|cannot be recorded"),
        ("pyright", "pass", "pyright is not installed"),
        ("python3 -m unittest", "os._exit(3)", "cannot be recorded by name"),
        ("python3 -m unittest", "time.sleep(600)", "had not ended after 1 s"),
    ],
)
def test_an_unfit_candidate_is_left_off_with_the_reason(repo, monkeypatch, command, more, reason):
    monkeypatch.setattr("prove_it.starter.candidates.conventions.commands", lambda project: [command])
    monkeypatch.setenv("PROVE_IT_TIMEOUT", "1" if "sleep" in more else "100")

    result = enable(project(repo, more))

    assert result.checks == []
    assert any(each in result.comments[0] for each in reason.split("|")), result.comments


def test_files_that_a_candidate_changes_are_put_back(repo):
    project(repo, "open('app.py', 'a').write('# more'); pathlib.Path('notes').unlink(); open('new', 'w').close()")
    repo.write({"app.py": APP + "# not committed\n", "notes": "#!mine\n"})

    result = enable(repo)

    assert "it changes files (notes, app.py)" in result.comments[0]
    assert (repo.root / "app.py").read_text() == APP + "# not committed\n"
    assert (repo.root / "notes").read_text() == "#!mine\n" and os.access(repo.root / "notes", os.X_OK)
    assert repo.sh("git status --porcelain") == " M app.py\n?? notes\n?? verify.sh\n"
    assert next(result.displaced.glob("*/app.py")).read_text().endswith("# more")
    shutil.rmtree(result.displaced.parent)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_being_killed_leaves_nothing(repo, tmp_path, number):
    project(repo, "if list(pathlib.Path().glob('*scratch*')): open('app.py', 'w').close(); time.sleep(600)")
    options = {"cwd": repo.root, "env": os.environ | {"TMPDIR": str(tmp_path)}, "start_new_session": True}
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    process = subprocess.Popen([PROVE_IT, "enable"], stdout=subprocess.PIPE, **options)
    while process.poll() is None and (repo.root / "app.py").read_text():
        time.sleep(0.05)

    os.killpg(process.pid, number)
    process.communicate()  # the watchdog holds the pipe until it has done

    assert process.returncode != 0
    assert repo.sh("git status --porcelain") == ""
    assert not list(repo.root.rglob("*scratch*"))


def test_what_is_red_already_becomes_known(repo):
    done = project(repo, "self.fail()").prove_it("enable")

    assert done.returncode == 0, done.stdout + done.stderr
    assert "test_more" in (repo.root / "verify.known").read_text()
    assert repo.write({"app.py": BROKEN}).prove_it("run").returncode == 1


def test_red_tests_are_turned_on_although_pytest_would_stop_early(repo, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    files = {"pytest.ini": "[pytest]\naddopts = -x\n", "test_a.py": "import gone\n"}

    done = project(repo, "self.fail()", **files).prove_it("enable")

    assert done.returncode == 0 and "tests leaves out test_a.py" in done.stdout, done.stdout
    assert "test_add" in repo.write({"app.py": BROKEN}).prove_it("run").stdout


@pytest.mark.parametrize("takes_it_out", [False, True])
def test_an_agent_records_nothing_for_an_existing_check(repo, takes_it_out):
    enable(project(repo))
    repo.commit().write({"app.py": BROKEN} | ({"verify.sh": None} if takes_it_out else {}))

    assert repo.prove_it("enable", env=os.environ | {"CLAUDECODE": "1"}).returncode == 1
    assert not (repo.root / "verify.known").exists()


OWN_SCRIPTS = {
    "checks": f"#!/bin/sh\n{PREAMBLE}check mine test ! -e stop\n",
    "checks, and a last line that set -e ignores": f"#!/bin/sh\n{PREAMBLE}! test -e stop\n",
    "no set -e, and an exit": "#!/bin/sh\n# Mine.\nfalse\ntest ! -e stop\nexit $?\n",
    "its own check, and a cd": '#!/bin/bash\nset -e\ncheck() { test ! -e "$1"; }\ncd /\ncheck "$OLDPWD/stop"',
}


@pytest.mark.parametrize("own", OWN_SCRIPTS.values(), ids=OWN_SCRIPTS)
def test_a_hand_written_script_keeps_its_lines_and_their_meaning(repo, own):
    def codes():
        return [
            subprocess.run(command, cwd=repo.root, capture_output=True).returncode
            for command in (["./verify.sh"], [PROVE_IT, "run"])
        ]

    enable(project(repo, **{"verify.sh": own}))

    lines = iter(script(repo).split("\n"))
    assert all(line in lines for line in own.split("\n"))
    assert enable(repo).checks == []
    assert codes() == [0, 0]
    repo.write({"stop": ""})
    assert codes() == [1, 1]
    repo.write({"stop": None, "app.py": BROKEN})
    assert codes() == [1, 1]


def test_a_script_in_another_language_is_refused(repo):
    done = project(repo, **{"verify.sh": "#!/usr/bin/env python3\n"}).prove_it("enable")

    assert (done.returncode, script(repo)) == (2, "#!/usr/bin/env python3\n")
    assert "Rename it" in done.stderr


@pytest.mark.parametrize(("more", "is_reused"), [("pass", True), ("open('README.md').close()", False)])
def test_a_document_is_left_out_only_where_it_is_not_read(repo, more, is_reused):
    enable(project(repo, more))
    quests(repo)

    assert quests(repo.write({"README.md": "Hello.\n"}))["tests"]["reused"] == is_reused


def test_a_change_reruns_its_package_and_those_that_need_it(repo):
    for name, needs in {"a": "os", "b": "a_code", "c": "os"}.items():
        test = f"import unittest, {name}_code\nclass T(unittest.TestCase):\n    def test(self): pass\n"
        files = {"pyproject.toml": "", f"{name}_code.py": f"import {needs}\n", "test_it.py": test}
        repo.write({f"packages/{name}/{path}": text for path, text in files.items()})
    enable(repo.commit({".gitignore": "__pycache__/\n"}))
    quests(repo)

    after = quests(repo.commit({"packages/a/a_code.py": "one = 1\n"}))

    assert {name: each["reused"] for name, each in after.items()} == {
        "whitespace": False,
        "a-tests": False,
        "b-tests": False,
        "c-tests": True,
    }


@pytest.mark.skipif(not shutil.which("npm"), reason="no npm")
@pytest.mark.parametrize("compiler_sees_all", [True, False])
def test_a_package_is_built_before_those_that_import_it(repo, compiler_sees_all):
    """As a check of its own where that can be shown to fail, and else by the tests that need it."""
    sources = "src/*.js" if compiler_sees_all else "src/a.js"
    a = {"name": "a", "main": "dist/a.js", "scripts": {"build": "babel"}}
    babel = f"#!/bin/sh\nset -e\nfor a in {sources}; do node -c $a; done\nmkdir -p dist; cp src/a.js dist\n"
    repo.write({"a/package.json": json.dumps(a), "a/src/a.js": "exports.ok = true\n", "node_modules/.bin/babel": babel})
    repo.write(
        {
            "b/package.json": '{"scripts": {"test": "node --test"}}',
            "b/b.test.js": "require('assert')(require('a').ok)\n",
        }
    )
    repo.commit({".gitignore": "node_modules\ndist\n", "package.json": "{}"}).sh("ln -s ../a node_modules/a")

    names = [check.name for check in enable(repo).checks]

    assert names == (["a-build", "b-tests"] if compiler_sees_all else ["b-tests"])
    assert repo.prove_it("run").returncode == 0
    assert repo.write({"a/src/a.js": ""}).prove_it("run").returncode == 1


@pytest.mark.parametrize("runner", ["unittest", "pytest"])
def test_slow_tests_run_the_related_ones_at_a_stop(repo, monkeypatch, runner):
    monkeypatch.setattr(speed, "QUICK_ABOVE", 0)
    monkeypatch.setattr(speed, "MINUTE", 0)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    enable(project(repo, "open('../ran', 'w').close()", **{"setup.cfg": f"[tool:{runner}]\n"}))
    (repo.root.parent / "ran").unlink()

    assert "check tests --slow" in script(repo) and "--quick=" in script(repo)
    assert "test_add" in repo.commit().write({"app.py": BROKEN}).prove_it("run").stdout
    assert not (repo.root.parent / "ran").exists()


def test_tests_with_a_pythonpath_of_their_own_get_a_quick(repo, monkeypatch):
    monkeypatch.setattr(speed, "QUICK_ABOVE", 0)

    [check] = enable(project(repo, Makefile="test:\n\tPYTHONPATH=. python3 -m unittest\n")).checks

    assert check.trial.candidate.script == "make test" and "prove_it_related" in check.trial.quick


def test_the_only_tests_are_not_slow_without_a_quick(repo, monkeypatch):
    monkeypatch.setattr(speed, "QUICK_ABOVE", 0)
    monkeypatch.setattr(speed, "MINUTE", 0)
    runner = "import sys, unittest\nunittest.main(None, argv=['manage.py'])\n"

    result = enable(project(repo, **{"manage.py": runner, "ruff.toml": "lint.select = ['F821']\n"}))

    assert {check.name: check.slow for check in result.checks} == {"lint": True, "tests": False}


def test_a_linter_that_reads_the_virtual_environment_gives_way_to_one_that_does_not(repo):
    settings = {"ruff.toml": "exclude = []\nlint.select = ['F821']\n", ".gitignore": "__pycache__/\n/deps/\n"}
    project(repo, Makefile="lint:\n\truff check --no-respect-gitignore .\n", **settings)
    repo.write({"deps/lib/site-packages/theirs.py": "undefined\n"})

    (lint,) = [check.trial for check in enable(repo).checks if check.name == "lint"]

    assert (lint.candidate.source, lint.failures) == ("convention", 0)


def test_the_summary_names_a_package_whose_tests_are_off(repo):
    for name, test in (("one", TESTS % "pass"), ("two", "import unittest\nimport not_there\n")):
        repo.write({f"{name}/pyproject.toml": f"[project]\nname = '{name}'\n", f"{name}/app.py": APP})
        repo.commit({f"{name}/test_app.py": test, ".gitignore": "__pycache__/\n"})

    summary = repo.prove_it("enable").stdout.partition("On in verify.sh now: one-tests.")[2]

    assert "Off, so a fault there goes unseen: two-tests." in summary
