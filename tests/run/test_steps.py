"""Known failures must not hide the steps that they keep from running."""

import json
import sys

import pytest

from prove_it.output.contract import NamedFailure, Reading
from prove_it.ratchet import Fact
from prove_it.run import steps
from tests.agent import PREAMBLE

SCRIPTS = {"test": "tsc && pytest", "both": "npm test && eslint .", "unit": "pytest", "postunit": "eslint ."}
FILES = {
    "Makefile": "T = pytest\nall: test lint\n"
    "last: lint test ## both\ntest:\n\t@$(T) -q\n\t@echo ok\n\nlint:\n\truff check\n",
    "package.json": json.dumps({"scripts": SCRIPTS}),
    "two.sh": "#!/bin/sh -e\n# first\npytest\nruff check\n",
    "gradlew": "#!/bin/sh\nfind_java\njava\n",
    "sub/Makefile": "test:\n\tpytest\n\tmypy\n",
    "parts/Makefile": "all: test lint\ninclude *.mk\n",
    "parts/checks.mk": "test:\n\tpytest\nlint:\n\tmypy\n",
    "justfile": """
set dotenv-load
pair := "pytest && mypy"
alias t := test

both:
    pytest

    mypy
# One command.
[no-cd]
@test *args="-k a:b":
    pytest {{args}}
    echo done
lint:
    ruff check
last: lint (test "-q")
after: && lint
    pytest
filled:
    {{ pair }}
script:
    #!/usr/bin/env python
    run_pytest_and_more
""",
    "tox.ini": """
[testenv]
commands = pytest \\
    -q {posargs}
[testenv:lint]
commands =
    ruff check
    mypy
""",
    "sub/tox.ini": """
[testenv]
commands =
    pytest
    mypy
[testenv:one]
commands = pytest
[testenv:pre]
commands_pre = pytest a
commands = pytest b
[testenv:borrowed]
commands = {[testenv]commands}
[testenv:patient]
ignore_errors = true
""",
    "parts/tox.toml": 'env_run_base.commands = [["pytest"], ["mypy"]]\nenv.one.commands = [["pytest"]]\n',
    "ref/tox.toml": 'env_run_base.commands = [["pytest"], {replace = "ref", env = "lint", key = "commands"}]',
    "noxfile.py": """
@nox.session(python=["3.11", "3.12"])
def one(session):
    session.install("pytest", "mypy")
    session.run("pytest", *session.posargs)
@nox.session
def two(session):
    session.run("pytest")
    session.run("mypy")
@nox.session
def loop(session):
    for folder in "ab":
        session.run("pytest", folder)
@nox.session
def helped(session):
    session.run("pytest")
    lint(session)
""",
    "Taskfile.yml": """
tasks:
  one: {desc: Tests, cmds: [pytest]}
  two: {cmds: [pytest, {cmd: mypy}]}
  lint: mypy
  calls: {cmds: [{task: one}, {task: lint}]}
  needs: {deps: [one], cmd: mypy}
  together: {deps: [lint, one]}
  loop: {cmds: [{for: [a, b], cmd: pytest}]}
""",
    "composer.json": json.dumps({"scripts": {"one": "pytest", "two": ["pytest", "mypy"], "calls": "@two"}}),
    "pyproject.toml": """
[tool.poe.tasks]
one = {cmd = "pytest", help = "Tests"}
lint = "mypy"
two = ["one", "lint"]
calls = {ref = "two"}
program = {script = "checks:main"}
[tool.pdm.scripts]
mypy = "mypy ."
pytest = "pytest -q"
two = {composite = ["pytest", "mypy"]}
[tool.hatch.envs.default.scripts]
one = "pytest"
two = ["one", "mypy"]
""",
    "sub/pyproject.toml": '[tool.taskipy.tasks]\none = "pytest"\ntwo = "pytest"\npost_two = "mypy"\n',
    "Rakefile": """
Rake::TestTask.new do |t|
  t.libs << "test"
end
RSpec::Core::RakeTask.new(:spec)
RuboCop::RakeTask.new
task default: :test
task all: %i[test rubocop]
task :both => [:spec, "test"]
task :own do
  sh "pytest"
  sh "mypy"
end
task(:spec) { sh "mypy" }
""",
}
WHOLE = [
    "python -m pytest -q",
    "./run-tests --all 2>&1 | tee log",
    f"{PREAMBLE}cd sub\npython lint.py\necho 'all done; really'\nrm -f x",
    "ruff check && .venv/bin/pytest || { echo failed; exit 1; }",
    "f() {\n  mypy .\n  pytest\n}\nf",
    "make test",
    "./gradlew test",
    "make -j 2 last",
    "npm test",
    "make -C parts test",
    "make -f parts/checks.mk test",
    "just test",
    "just t -q tests",
    "just last",
    "tox",
    "uv run --with tox-uv tox run -e py311,py312 -- -q",
    "cd sub && tox -e one",
    "cd sub && tox -epatient",
    "cd parts && tox -e one",
    "nox -s one",
    "task one",
    "cd sub && task one",
    "composer one",
    "poetry run poe one -k two",
    "pdm run pytest",
    "pdm run python -m pytest",
    "hatch run one",
    "bundle exec rake",
    "rake test TESTOPTS=-v",
    "uv run pytest -k just",
]
CUT_SHORT = [
    "pytest && ruff check",
    "pytest a; pytest b",
    "pytest\ntest -s coverage.xml",
    "build && ./run-tests",
    "f() { pytest; ruff check; }\nf",
    'py() { uv run "$@"; }\nf() (\n  py pytest\n  py mypy\n)\nf',
    "for p in a b; do pytest $p; done",
    "bash -o pipefail -ec 'pytest; mypy'",
    "sh two.sh",
    "./two.sh",
    "sh $unknown",
    "make",
    "make test lint",
    "make -C sub test",
    "cd sub && make test",
    "npm run both",
    "pnpm unit",
    "run-s test unit",
    "npm test -- --bail",
    "f() { f; }\nf",
    "cat <<END\nit's\nEND\npytest",
    "make no-such-target",
    "make -C parts",
    "timeout 60 make",
    "uv run ./two.sh",
    *(f"just {words}" for words in ("", "both", "after", "filled", "script", "last lint", "gone", "-f other test")),
    "just gone; pytest",
    *(f"cd sub && tox {words}" for words in ("", "-e py", "-e one,py", "-e pre", "-e borrowed", "-c other.ini -e one")),
    "cd sub && .venv/bin/tox",
    "cd sub && python3 -m tox",
    "cd parts && tox",
    "cd ref && tox",
    "tox --fail-fast",
    *(f"nox {words}" for words in ("", "-s two", "-s one two", "-s loop", "-s helped", "-x -s one")),
    *(f"task {words}" for words in ("two", "calls", "needs", "together", "loop", "one lint")),
    "cd sub && task two",
    "composer run-script two",
    "composer calls",
    *(f"poe {name}" for name in ("two", "calls", "program")),
    "pdm run two",
    "pdm run make",
    "hatch run default:two",
    *(f"rake {words}" for words in ("all", "both", "own", "spec", "test rubocop")),
    "invoke test",
]


@pytest.fixture
def doubted(tmp_path):
    """The reading of a command in which those tools named a failure."""
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)

    def reading(text, *tools):
        failures = [NamedFailure("test_a", Fact("", "", ""), tool=tool) for tool in tools]
        return steps.with_doubt(Reading(failures=failures, accounted=True), text, str(tmp_path), {})

    return reading


@pytest.mark.parametrize("text", WHOLE + CUT_SHORT)
def test_failures_account_for_a_command_only_from_its_last_step(doubted, text):
    found = doubted(text, "pytest")
    assert (found.accounted, not found.doubt) == (text in WHOLE,) * 2


def test_each_environment_of_tox_must_have_come_to_its_last_command(doubted):
    assert doubted("tox", "pytest", "mypy").accounted
    assert doubted("tox", "pytest", "located").doubt == steps.LATER_STEPS


def test_a_task_file_that_cannot_be_read_is_a_doubt(doubted, tmp_path, monkeypatch):
    for name, command in {"tox.ini": "tox", "noxfile.py": "nox", "Taskfile.yml": "task one"}.items():
        (tmp_path / name).write_text("[(")
        assert doubted(command, "pytest").doubt == steps.NOT_FOLLOWED
    monkeypatch.setitem(sys.modules, "prove_it.syntax.documents", None)  # as before the parsers are installed
    assert doubted("poe one", "pytest").doubt == steps.NOT_FOLLOWED


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("check t ruff check --no-cache", "PASS"),
        ("ruff check --no-cache\necho done", "PASS"),
        ("ruff check --no-cache\ngrep -q x README.md", "FAIL"),
        (". ./lib.sh\ncheck t both", "FAIL"),
    ],
)
def test_in_a_run(project, body, verdict):
    made = project(body, {"a.py": "import os\n", "lib.sh": "both() { ruff check --no-cache; false; }\n"})
    assert made.prove(known="k", all_known=lambda check: check.reading.accounted).run.verdict == verdict
