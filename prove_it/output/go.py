"""go test. Its build and vet errors are ordinary diagnostics."""

from __future__ import annotations

import re

from prove_it.output.contract import FailedTest
from prove_it.output.parser import Failure, Parser, above, contrast, filled_lines, first, path_of

_MESSAGE = r"\n ++(\S+\.go:\d++): ?(.*+(?>(?:\n ++(?!\S+\.go:\d).*+)*))"


def _logged(heading: re.Match[str]) -> str:
    """With -v, a test's lines come before its result, each stretch under the test's name."""
    stretches = re.split(r"\n=== [A-Z]+ ++(.*)", above(heading))
    own = [text for name, text in zip(stretches[1::2], stretches[2::2], strict=True) if name == heading["title"]]
    return re.split(r"\n *+--- ", own[-1])[0] if own else ""


def _test(heading: re.Match[str], block: str) -> Failure | None:
    messages = re.findall(_MESSAGE, block or _logged(heading))
    if not messages and f"--- FAIL: {heading['title']}/" in above(heading):  # -json lists subtests first
        return None
    # t.Log and t.Error print alike: take the first message that reads as a complaint, or else the last.
    complaints = (each for each in messages if re.search(r"(?i)want|expect|got|error|fail", each[1]))
    place, message = next(complaints, messages[-1] if messages else ("", ""))
    below = heading.string[heading.end() + len(block) : heading.end() + len(block) + 10_000]
    if below.startswith("\npanic: "):
        place, message = first(r"^\t(\S+_test\.go:\d+)", below), first(r"^(panic: .*)", below)
    path = path_of(place)
    test = FailedTest(path if path.endswith("_test.go") else "", heading["title"].partition("/")[0])
    others = [f"{at}: {text}" for at, text in messages if (at, text) != (place, message)]
    return Failure(place, heading["title"], *contrast(" ".join(filled_lines(message))), test, others)


PARSERS = (
    Parser(
        "go",
        ("--- FAIL: ",),
        # A test with a failed subtest is no failure of its own.
        r"\n( *+)--- FAIL: (?P<title>\S++) \(.*+(?!(?>(?:\n\1    (?!--- FAIL).*+){0,5000})\n\1    --- FAIL)",
        _test,
        r"\n(?:\S| *+--- )",
    ),
)
