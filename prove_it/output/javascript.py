"""jest, vitest, node --test and mocha."""

from __future__ import annotations

import re

from prove_it.base.redact import redact
from prove_it.output.contract import FailedTest
from prove_it.output.parser import (
    Failure,
    Parser,
    contrast,
    filled_lines,
    first,
    line_above,
    path_of,
)

_FRAME = (
    r"(?m)^ *+(?:(?:at |\u276f )(?:async )?(?:[^\n(]{0,200} \(|\S++ )?|\S++ \()"
    r"(?:file://)?([^\n()]{1,500}:\d+):\d+\)?(?: \{)?$"
)
_END_OF_MESSAGE = r"\n *+(?:at |\u276f |code: |>? *+\d+ ?\|)"


def _frames(block: str) -> list[str]:
    return [place for place in re.findall(_FRAME, block) if "node_modules" not in place and "node:" not in place]


def _changed(sign: str, diff: str) -> str:
    return " ".join(line.strip() for line in re.findall(rf"(?m)^ *+\{sign}(.*)", diff)).rstrip(",")


def _values(block: str) -> tuple[str, str]:
    """From labelled values, or from a diff under its legend, or from the error's message."""
    expected = first(r"^ *+(?:Expected[a-z ]*|expected): (.+?),?$", block)
    actual = first(r"^ *+(?:Received[a-z ]*|actual): (.+?),?$", block)
    if expected and actual and not {expected, actual} & {"[Object]", "[Array]", "|-", "{", "["}:
        return expected, actual
    legends = list(
        re.finditer(r"(?m)^ *+(?:- Expected.*\n *+\+ Received.*|\+ actual - expected|(\+ expected) - actual)$", block)
    )
    if legends:
        diff = re.split(_END_OF_MESSAGE, block[legends[-1].end() :])[0]
        minus, plus = _changed("-", diff) or "nothing there", _changed("+", diff) or "nothing there"
        return (plus, minus) if legends[-1][1] else (minus, plus)
    return contrast(_message(block))


def _message(block: str) -> str:
    return " ".join(filled_lines(re.split(_END_OF_MESSAGE, block)[0])[:4])


def _failure(path: str, titles: list[str], block: str, fallback: str = "") -> Failure:
    """Placed at the first frame in the test's own file."""
    frames = _frames(block)
    own = (place for place in frames if path and path_of(place).endswith(path.removeprefix("./")))
    place = next(own, fallback or (frames[0] if frames else path))
    test = FailedTest(path or path_of(frames[-1] if frames else ""), titles[-1] if titles else "")
    return Failure(place, " > ".join(titles), *_values(block), test)


def _jest(heading: re.Match[str], block: str) -> Failure:
    path = first(r"(\S+)(?: \([\d.]+ m?s.*\))?$", line_above(heading, " ?FAIL ")[:500])
    titles = [] if heading[1] == "Test suite failed to run" else heading[1].split(" \u203a ")
    return _failure(path, titles, block)


def _vitest(heading: re.Match[str], block: str) -> Failure:
    if not block.strip():  # tests that failed in the same way are listed above one error
        below = heading.string[heading.end() : heading.end() + 20_000]
        block = redact(re.sub(r"\A(?>(?:\n FAIL .*+)*)", "", below).partition("\n\u23af")[0])
    return _failure(heading["path"], (heading["titles"] or "").split(" > ")[1:], block)


def _node(title: str, location: str, block: str) -> Failure:
    path = path_of(location)
    whole_file = title.endswith(path) or path.endswith(f"/{title}") if path else False
    return _failure(path, [] if whole_file else [title], block, re.sub(r"(:\d+):\d+$", r"\1", location))


def _node_spec(heading: re.Match[str], block: str) -> Failure:
    return _node(heading["title"], heading["location"], block)


def _tap(heading: re.Match[str], block: str) -> Failure:
    failure = _node(heading["title"].replace("\\#", "#"), first(r"^ *+location: '(.*)'", block), block)
    if not re.search(r"(?m)^ *+(?:expected: .|\+ actual - expected)", block):
        error = first(r"^ *+error: (?:\|-\n *+)?(.*)", block)
        failure.expected, failure.actual = contrast(error[1:-1] if error[:1] in "'\"" else error)
    return failure


def _mocha(heading: re.Match[str], block: str) -> Failure:
    return _failure("", filled_lines(heading["titles"]), block)


PARSERS = (
    Parser(
        "jest",
        ("FAIL ",),
        r"\n  \u25cf (?!Console\n|Validation |Deprecation )(.++)(?=\n\n    )",
        _jest,
        r"\n(?: ?(?:FAIL|PASS) |Test Suites: |Summary of all|-++\||  \u25cf )",
    ),
    Parser(
        "vitest",
        ("\n FAIL  ",),
        r"\n FAIL  (?:\|\S+\| | \S+  )?(?P<path>\S.{0,300}?)(?:(?P<titles> > .*)| \[ .* \])(?=\n)",
        _vitest,
        r"\n\u23af",
    ),
    Parser(
        "node",
        ("\ntest at ",),
        r"\ntest at (?P<location>.+)\n\u2716 (?P<title>.+?)(?: \([\d.]++ms\))(?=\n)",
        _node_spec,
        r"\n[^ ]",
    ),
    Parser("node", ("ms)\n", "ms) #"), r"\n *+[\u2716\u26a0] .*\([\d.]++ms\).*", None, r"\n(?:\S| *+[\u2714\u25b6])"),
    Parser(
        "node",
        ("not ok ",),
        r"\n *+not ok \d++ - (?!.* # TODO)(?P<title>.++)(?=\n *+---\n)"
        r"(?!(?:\n.*+){1,6}?\n *+failureType: 'subtestsFailed')",
        _tap,
        r"\n *+\.\.\.\n",
    ),
    Parser("node", ("not ok ",), r"\n *+not ok \d++ - .*+\n *+---(?=\n)", None, r"\n *+\.\.\.\n"),
    Parser(
        "mocha",
        (" failing\n",),
        r"\n\n  \d++\) (?P<titles>.+?(?:\n {7,}+\S.*?){0,12}?):(?=\n\n? {5,6}\S)",
        _mocha,
        r"\n\n\n",
    ),
)
