"""Known failures must not hide the steps that they keep from running."""

import json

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
    "make no-such-target",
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
]


@pytest.mark.parametrize("text", WHOLE + CUT_SHORT)
def test_failures_account_for_a_command_only_from_its_last_step(tmp_path, text):
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    reading = Reading(failures=[NamedFailure("test_a", Fact("", "", ""), tool="pytest")], accounted=True)
    found = steps.with_doubt(reading, text, str(tmp_path), {})
    assert (found.accounted, not found.doubt) == (text in WHOLE,) * 2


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
