"""`accounted` lets known failures pass, so each way to hide a new one must make it false."""

import subprocess

import pytest

from prove_it.output import read, stops_early
from prove_it.run.steps import with_doubt

DOUBTS = {
    "pytest-first pytest-collection jest-bail vitest-bail nextest-first phpunit-first playwright-first": "stopped",
    "pytest-worker-died go-panic traceback bun-broken": "crashed",
    "pytest-cov coverage": "coverage",
    "jest-broken node-broken unittest-import test-unit-startup": "could not load",
    "mocha-hook vitest-broken rspec-broken": "did not run",
    "vitest-unhandled": "outside any test",
    "go-build cargo-build cc eslint": "buil",
    "pytest-died": "never finished",
    "cargo-nocapture": "--no-fail-fast",
    "turbo-bail": "--continue",
    "pnpm-bail": "FIRST_FAIL",
    "maven-modules-quiet": "modules after",
    "clippy": "depends on",
}
EVERY_DOUBT = [(name, why) for names, why in DOUBTS.items() for name in names.split()]
RUNNERS = [
    "pytest",
    "pytest-quiet",
    "unittest",
    "jest",
    "vitest",
    "mocha",
    "node-spec",
    "go",
    "cargo",
    "rspec",
    "test-unit-rake",
    "phpunit",
    "maven",
    "dotnet",
    "ruff",
]


@pytest.mark.parametrize(("name", "why"), EVERY_DOUBT)
def test_a_run_that_may_hide_failures(name, why, captured, log):
    assert why in read(log(captured(name)), "/project").doubt
    assert not read(log(captured("mypy"), captured(name), "\n", captured("pytest")), "/project").accounted


@pytest.mark.parametrize("name", RUNNERS)
@pytest.mark.parametrize(
    "line",
    [
        "FAIL: the schema is stale",
        "Segmentation fault (core dumped)",
        "make: *** [Makefile:2: test] Error 137",
        "sh: 1: shellcheck: not found",
        "lib/a.rb:3:in `<top (required)>': uninitialized constant Data (NameError)",
        "Files a.txt and b.txt differ",
    ],
)
def test_another_failure_in_the_same_output(name, line, captured, log):
    assert not read(log(line, "\n", captured(name)), "/project").accounted
    assert not read(log(captured(name), line, "\n"), "/project").accounted


@pytest.mark.parametrize("name", RUNNERS)
def test_harmless_lines_and_green_runs_change_nothing(name, captured, log):
    before, after = (
        "Running the checks\n+ ./check --error-on-warning\n",
        "0 errors\nmake: *** [Makefile:2: all] Error 1\n",
    )
    assert read(log(before, captured("pytest-green"), captured(name), after), "/project").doubt == ""


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("pytest", b"FAILED tests/test_shop.py::test_names"),
        ("unittest", b"FAIL: test_total"),
        ("jest", "  \u25cf opens".encode()),
        ("vitest", b" FAIL  shop.test.js > opens"),
        ("cargo", b"    tests::adds_prices"),
        ("mypy", b"typed.py:8"),
        ("ruff-concise", b"typed.py:9"),
    ],
)
def test_a_list_that_is_shorter_than_its_total(name, start, captured, log):
    kept = [line for line in captured(name).splitlines(keepends=True) if not line.startswith(start)]
    assert not read(log(*kept), "/project").accounted


@pytest.mark.parametrize(
    ("before", "after", "accounted"),
    [
        ("> ruff check && pytest\n", "", True),
        ("> pytest && mypy .\n", "", False),
        ("cd api && pytest\n", "", True),
        ("> npm run unit && npm run lint\n", "", False),
        ("> npm run lint && npm run unit\n> shop@1.0.0 unit\n", "", True),
        ("> mocha --bail\n", "", False),
        ("", "make: *** [Makefile:2: test] Error 1\nmake: *** [Makefile:4: docs] Error 1\n", False),
        ("", "make[2]: *** [M:1: a] Error 1\nmake[1]: *** [M:2: b] Error 2\nmake: *** [M:3: c] Error 2\n", True),
        ("", "no tests ran in 0.01s\n", False),
    ],
)
def test_steps_around_the_runner(before, after, accounted, captured, log):
    assert read(log(before, captured("pytest"), after)).accounted is accounted


def test_the_last_step_of_a_chain_hides_nothing(captured, log):
    assert read(log("ruff check . && mypy .\n", captured("mypy"))).accounted
    assert not read(log("ruff check . && mypy .\n", captured("ruff"))).accounted


def test_eslint_errors_beside_warnings(captured, log):
    kept = [
        line for line in captured("eslint").splitlines(keepends=True) if b"syntax" not in line and b"Pars" not in line
    ]
    assert read(log(b"".join(kept).replace(b"(3 errors", b"(2 errors"))).doubt == ""


@pytest.mark.parametrize(
    ("files", "accounted"),
    [({}, True), ({"tests/more.rs": ""}, False), ({"src/a.rs": "/// ```"}, False), ({"src/main.rs": "#[test]"}, False)],
)
def test_cargo_without_no_fail_fast_needs_its_last_target_to_have_run(files, accounted, captured, log, tmp_path):
    for name, text in {"Cargo.toml": "", "src/lib.rs": "", **files}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert read(log(captured("cargo-nocapture")), str(tmp_path)).accounted is accounted


@pytest.mark.parametrize(
    ("name", "files", "accounted"),
    [
        ("clippy", {}, True),
        ("clippy", {"tests/more.rs": ""}, True),
        ("clippy", {"src/main.rs": ""}, False),
        ("clippy", {"src/bin/a/main.rs": ""}, False),
        ("clippy", {"Cargo.toml": "[workspace]"}, False),
        ("mocha-bail", {".mocharc.yml": "# bail: true\nbail: false"}, True),
        ("mocha-bail", {".mocharc.yml": "bail: true"}, False),
        ("mocha-bail", {"package.json": '{"mocha": {"exit": true, "bail": true}}'}, False),
        ("mocha-bail", {"package.json": '{"jest": {"bail": true}}'}, True),
        ("mocha", {".mocharc.yml": "bail: true"}, True),
        ("rspec", {".rspec": "--no-fail-fast"}, True),
        ("rspec", {".rspec": "--color --fail-fast=2"}, False),
        ("rspec", {".rspec": "--fail-fast=9"}, True),
        ("rspec", {"spec/spec_helper.rb": "  config.fail_fast = 2"}, False),
    ],
)
def test_an_early_end_that_only_the_projects_files_show(name, files, accounted, captured, log, tmp_path):
    for path, text in {"Cargo.toml": "", "src/lib.rs": "", **files}.items():
        (tmp_path / path).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / path).write_text(text)
    assert read(log(captured(name)), str(tmp_path)).accounted is accounted


def test_golangci_lint_with_more_alike_than_its_limit_shows_them_all(captured, log):
    reading = with_doubt(read(log(captured("golangci"))), "golangci-lint run", "/nowhere", {})
    assert (reading.total, reading.doubt) == (4, "")


@pytest.mark.parametrize(
    ("options", "settings", "accounted"),
    [("", "", False), ("--max-same-issues=0", "", True), ("", "issues:\n  max-same-issues: 0\n", True)],
)
def test_golangci_lint_at_its_limit_for_one_text(options, settings, accounted, captured, log, tmp_path):
    (tmp_path / ".golangci.yml").write_text(settings)
    reading = with_doubt(read(log(captured("golangci-capped"))), f"golangci-lint run {options}", str(tmp_path), {})
    assert reading.accounted is accounted and (accounted or "--max-same-issues=0" in reading.doubt)


def test_golangci_lint_at_its_limit_for_one_linter(log, tmp_path):
    issues = [f"a.go:{line}:1: func a{line} is unused (unused)\n" for line in range(51)]
    readings = [read(log(*issues[:count])) for count in (49, 50, 51)]
    accounted = [with_doubt(each, "golangci-lint run", str(tmp_path), {}).accounted for each in readings]
    assert accounted == [True, False, True]


def test_commands_that_stop_early():
    assert not any(map(stops_early, ["mocha test/a-b.js", "python -m unittest discover -s a-f"]))
    assert all(
        map(stops_early, ["go test -failfast ./...", "npx mocha -b", "python -m unittest -f", "rspec --fail-fast"])
    )
    assert not any(map(stops_early, ["cargo test --no-fail-fast", "jest --bail=0", "pnpm -r --no-bail test"]))


@pytest.mark.parametrize("tool", ["make", "npm", "pnpm", "yarn", "env"])
def test_a_missing_program_is_an_obstacle(tool, captured, log):
    assert read(log(captured(f"{tool}-missing"))).obstacle == "no-such-runner is not installed"
    assert read(log(captured("mypy"), captured(f"{tool}-missing"))).obstacle == ""
    assert read(log(captured(f"{tool}-missing"), "FAIL: src is broken\n")).obstacle == ""


def test_a_daemon_that_is_off_is_an_obstacle(captured, log):
    assert read(log(captured("docker-off"))).obstacle == "the Docker daemon cannot be reached"


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("/usr/bin/python: No module named pytest", "the Python module pytest"),
        ("/usr/bin/python: No module named sphinx", "the Python module sphinx"),
        ("./verify.sh: line 3: .venv/bin/ruff: No such file or directory", ".venv/bin/ruff"),
        ("api:test: sh: 1: jest: not found", "jest"),
        ('error Command "jest" not found.', "jest"),
        ('error Command "test" not found.', ""),
        ("/usr/bin/python: No module named shop", ""),
        ("/usr/bin/python: No module named sphinx.gone", ""),
        ("ModuleNotFoundError: No module named 'requests'", ""),
        ("sh: 1: ./scripts/check: not found", ""),
        ("sh: 1: deploy: not found", ""),
        ("make: *** No rule to make target 'test'.  Stop.", ""),
    ],
)
def test_what_the_project_once_held_is_no_obstacle(line, missing, log, tmp_path):
    commit = (
        "mkdir shop bin && touch shop/a.py bin/deploy && git init -q && git add . && git commit -qm a && rm -r shop bin"
    )
    subprocess.run(["sh", "-c", commit], cwd=tmp_path, check=True)
    assert read(log(line), str(tmp_path)).obstacle == (missing and f"{missing} is not installed")


def test_an_inherited_git_variable_does_not_hide_the_projects_own_module(log, repo, monkeypatch):
    repo.commit({"shop/a.py": ""})
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert read(log("/usr/bin/python: No module named shop\n"), str(repo.root)).obstacle == ""


def test_a_session_of_nox_that_fails_without_a_word(captured, log):
    assert read(log(captured("nox-silent"))).doubt == "2 steps failed, and only 1 said why"


def test_a_rakefile_may_tell_test_unit_to_stop(log, tmp_path):
    (tmp_path / "Rakefile").write_text('Rake::TestTask.new { |t| t.options = "--stop-on-failure" }')
    output = "Loaded suite a\nStarted\nF\n{0}\nFailure: test_a(A): Flunked.\n{0}\n\n".format("=" * 79)
    output += "1 tests, 1 assertions, 1 failures, 0 errors, 0 pendings, 0 omissions, 0 notifications\n"
    assert read(log(output)).accounted
    assert "Rakefile tells test-unit to stop" in read(log(output), str(tmp_path)).doubt
