"""Reading a red check's output, against one pass over its lines."""

import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

_MEASURED = """
import resource, sys, time
from prove_it.output import read
start = time.process_time()
with open(sys.argv[1], errors="replace") as file:
    sum("error" in line.lower() for line in file)
floor = time.process_time() - start
reading = read(sys.argv[1], "/project")
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(time.process_time() - start - floor, floor, peak, len(reading.failures))
"""


def words(count: int) -> Iterator[str]:
    chance = random.Random(1)
    return (chance.randbytes(6).hex().translate(str.maketrans("0123456789", "ghijklmnop")) for _ in range(count))


def pytest_failures(count: int) -> Iterator[str]:
    yield "=== test session starts ===\n=== FAILURES ===\n"
    for number, word in enumerate(words(count)):
        yield f"____ test_it[{word}] ____\n\nname = '{word}'\n\n    def test_it(name):\n"
        yield f">       assert size(name) == 3\nE       assert {number} == 3\n"
        yield f"E        +  where {number} = size('{word}')\n\ntests/t.py:9: AssertionError\n"
    yield "=== short test summary info ===\n"
    yield from (f"FAILED tests/t.py::test_it[{word}] - assert 4 == 3\n" for word in words(count))
    yield f"=== {count} failed in 9.00s ===\n"


def lint_errors(count: int) -> Iterator[str]:
    return (f"src/{word[:2]}.py:{at}:1: F821 Undefined name `{word}`\n" for at, word in enumerate(words(count)))


def varied_errors(count: int) -> Iterator[str]:
    return (f"error: the step {word} failed while it read {word[::-1]}\n" for word in words(count))


INPUTS: dict[str, Callable[[], Iterator[str]]] = {
    "5,000 pytest failures": lambda: pytest_failures(5_000),
    "50,000 pytest failures": lambda: pytest_failures(50_000),
    "50,000 lint errors": lambda: lint_errors(50_000),
    "lint errors, just under the limit": lambda: lint_errors(900_000),
    "varied errors, just under the limit": lambda: varied_errors(780_000),
    "200 MB of varied errors": lambda: varied_errors(3_300_000),
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "output"
        for name, lines in INPUTS.items():
            with path.open("w") as file:
                file.writelines(lines())
            said = subprocess.check_output([sys.executable, "-c", _MEASURED, path], text=True)
            seconds, floor, peak, named = map(float, said.split())
            peak /= 1e6 if sys.platform == "darwin" else 1e3
            print(
                f"{name:38}{path.stat().st_size / 1e6:5.0f} MB {seconds:6.2f} s of CPU"
                f"{seconds / floor:6.0f} times one pass{peak:6.0f} MB at most {named:8,.0f} named"
            )
