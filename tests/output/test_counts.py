import subprocess
import sys

import pytest

from prove_it.output import counts, read
from prove_it.output.contract import Counts

COUNTS = {
    "pytest-green": (1, 8),
    "pytest-green-quietest": (1, 2),
    "pytest-none": (0, 9),
    "pytest-colour": (5, 3),
    "pytest-quiet": (5, 3),
    "pytest-subtests": (4, 2),
    "unittest-green": (1, 2),
    "unittest": (3, 2),
    "jest-green": (1, 5),
    "jest-colour": (4, 2),
    "vitest-green": (1, 5),
    "vitest-colour": (4, 2),
    "node-green-tap": (1, 1),
    "node-green-spec": (1, 1),
    "node-colour": (4, 1),
    "mocha-green": (1, 1),
    "go-green-verbose": (1, 1),
    "go-json": (5, 1),
    "cargo-green": (1, 3),
    "cargo-colour": (4, 1),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts(name, captured, log):
    path = log(captured(name))
    assert counts(path) == read(path).counts
    assert counts(path).replace(failed=0) == Counts(*COUNTS[name])


def test_summaries_add_up(captured, log):
    assert counts(log(*map(captured, ["pytest-green", "cargo-green", "pytest-green", "jest-green"]))) == Counts(4, 24)


@pytest.mark.parametrize("name", ["go-green", "go", "mypy", "coverage"])
def test_output_without_a_summary_has_no_counts(name, captured, log):
    assert counts(log(captured(name))) is None


@pytest.mark.parametrize(
    "text", ["", "3 passed, 9 skipped\n", "42 modules built in 1.20s\n", "5 files checked in 0.31s"]
)
def test_other_numbers_are_no_counts(text, log):
    assert counts(log(text)) is None


def test_counting_loads_no_parser(captured, log):
    script = "import sys; from prove_it.output import counts; counts(sys.argv[1]); print(*sys.modules)"
    command = [sys.executable, "-c", script, log(captured("pytest-green"))]
    loaded = {
        name.rpartition(".")[2] for name in subprocess.check_output(command, text=True).split() if "prove_it" in name
    }
    assert "summaries" in loaded
    assert not loaded & {"reading", "parser", "redact"}
