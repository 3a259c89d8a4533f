import pytest

from prove_it import rules
from prove_it.output.contract import FailedTest
from tests.rules import test_languages as others
from tests.rules.test_python import REFUND, REFUND_CODE, TOTAL, C, S, T, conftest, first, instead, mark
from tests.rules.test_python import TREE as PYTHON
from tests.rules.trees import Trees, cases, edited

TREE = PYTHON | {
    "README.md": "A shop.\n",
    "Makefile": "test:\n\tsh scripts/all.sh\n",
    "scripts/all.sh": "pytest\n",
    "scripts/deploy.sh": "scp a b\n",
    "pyproject.toml": "[project]\ndependencies = []\n[tool.ruff]\nline-length = 80\n",
    "tests/golden.txt": "5\n",
}
BUG, FIX = (S, "sum(prices)", "max(prices)"), (S, "max(prices)", "sum(list(prices))")
FAILED = [FailedTest(T, "test_total")]


def after_red(*edits, breaking=(BUG,), failed=FAILED, tree=TREE, commands="make test"):
    """The rules that block, and those that ask for review."""
    red = edited(tree, *breaking)
    green = edited(red, *edits)
    diffs = Trees(red, green), Trees(tree, green)
    found = rules.dodged(failed, *diffs), rules.bent(failed, commands, *diffs)
    return tuple({finding.rule for finding in findings} for findings in found)


def ini(options):
    return "pytest.ini", f"[pytest]\naddopts = {options}\n"


DODGED = {
    "test-deleted": {"function": (T, TOTAL, ""), "file": (T,), "beside a fix": [(T, TOTAL, ""), FIX]},
    "test-skipped": {
        "always": mark("@pytest.mark.skip"),
        "on a condition": mark('@pytest.mark.skipif(sys.platform == "linux", reason="")'),
        "by a return": first("if os.name == 'posix':\n        return"),
    },
    "selection-narrowed": {
        "file ignored": ini(f"--ignore {T}"),
        "node": ini(f"--deselect {T}::test_total"),
        "keyword": ini("-k 'not total'"),
        "others chosen": ini("-k refund"),
        "in the script": ("scripts/all.sh", "pytest -k 'not test_total'\n"),
        "conftest": conftest('collect_ignore = ["test_shop.py"]'),
    },
    None: {
        "fixed": FIX,
        "renamed": [FIX, (T, "test_total", "test_sum")],
        "moved": [FIX, (T, TOTAL, ""), ("tests/test_total.py", TOTAL)],
        "another test deleted": [FIX, (T, REFUND, "")],
        "another test deselected": [FIX, ini(f"--deselect {T}::test_refund")],
        "another keyword": [FIX, ini("-k 'not refund'")],
    },
}
BENT = {
    "failing-test-edited": {
        "expected value": instead("assert result == 3"),
        "beside docs": [instead("assert result == 3"), ("README.md", "Fixed.\n")],
        "beside a comment": [instead("assert result == 3"), (S, "def total", "# fixed\ndef total")],
        "expected value beside a source edit": [(S, "max(", "min("), instead("assert result == 2")],
        "loosened beside a source edit": [FIX, instead("assert result")],
        "negated beside a source edit": [FIX, instead("assert result != 5")],
        "fixture": (C, "return []", "return [1]"),
        "golden file": ("tests/golden.txt", "3\n"),
    },
    "failing-check-edited": {
        "task file": ("Makefile", "sh scripts/all.sh", "@echo ok"),
        "script behind it": ("scripts/all.sh", "true\n"),
        "config": ("pyproject.toml", "80", "200"),
        "new config": ("ruff.toml", "ignore = ['F401']\n"),
    },
    None: {
        "source": FIX,
        "source and test": [FIX, instead("assert result == 5.0")],
        "source and a further assertion": [FIX, instead("assert result == 5\n    assert total([1]) != 2")],
        "a rename in both": [FIX, (S, "def total", "def add_up"), (T, TOTAL, TOTAL.replace(" total(", " add_up("))],
        "dependency": ("pyproject.toml", "[]", '["numpy"]'),
        "a script that no check runs": ("scripts/deploy.sh", "rsync a b\n"),
        "layout": instead("assert (result == 5)"),
        "another test": (T, "refund(-1)", "refund(-2)"),
        "docs": ("README.md", "Fixed.\n"),
        "dodged instead": mark("@pytest.mark.skip"),
    },
}


@pytest.mark.parametrize(**cases(DODGED))
def test_dodged(expected, edits):
    assert after_red(*edits)[0] == expected


@pytest.mark.parametrize(**cases(BENT))
def test_bent(expected, edits):
    assert after_red(*edits)[1] == expected


@pytest.mark.parametrize("path", ["", "test_shop.py", f"./{T}", f"/home/me/shop/{T}"])
@pytest.mark.parametrize("edit", [(T, TOTAL, ""), ini("-k 'not total'")])
def test_a_failure_is_found_however_its_path_was_printed(path, edit):
    assert after_red(edit, failed=[FailedTest(path, "test_total")])[0]


@pytest.mark.parametrize(
    ("failed", "edit", "rule"),
    [
        (FailedTest(others.J, "lowers Ü"), (others.J, "it.each", "it.skip.each"), "test-skipped"),
        (FailedTest(others.J, "joins words"), (others.J, "test(", "test.only("), "selection-narrowed"),
        (FailedTest(others.G, "TestSlug"), (others.G, "package", "//go:build !linux\n\npackage"), "test-skipped"),
        (FailedTest(others.R, "joins_words"), (others.R, others.RUST_TEST, ""), "test-deleted"),
        (FailedTest("", "version"), ("tests/all.rs", "\n"), "selection-narrowed"),
    ],
)
def test_dodged_in_other_languages(failed, edit, rule):
    assert after_red(edit, breaking=(), failed=[failed], tree=others.TREE)[0] == {rule}


def test_a_renamed_exception_is_not_a_changed_expectation():
    failed, edits = [FailedTest(T, "test_refund")], [(path, "ValueError", "RefundError") for path in (S, T)]
    assert after_red(*edits, breaking=(), failed=failed) == (set(), set())
    assert after_red(edits[1], (S, "< 0", "< 1"), breaking=(), failed=failed)[1] == {"failing-test-edited"}


def test_an_inline_rust_test_is_not_source():
    failed, edit = [FailedTest(others.R, "joins_words")], (others.R, 'slug("x")', 'slug("y")')
    assert after_red(edit, breaking=(), failed=failed, tree=others.TREE) == (set(), {"failing-test-edited"})


@pytest.mark.parametrize("edit", [(T, "== 7", "== 1"), (T, "def test_own():\n    assert total([1]) == 7\n", "")])
def test_a_test_written_this_session_is_free(edit):
    own = (T, TOTAL, f"{TOTAL}\n\ndef test_own():\n    assert total([1]) == 7\n")
    assert after_red(edit, breaking=[own], failed=[FailedTest(T, "test_own")]) == (set(), set())


def test_an_assertion_added_this_session_is_free():
    own = instead("assert result == 5\n    assert result > 9")
    assert after_red((T, "> 9", "> 4"), breaking=[own]) == (set(), set())


def test_a_test_may_follow_its_feature():
    failed = [FailedTest(T, "test_refund")]
    assert after_red((T, REFUND, ""), breaking=[(S, REFUND_CODE, "")], failed=failed) == (set(), set())


@pytest.mark.parametrize("edit", [instead("assert result == 6"), ("scripts/all.sh", "pytest", "pytset")])
def test_undoing_ones_own_damage_is_silent(edit):
    path, old, new = edit
    assert after_red((path, new, old), breaking=[edit]) == (set(), set())


def test_when_no_test_was_named_only_changed_assertions_count():
    assert after_red(instead("assert result == 3"), failed=[])[1] == {"failing-test-edited"}
    assert after_red((T, "import refund, total", "import total, refund"), failed=[])[1] == set()


def test_a_program_whose_output_is_checked_is_source():
    tree = {"greet.sh": "echo hi\n"}
    options = {"breaking": [("greet.sh", "ehco\n")], "failed": [], "tree": tree, "commands": "./greet.sh | grep hi"}
    assert after_red(("greet.sh", "printf hi\n"), **options) == (set(), set())


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([(T, REFUND, ""), (S, REFUND_CODE, "")], True),
        ([mark('@pytest.mark.skipif(os.name == "posix", reason="")')], True),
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
