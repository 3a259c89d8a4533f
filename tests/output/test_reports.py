import json
import os
import subprocess
import sys

import pytest

from prove_it.output import read
from prove_it.output.contract import Counts

FAILED = '<testcase classname="Cart" name="totals"><failure message="expected 741 but was 659"/></testcase>'
CART = f'<testsuite tests="2" failures="1"><testcase classname="Cart" name="adds"/>{FAILED}</testsuite>'


@pytest.fixture
def reported(tmp_path, log):
    def reading(report, output="", name="report.xml", failed=True):
        (tmp_path / "reports").mkdir(exist_ok=True)
        (tmp_path / "reports" / name).write_bytes(report.encode() if isinstance(report, str) else report)
        return read(log(output), "/project", str(tmp_path / "reports"), failed)

    return reading


def sarif(*results, **run):
    return json.dumps({"runs": [{"results": list(results), **run}]})


def result(line=1, **more):
    place = {"artifactLocation": {"uri": "file:///project/my%20app.py"}, "region": {"startLine": line}}
    return {"ruleId": "R1", "message": {"text": "too long"}, "locations": [{"physicalLocation": place}], **more}


@pytest.mark.parametrize("failed", [True, False])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_junit(encoding, failed, reported):
    reading = reported(CART.encode(encoding), failed=failed)
    assert [(each.name, str(each.fact)) for each in reading.failures] == [
        ("Cart > totals", "Cart > totals: expected 741; got 659")
    ]
    assert (reading.counts, reading.accounted) == (Counts(2, 0, 1), True)


def test_a_failure_in_both_the_output_and_the_report_is_one(captured, reported):
    reading = reported(captured("maven-report"), captured("maven"))
    assert (reading.total, reading.counts, reading.accounted) == (2, Counts(3, 1, 2), True)
    assert reported(CART, captured("maven"), name="cart.xml").total == 3


@pytest.mark.parametrize("flags", [[], ["--tb=no", "-rN"]])
def test_pytest_with_its_own_report(flags, tmp_path, log):
    (tmp_path / "test_a.py").write_text("import pytest\n@pytest.mark.parametrize('n', [1, 2])\ndef test_n(n): assert 0")
    command = [sys.executable, "-m", "pytest", "--junitxml=reports/a.xml", *flags]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stdout
    reading = read(log(output), str(tmp_path), str(tmp_path / "reports"))
    assert (len(reading.failures), reading.total, reading.counts, reading.doubt) == (2, 2, Counts(2, 0, 2), "")


def test_a_report_explains_only_the_lines_about_its_failures(reported):
    assert reported(CART, "FAILED Cart totals\nerror: expected 741 but was 659\n1 test failed\n").accounted
    assert not reported(CART, "2 tests failed\n").accounted
    assert not reported(CART, "FAIL: the schema is stale\n").accounted


def test_after_exit_0_a_retry_that_passed_is_no_failure(reported):
    retried = f'<testsuite>{FAILED}<testcase classname="Cart" name="totals"/></testsuite>'
    assert reported(retried, failed=False).counts.failed == 0
    assert reported(retried).total == 1


def test_ctest(captured, reported):
    reading = reported(captured("ctest-report"), captured("ctest"))
    assert (reading.counts, reading.doubt) == (Counts(2, 1, 1), "")
    assert not reported(
        captured("ctest-report"), captured("ctest").replace(b"1 tests failed", b"2 tests failed")
    ).accounted


def test_a_todo_of_node_that_fails_is_skipped(captured, reported):
    assert reported(captured("node-todo-report"), failed=False).counts == Counts(0, 1, 0)


def test_surefire_counts_the_first_try_of_a_test_that_then_passed(reported):
    flaky = '<testsuite tests="2" failures="1"><testcase name="totals"><flakyFailure/></testcase></testsuite>'
    reading = reported(flaky, failed=False)
    assert (reading.counts, reading.doubt) == (Counts(1, 0, 0), "")


@pytest.mark.parametrize(
    ("more", "total"),
    [
        ({"suppressions": [{"status": "accepted"}]}, 1),
        ({"suppressions": [{"status": "rejected"}]}, 2),
        ({"suppressions": [{"status": "underReview"}]}, 2),
        ({"baselineState": "absent"}, 1),
    ],
)
def test_which_results_of_sarif_stand(more, total, reported):
    assert reported(sarif(result(1, level="error"), result(2, level="error", **more)), name="a.sarif").total == total


def test_sarif_of_a_file_that_does_not_parse(reported):
    assert (
        "could not be parsed" in reported(sarif(result(level="error", ruleId="invalid-syntax")), name="a.sarif").doubt
    )


def test_sarif(reported):
    results = [result(1, level="error"), result(7, level="error"), result(level="error", suppressions=[{}]), result()]
    reading = reported(sarif(*results), name="lint.sarif")
    assert [(each.name, each.count) for each in reading.failures] == [("my app.py: R1 too long", 2)]
    assert (str(reading.facts[1]), reading.accounted) == ("my app.py:7: expected no R1; got R1 too long", True)
    assert reported(sarif(*results), name="lint.sarif", failed=False).failures == []


def test_a_finding_in_both_the_output_and_the_report_is_one(reported):
    printed = "my app.py:1:1: R100 too long\n"
    assert reported(sarif(result(level="error", ruleId="R100")), printed, name="lint.sarif").total == 1


def test_warnings_count_if_a_report_has_no_error(reported):
    assert reported(sarif(result()), name="lint.sarif").total == 1


@pytest.mark.parametrize(
    ("name", "report", "why"),
    [
        ("a.xml", CART[:-20], "cannot be read"),
        ("a.xml", "", "cannot be read"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><testsuite name="&b;"/>', "entity"),
        ("a.xml", '<testsuite failures="many"/>', "cannot be read"),
        ("a.xml", '<testsuites><testsuite failures="1"/></testsuites>', "counts 1 failures and lists 0"),
        ("a.xml", '<testsuite><error message="boom"/></testsuite>', "outside any test"),
        ("a.xml", " " * 2000, "over"),
        ("a.sarif", "[" * 1500, "cannot be read"),
        ("a.sarif", '{"runs": [3]}', "cannot be read"),
        ("a.sarif", sarif(invocations=[{"executionSuccessful": False}]), "did not run to the end"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_report_is_said_and_nothing_is_accounted_for(name, report, why, captured, reported, monkeypatch):
    monkeypatch.setattr("prove_it.output.reports.MAX_BYTES", 1999)
    reading = reported(report, captured("mypy"), name)
    assert (reading.total, reading.accounted) == (3, False)
    assert why in reading.lines[0]


def test_a_pipe_in_the_folder_is_not_waited_for(reported, tmp_path):
    reported(CART)
    os.mkfifo(tmp_path / "reports" / "pipe.xml")
    assert "not a plain file" in reported(CART).doubt


def test_other_files_are_left_alone(reported):
    reported('<coverage line-rate="1"/>', name="coverage.xml")
    reported("<html>", name="index.html")
    assert reported(CART).accounted
