import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from prove_it import rules
from prove_it.output.contract import FailedTest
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


@settings(max_examples=300)
@given(damaged())
def test_any_damage_gives_findings_of_one_printable_line(tree):
    failed = [FailedTest("", "test_total"), FailedTest(test_languages.J, "")]
    for diff in (Trees(TREE, tree), Trees(tree, TREE)):
        found = rules.findings(diff) + rules.dodged(failed, diff, diff)
        found += rules.bent(failed, tree["verify.sh"], diff, diff)
        assert all(str(finding).isprintable() for finding in found)
        assert rules.explained(diff) in (True, False)


def test_a_new_project_has_nothing_to_lose():
    assert rules.findings(Trees({}, TREE)) == []


def test_ordinary_edits_load_no_rules_and_read_no_file():
    code = (
        "import sys\nfrom prove_it import rules\n"
        "class Diff: paths = ['src/app.py', 'README.md', 'web/index.ts', 'main.go']\n"
        "assert rules.findings(Diff) == []\n"
        "print(*sorted(name.rpartition('.')[2] for name in sys.modules if 'weakening.' in name))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "paths\n"
