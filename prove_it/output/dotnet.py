"""dotnet test, as its console logger prints the results of any framework."""

from __future__ import annotations

import re

from prove_it.output.contract import FailedTest
from prove_it.output.parser import CRASHED, Failure, Parser, blocks, contrast, filled_lines, path_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def _failures(text: str) -> Iterator[Failure]:
    for found, block in blocks(r"\n  Failed (\S.*?)(?: \[[^\[\n]*[smh]\])?(?=\n  Error Message:)", text):
        said, _, trace = block.partition("\n  Stack Trace:")
        method = found[1].partition("(")[0].strip().rpartition(".")[2]
        frames = re.findall(r" at (.*) in (.+):line (\d+)", trace)
        own = [f"{path}:{line}" for at, path, line in frames if f".{method}(" in at]
        place = own[0] if own else ""
        values = contrast(" ".join(filled_lines(said)[1:6]))
        yield Failure(found[1], place, found[1], *values, FailedTest(path_of(place), method))


PARSER = Parser(_failures, {r"\nTest Run Aborted|test run was aborted": CRASHED})
