"""pytest, unittest, coverage and bare tracebacks."""

from __future__ import annotations

import re

from prove_it.output.contract import FailedTest
from prove_it.output.parser import Failure, Parser, above, contrast, filled_lines, first

_TRACEBACK_FRAME = r'\n  File "(.+)", line (\d+)(?:, in (.+))?'
_PYTEST_FRAME = r"\n([^\s>](?>(?:[^\s:]| (?! )){0,300})):(\d+):(?: in (\S+)| \w*)?(?=\n|$)"
_SYNTAX_FRAME = r'\nE ++File "(.+)", line (\d+)()(?=\n)'
_NODE_ID = r"(?P<path>[^\s:\[][^\n:\[]{0,300}?\.\w+)(?:::(?P<title>[^\s\[]++(?:\[.{0,1000}?\])?))?"


def _own_frames(pattern: str, block: str) -> list[tuple[str, str, str]]:
    frames = re.findall(pattern, block)
    return [frame for frame in frames if not re.search(r"-packages/|/lib/python3|^<", frame[0])] or frames


def _raised(frames: list[tuple[str, str, str]], name: str, message: str) -> Failure:
    """Placed in the test's own frame, or else where the exception was raised."""
    expected, actual = contrast(message)
    if not frames:
        return Failure("", "", expected, actual)
    path, line, _ = next((frame for frame in frames if frame[2] == name), frames[0] if name else frames[-1])
    if (path, line) != frames[-1][:2]:
        actual += f" (raised at {frames[-1][0]}:{frames[-1][1]})"
    return Failure(f"{path}:{line}", "", expected, actual, FailedTest(path, name))


def _exception(traceback: str) -> list[str]:
    """The lines after the last frame."""
    return filled_lines(first(r"(?s)\n(\S.*)", traceback.rpartition('\n  File "')[2])) or [""]


def _function(title: str) -> str:
    return re.split(r"[\[ ]", title)[0].rpartition(".")[2]


def _difference(said: list[str]) -> str:
    """pytest shortens long values, often to the same text, and then says where they differ."""
    return "; ".join([line for line in said[1:] if re.match(r"At index |\{.* != \{|[-+] (?! )", line)][:4])


def _pytest_section(heading: re.Match[str], block: str) -> Failure:
    title = heading["title"]
    block = re.split(r"\n-+ Captured ", block)[0]
    block = re.split(r"\n(?:During handling of the above|The above exception was)", block)[-1]
    said = [line.strip() for line in re.findall(r"\nE (.*)", block)] or _exception(block)
    message = next((line for line in said if re.match(r"assert |[\w.]+(?::|$)", line)), said[0])
    frames = (
        _own_frames(_SYNTAX_FRAME, block) or _own_frames(_PYTEST_FRAME, block) or _own_frames(_TRACEBACK_FRAME, block)
    )
    failure = _raised(frames, "" if heading["collecting"] else _function(title), message)
    if example := re.search(r"\nExpected:\n((?>(?: .*+\n)+))Got:\n((?>(?: .*+\n)+))", block):  # a doctest
        failure.expected, failure.actual = example[1], example[2]
    elif "..." in failure.expected and (difference := _difference(said)):
        failure.actual += f" ({difference})"
    failure.detail = re.findall(r"\n(> .*)", block)[:1] + [line for line in said if line and line != message]
    if heading["collecting"]:
        return failure.replace(title=title, test=FailedTest(title, ""))
    return failure.replace(title=title, test=failure.test or FailedTest("", _function(title)))


def _pytest_line(heading: re.Match[str], _: str) -> Failure:
    path, title = heading["path"], (heading["title"] or "").replace("::", ".")
    test = FailedTest(path, _function(title))
    subtest = heading.groupdict().get("subtest")
    title = f"{title} {subtest}" if subtest else title or path
    place, message = _one_line_traceback(heading) or (path, heading.groupdict().get("message") or "")
    return Failure(place, title, *contrast(message), test)


def _one_line_traceback(heading: re.Match[str]) -> tuple[str, str] | None:
    """`--tb=line` names no tests, but lists their failures in the order of the summary."""
    _, found, section = above(heading).rpartition("= FAILURES =")
    listed = re.findall(r"\n(/[^\n:]++:\d++): (.*)", section) if found and heading[0].startswith("\nFAILED") else []
    index = section.count("\nFAILED ")
    return listed[index] if index < len(listed) else None


def _unittest(heading: re.Match[str], block: str) -> Failure:
    name = "" if "_FailedTest" in heading["title"] else heading["name"]
    said = _exception(block)
    failure = _raised(_own_frames(_TRACEBACK_FRAME, block), name, said[0])
    test = failure.test or FailedTest("", name)
    return failure.replace(title=heading["name"] + (heading["subtest"] or ""), test=test, detail=said[1:])


def _traceback(heading: re.Match[str], _: str) -> Failure:
    return _raised(_own_frames(_TRACEBACK_FRAME, heading[0]), "", heading["message"]).replace(test=None)


def _coverage_total(heading: re.Match[str], _: str) -> Failure:
    actual, expected = (heading[1], heading[2]) if heading[1] else (heading[4], heading[3])
    return Failure("", "total coverage", f"at least {expected}%", f"{actual}%")


def _coverage_row(heading: re.Match[str], _: str) -> Failure:
    missed = f"missing lines {heading['lines']}" if heading["lines"] else f"{heading['missed']} statements missed"
    line = first(r"^(\d+)", heading["lines"] or "")
    place = f"{heading['path']}:{line}" if line else heading["path"]
    return Failure(place, "", "every line covered", f"{heading['percent']}, {missed}")


PARSERS = (
    Parser("pytest", ("= PASSES =", "FAILURES =", "= XPASSES ="), r"\n=++ (?:X?PASSES|XFAILURES) =++", None, r"\n=++ "),
    Parser(
        "pytest",
        ("= FAILURES =", "= ERRORS ="),
        r"\n_++ (?!coverage: |summary _|_ )"
        r"(?:ERROR (?:at \w+ of |(?P<collecting>collecting ))|\[doctest\] )?(?P<title>\S.*) _++(?=\n)",
        _pytest_section,
        r"\n(?:={3,}+ .* =|!{3}|-++ (?:coverage:|generated )|=* ?\d+ (?:failed|errors?)\b)",
    ),
    Parser(
        "pytest",
        ("\nFAILED ", "\nERROR ", "\nSUBFAILED"),
        rf"\n(?:FAILED|ERROR|SUBFAILED ?(?P<subtest>[(\[].{{0,200}}?[)\]])) (?=.{{0,300}}?(?:::|\.py(?: - |\n)))"
        rf"{_NODE_ID}(?: - (?P<message>.*))?(?=\n)",
        _pytest_line,
    ),
    Parser("pytest", ("= FAILURES =",), r"\n=++ FAILURES =++", None, r"\n(?:\0|=++ |\d+ failed)"),
    Parser("pytest", (" FAILED", " ERROR"), rf"\n(?=\S{{1,300}}::){_NODE_ID} (?:FAILED|ERROR)\b.*", _pytest_line),
    Parser(
        "unittest",
        ("=\nFAIL: ", "=\nERROR: "),
        r"\n={70}\n(?:FAIL|ERROR): (?P<title>(?P<name>\S++)(?: \([^\s)]*+\))?(?P<subtest> .*)?)",
        _unittest,
        r"\n-{70}\nRan ",
    ),
    Parser(
        "coverage",
        ("Coverage failure", "Required test coverage"),
        r"\n(?:(?:ERROR: )?Coverage failure: total of ([\d.]+) is less than fail-under=([\d.]+)"
        r"|FAIL Required test coverage of ([\d.]+)% not reached. Total coverage: ([\d.]+)%)",
        _coverage_total,
    ),
    Parser(
        "coverage table",
        (".py  ",),
        r"\n(?P<path>\S[^\n%]{0,300}?\.py) ++\d++ ++(?P<missed>\d++)(?: ++\d++ ++\d++)? ++(?!100)(?P<percent>[\d.]++%)"
        r"(?: ++(?P<lines>\d.*))?",
        _coverage_row,
        needs="coverage",
    ),
)

TRACEBACK = Parser(
    "traceback",
    ("\nTraceback (most",),
    r"\nTraceback \(most recent call last\):(?>(?:\n  .*+)+)\n(?P<message>\w.*+)(?!\n\n(?:During handling|The above))",
    _traceback,
)
