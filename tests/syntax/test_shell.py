import pytest

from prove_it.syntax import shell


def masked(script):
    return next(command.masked for command in shell.commands(script) if command.words[:1] == ["pytest"])


def test_a_command_has_its_words_lines_and_function():
    script = "f() {\n  A='x y' pytest -k \"a b\" \\\n    -q >log\n}\nf\n"
    inner, call = shell.commands(script)
    assert (inner.words, inner.assignments) == (["pytest", "-k", "a b", "-q"], ["A=x y"])
    assert (inner.lines, inner.function, call.function) == (range(1, 3), "f", "")


@pytest.mark.parametrize(
    "script",
    [
        "pytest",
        "set -e\nmask=$((1 << bits))\npytest\necho ok",
        "#!/bin/bash -e\npytest\necho ok",
        "pytest || exit 1\necho ok",
        "pytest || failed=1\necho ok",
        "pytest\ncode=$?\necho ok",
        "set -eo pipefail\npytest | tee log\necho ok",
        "if ! pytest; then exit 1; fi\necho ok",
        "if pytest; then echo ok; else exit 1; fi\necho ok",
        "set -e\nout=$(pytest)\necho ok",
        "f() { pytest; echo ok; }\nset -e\nf",
        "set -e\ncase $1 in -h) exit 0;; esac\npytest",
        "set -e\npytest || [ $? -eq 5 ]",
    ],
)
def test_a_failure_counts(script):
    assert masked(script) == ""


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ("pytest || true", "|| true"),
        ("pytest <<EOF || true\nx\nEOF\n", "|| true"),
        ("{ ruff; pytest; } || echo no", "|| echo no"),
        ("pytest || [ $? -eq 1 ]", "|| [ $? -eq 1 ]"),
        ("pytest | tee log", "| tee log"),
        ("pytest\necho ok", "without set -e"),
        ("set -e\nset +e\npytest\necho ok", "without set -e"),
        ("set -e\npytest && echo ok\necho done", "set -e ignores"),
        ("set -e\nexit 0\npytest", "exit 0 comes first"),
        ("set -e\nif false; then pytest; fi", "never holds"),
        ("set -e\nif pytest; then echo ok; fi", "only a condition"),
        ("set -e\npytest &\n", "background"),
        ("trap 'exit 0' EXIT\npytest", "trap"),
    ],
)
def test_a_failure_is_masked(script, why):
    assert why in masked(script)


def test_an_early_way_out_is_a_condition_of_what_follows():
    assert shell.commands('[ -z "$CI" ] && exit 0\npytest')[-1].conditions == ('! [ -z "$CI" ]',)
