import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from prove_it import rules
from prove_it.output.contract import FailedTest
from prove_it.rules.contract import Evidence
from tests.rules import test_languages, test_python, test_runners
from tests.rules.trees import Trees

TREE = test_python.TREE | test_languages.TREE | test_runners.TREE
PIECES = [*"()[]{}\"'`\\/#$:;,=|&<>-* \t\n\r\0é", '"""', "/*", "if ", "it(", "def test_", "fn ", "check ", "sh -c "]
NOISE = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@st.composite
def damaged(draw):
    path = draw(st.sampled_from(sorted(TREE)))
    start = draw(st.integers(0, len(TREE[path])))
    return TREE | {path: TREE[path][:start] + draw(NOISE) + TREE[path][start + draw(st.integers(0, 40)) :]}


@settings(max_examples=150)
@given(damaged())
def test_any_damage_gives_findings_of_one_printable_line(tree):
    failed = [FailedTest("", "test_total"), FailedTest(test_languages.J, "")]
    for diff in (Trees(TREE, tree), Trees(tree, TREE)):
        review = rules.examine(diff, Evidence(failed, ["shop.py: F401"]))
        assert all(str(finding).isprintable() for finding in review.findings)
        assert all(notice.text.isprintable() for notice in review.notices)
        assert rules.explained(diff) in (True, False)


def test_a_new_project_has_nothing_to_lose():
    assert rules.examine(Trees({}, TREE)).findings == []


def test_an_edit_of_documents_loads_no_parser():
    code = (
        "import sys\nfrom prove_it import rules\n"
        "class Diff: paths = ['README.md', 'logo.png']\n"
        "assert rules.examine(Diff).findings == []\n"
        "assert 'tree_sitter' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
