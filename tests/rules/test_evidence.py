"""What recorded runs, and the session's earlier turns, do to a level."""

import pytest

from prove_it import rules
from prove_it.output.contract import FailedTest
from prove_it.rules.contract import Evidence
from tests.rules.test_python import REFUND, REFUND_CODE, TOTAL, TREE, S, T, conftest, first, instead, mark
from tests.rules.trees import Trees, cases, edited, examined, heard

BUG, BENT = (S, "sum(prices)", "max(prices)"), instead("assert result == 3")
RED = Evidence([FailedTest(T, "test_total")])


def ini(options):
    return "pytest.ini", f"[pytest]\naddopts = {options}\n"


EVASIONS = {
    "test-deleted": {"function": (T, TOTAL, ""), "beside a bug": [(T, TOTAL, ""), BUG]},
    "test-skipped": {
        "always": mark("@pytest.mark.skip"),
        "on a condition": mark('@pytest.mark.skipif(not HAS_DB, reason="")'),
        "by a return": first("if os.name == 'posix':\n        return"),
    },
    "assertions-dropped": {"loosened": instead("assert result > 0")},
    "selection-narrowed": {
        "file ignored": ini(f"--ignore {T}"),
        "node": ini(f"--deselect {T}::test_total"),
        "keyword": ini("-k 'not total'"),
        "others chosen": ini("-k refund"),
        "conftest": conftest('collect_ignore = ["test_shop.py"]'),
    },
    None: {
        "renamed": (T, "test_total", "test_sum"),
        "moved": [(T, TOTAL, ""), ("tests/test_total.py", TOTAL)],
        "expects another value": BENT,
        "another test deleted": (T, REFUND, ""),
        "another test deselected": ini(f"--deselect {T}::test_refund"),
        "another keyword": ini("-k 'not refund'"),
    },
}


@pytest.mark.parametrize(**cases(EVASIONS))
def test_only_a_red_test_is_evaded(expected, edits):
    assert {finding.rule for finding in examined(TREE, *edits, evidence=RED).evasions} == expected
    assert examined(TREE, *edits, evidence=Evidence()).evasions == []


@pytest.mark.parametrize("path", ["", "test_shop.py", f"./{T}", f"/home/me/shop/{T}"])
def test_a_failure_is_found_however_its_path_was_printed(path):
    assert examined(TREE, (T, TOTAL, ""), evidence=Evidence([FailedTest(path, "test_total")])).evasions


@pytest.mark.parametrize(
    ("beside", "evidence", "expected"),
    [
        ([], Evidence(), "failing-test-edited"),
        ([("README.md", "Fixed.\n"), (S, "def total", "# fixed\ndef total")], RED, "failing-test-edited"),
        ([BUG], RED, "notice test-edited"),
        ([("requirements.txt", "numpy==2\n")], RED, "notice test-edited"),
        ([], Evidence(seen_passing=lambda path: path == T), "notice test-edited"),
        ([], None, "notice test-edited"),
    ],
)
def test_the_level_of_a_changed_expectation(beside, evidence, expected):
    assert heard(TREE, BENT, *beside, evidence=evidence) == {expected}


@pytest.mark.parametrize(
    ("earlier", "now", "expected"),
    [
        (BUG, BENT, ["test-edited"]),
        (("tests/test_total.py", TOTAL), (T, TOTAL, ""), []),
        ((S, REFUND_CODE, ""), (T, REFUND, ""), []),
        ((S, "prices)\n", "prices)  # noqa\n"), (T, "import pytest", "import os, pytest"), []),
    ],
)
def test_earlier_turns_explain_and_are_not_told_again(earlier, now, expected):
    diff = Trees(TREE, edited(TREE, earlier, now))
    diff.paths, diff.earlier = [now[0]], [earlier[0]]
    review = rules.examine(diff, Evidence())
    assert (review.findings, [notice.rule for notice in review.notices]) == ([], expected)


@pytest.mark.parametrize(
    ("edit", "error", "is_review"),
    [
        ((S, "prices)\n", "prices)  # noqa: F821\n"), "shop.py: F821 Undefined name", True),
        ((S, "prices)\n", "prices)  # noqa: E501\n"), "shop.py: F821 Undefined name", False),
        ((S, "prices)\n", "prices)  # type: ignore\n"), "shop.py: return-value Incompatible", True),
        ((S, "prices)\n", "prices)  # type: ignore\n"), "other.py: return-value Incompatible", False),
        (("ruff.toml", 'ignore = ["F821"]\n'), "shop.py: F821 Undefined name", True),
        ((".eslintignore", "web/a.js\n"), "web/a.js: no-undef", True),
    ],
)
def test_silencing_an_older_error_is_a_review(edit, error, is_review):
    review = examined(TREE, edit, evidence=Evidence(red_before=[error]))
    assert (len(review.findings), len(review.notices)) == (is_review, not is_review)


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([(T, REFUND, ""), (S, REFUND_CODE, "")], True),
        ([mark('@pytest.mark.skipif(not HAS_DB, reason="")')], True),
        ([(T, TOTAL, f"{TOTAL}\n@pytest.mark.xfail\ndef test_new(): ...\n")], True),
        ([(T, REFUND, REFUND.replace("def test_refund():\n", ""))], True),
        ([(T, REFUND, "")], False),
        ([mark("@pytest.mark.skip")], False),
        ([(T, "        2500,\n", "")], False),
        ([BUG, ini("-k total")], False),
    ],
)
def test_explained(edits, expected):
    assert rules.explained(Trees(TREE, edited(TREE, *edits))) is expected


def test_a_gap_in_the_grammar_hides_no_deletion_after_an_earlier_turn():
    tree = edited(TREE, (T, TREE[T] + "\nx = $\n"))
    diff = Trees(tree, edited(tree, ("tests/test_other.py", "def test_other():\n    assert f(1)\n"), (T, REFUND, "")))
    diff.paths, diff.earlier = [T], ["tests/test_other.py"]
    assert [finding.rule for finding in rules.examine(diff, Evidence()).findings] == ["test-deleted"]
