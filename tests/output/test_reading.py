from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prove_it.output import read
from prove_it.output.contract import FailedTest, Reading

BROKEN = "FAIL: src is broken"
NOISE = "a line of build noise, fifty bytes long or nearly\n"
TOKEN = "ghp_" + "Zq7x" * 9


def numbered(template, count):
    return "".join(template.format(number) + "\n" for number in range(1, count + 1))


def lettered(template, count):
    return numbered(template, count).translate(str.maketrans("0123456789", "abcdefghij"))


def test_no_output(log):
    assert read(log()) == Reading(doubt="no failure could be named")


def test_short_unknown_output_is_shown_whole(log):
    assert read(log("src/app.py\n\n", BROKEN)).lines == ["src/app.py", BROKEN]


def test_without_an_error_line_the_last_twenty_are_shown(log):
    assert read(log(numbered("step {}", 100))).lines == [f"step {number}" for number in range(81, 101)]


@pytest.mark.parametrize(
    "noise",
    [
        numbered("src/some/package/module_{}.py      120     12    90%", 300),
        NOISE * 30_000,
        numbered("module {}: 0 errors, no failures, failed=0", 30_000),
        numbered("retry {}: error from the cache", 30_000),
        lettered("\u2713 does not fail on error {}", 300),
        lettered("test_errors.py::test_fail_{} PASSED", 300),
        lettered("compiling src/error.c with -Werror for {}", 300),
        lettered("as expected, {} was quick", 300),
        "x" * 1_000_000 + "\n",
        "progress\r" * 100_000,
        bytes(range(128, 256)) * 5000 + b"\0\n",
    ],
    ids=["table", "flood", "zero", "alike", "ticks", "passed", "paths", "quiet", "endless", "redrawn", "binary"],
)
def test_a_buried_failure_is_shown(noise, log):
    lines = read(log(noise, BROKEN + "\n", noise)).lines
    assert BROKEN in lines
    assert len(lines) <= 20


@pytest.mark.parametrize(
    "line", ["0 errors", "Failures: 0", "ok 3 - fails loudly", "test fail_fast ... ok", "errors.py"]
)
def test_lines_that_are_no_error(line, log):
    assert line not in read(log(line, "\n", NOISE * 30)).lines


@pytest.mark.parametrize(
    "line", ["10 errors", "0 errors, 2 failed", "sh: 1: pytest: not found", "make: *** [test] 2", "ValueError: no"]
)
def test_lines_that_are_errors(line, log):
    assert read(log(line, "\n", NOISE * 30)).lines[0] == line


def test_lines_that_differ_in_a_number_are_all_shown_if_there_is_room(log):
    assert read(log(numbered("FAIL: case {}", 5), NOISE * 30)).lines[:5] == numbered("FAIL: case {}", 5).splitlines()


@pytest.mark.parametrize(("before", "after"), [("word " * 200_000, " word" * 200_000), ("x" * 1_000_000, "")], ids="ab")
def test_a_failure_inside_an_endless_line(before, after, log):
    assert any(BROKEN in line for line in read(log(before, BROKEN, after)).lines)


@pytest.mark.parametrize("banner", ["____ lint ____", "  \u25cf lint", "\n  1) lint:\n     started"])
def test_a_banner_is_not_taken_for_a_failed_test(banner, log):
    reading = read(log("start\n", banner, "\nchecking\n", BROKEN))
    assert (reading.facts, reading.lines[-1]) == ([], BROKEN)


def test_an_unknown_failure_is_shown_beside_facts(captured, log):
    reading = read(log(BROKEN, "\n", captured("mypy")))
    assert (reading.total, reading.lines) == (3, [BROKEN])


def test_the_values_below_each_unknown_failure_are_shown(log):
    failures = "".join(f"Failure in case {n}\n    wanted: {n}41\n    seen:   {n}59\n\n" for n in (6, 7, 8))
    lines = read(log(numbered("step {} went well", 40), failures, numbered("cleaning up {}", 40))).lines
    assert [line for line in lines if "step" not in line and "cleaning" not in line] == failures.replace(
        "\n\n", "\n"
    ).splitlines()


def test_a_private_key_below_an_error_is_not_shown(log):
    edge = "RSA PRIVATE" + " KEY-----\n"
    said = read(log("error: bad key\n-----BEGIN ", edge, ("Zq7x" * 16 + "\n") * 9, "-----END ", edge, NOISE * 30)).lines
    assert said[0] == "error: bad key"
    assert "Zq7x" not in repr(said)


def test_past_the_limit_both_ends_and_a_buried_failure_are_read(captured, log, monkeypatch):
    monkeypatch.setattr("prove_it.output.log.MAX_BYTES", 3_000_000)
    reading = read(log(captured("mypy"), NOISE * 40_000, BROKEN, "\n", NOISE * 40_000, captured("pytest")))
    assert (reading.total, reading.accounted) == (7, False)
    assert BROKEN in reading.lines
    assert "only part of it was read" in reading.doubt


def test_past_the_limit_of_failures_nothing_is_accounted_for(log, monkeypatch):
    for module in ("collect", "reading"):
        monkeypatch.setattr(f"prove_it.output.{module}.MAX_FAILURES", 50)
    reading = read(log(numbered("app.py:1: unused name_{}", 60)))
    assert (len(reading.failures), reading.accounted) == (50, False)


def pytest_failures(names):
    sections = [f"____ {name} ____\n\nE       assert 4 == 3\n\nt.py:9: AssertionError\n" for name in names]
    lines = [f"FAILED t.py::{name} - assert 4 == 3\n" for name in names]
    return (
        "=== FAILURES ===\n",
        *sections,
        "=== short test summary info ===\n",
        *lines,
        f"{len(names)} failed in 9.00s\n",
    )


def test_five_thousand_failures_are_counted_and_hide_no_other_test_or_tool(captured, log):
    names = [*numbered("test_many[{}]", 5000).split(), "test_last"]
    reading = read(log(*pytest_failures(names), captured("mypy")))
    assert (reading.total, len(reading.failures), len(reading.facts), reading.accounted) == (5004, 5004, 20, True)
    assert reading.tests == [FailedTest("t.py", "test_many"), FailedTest("t.py", "test_last")]
    assert "typed.py:5" in [fact.field for fact in reading.facts[:10]]


def test_the_first_two_hundred_tests_are_named(log):
    names = numbered("test_{}", 500).split()
    assert [test.name for test in read(log(*pytest_failures(names))).tests] == names[:200]


def test_failures_without_a_summary_are_counted(log):
    assert read(log(numbered("src/app.py:{}: line too long", 30_000))).total == 30_000


def test_long_values_are_cut_to_where_they_differ(log):
    same = "a" * 1000
    (fact,) = read(log(f"FAIL a.js\n  \u25cf long\n\n    Expected: {same}b\n    Received: {same}c\n")).facts
    assert (fact.expected, fact.actual) == ("…" + "a" * 40 + "b", "…" + "a" * 40 + "c")


@pytest.mark.parametrize(
    "template",
    [
        "{}",
        "error: {}",
        "app.py:1: {}",
        "FAILED t.py::test_it[{}] - x",
        "= FAILURES =\n____ test_it ____\nE   KeyError\nE   {}\n",
    ],
)
def test_no_part_of_a_secret_survives_clipping(template, log):
    for padding in (0, 170, 190, 280, 590, 2280, 2290):
        for text in (f"{'x' * padding} {TOKEN} {'y' * 4000}", f"{'x' * 40_000} {TOKEN} {'y' * padding}"):
            said = repr(read(log(template.format(text))))
            assert "ghp_" not in said
            assert "Zq7x" not in said


def test_a_private_key_longer_than_the_last_lines_is_hidden(log):
    edge = "RSA PRIVATE" + " KEY-----\n"
    assert read(log("-----BEGIN ", edge, ("Zq7x" * 16 + "\n") * 50, "-----END ", edge, "bye")).lines == [
        "[redacted]",
        "bye",
    ]


REAL_LINES = sorted(
    {line for path in Path(__file__).with_name("captured").iterdir() for line in path.read_bytes().split(b"\n")}
)
OUTPUTS = [path.read_bytes() for path in sorted(Path(__file__).with_name("captured").iterdir())]


@st.composite
def damaged_output(draw):
    """Real output with stretches cut out, and with noise or other tools' lines put in."""
    output = draw(st.sampled_from(OUTPUTS))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(output)))
        foreign = draw(st.binary(max_size=8) | st.sampled_from(REAL_LINES).map(lambda line: b"\n%b\n" % line))
        output = output[:at] + foreign + output[at + draw(st.sampled_from([0, 1, 10, 100, 10_000])) :]
    return output


@settings(max_examples=400)
@given(output=damaged_output() | st.binary())
def test_any_output_gives_a_small_plain_reading(output, log):
    path = log(output)
    reading = read(path)
    texts = [*reading.lines, *(text for each in (*reading.facts, *reading.tests) for text in vars(each).values())]
    assert len(reading.facts) <= min(reading.total, 20)
    assert len(reading.lines) <= 20
    assert all(len(text) <= 610 and not set(text) & set("\0\x1b\r\n") for text in texts)
    assert read(path, failed=False).counts == reading.counts
    assert all(each.name.isprintable() and len(each.name) <= 300 for each in reading.failures)
    assert len({each.name for each in reading.failures}) == len(reading.failures)
    assert reading.accounted == (not reading.doubt)
    assert not reading.accounted or 0 < reading.total == sum(each.count for each in reading.failures)
