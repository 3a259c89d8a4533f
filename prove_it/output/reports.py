"""JUnit XML and SARIF, which a check may write into a folder. They are as little trusted as its output."""

from __future__ import annotations

import json
import os
import re
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.parsers import expat

from prove_it.base.record import Record
from prove_it.output.contract import Counts, FailedTest
from prove_it.output.diagnostics import steady
from prove_it.output.parser import Failure, contrast, filled_lines, path_of, without_long_secrets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_BYTES = 50_000_000  # in all
MAX_FILES = 10_000


class Reported(Record):
    """What all the reports in a folder say."""

    tests: list[tuple[str, str, Failure]] = []  # each failed test with its class and its own name
    findings: list[Failure] = []
    warnings: list[Failure] = []
    counts: Counts | None = None
    passed_later: dict[str, None] = {}  # names that failed, and passed further down
    texts: list[str] = []  # what the failures say, which the runner may have printed too
    problems: list[str] = []


def read_reports(folder: str) -> Reported:
    reported, room = Reported(), MAX_BYTES
    paths = sorted(os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    paths = [
        path
        for path in paths
        if path.lower().endswith((".xml", ".junit", ".sarif", ".json")) or "." not in os.path.basename(path)
    ]
    if len(paths) > MAX_FILES:
        reported.problems.append(f"there are more than {MAX_FILES:,} reports")
    for path in paths[:MAX_FILES]:
        try:
            data = _content(path, room)
            room -= len(data)
            _read(path.lower(), data, reported)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, expat.ExpatError) as error:
            reported.problems.append(f"the report {os.path.relpath(path, folder)} cannot be read: {error}")
    return reported


def _content(path: str, room: int) -> bytes:
    if os.path.islink(path) or not os.path.isfile(path):
        raise ValueError("it is not a plain file")
    if os.path.getsize(path) > room:
        raise ValueError(f"the reports are over {MAX_BYTES // 1_000_000} MB")
    with open(path, "rb") as file:
        return file.read(room)


def _read(path: str, data: bytes, reported: Reported) -> None:
    if path.endswith((".xml", ".junit")) or data.lstrip().startswith(b"<"):
        _junit(_parse_xml(data.lstrip()), reported)
    elif path.endswith(".sarif") or b'"runs"' in data:
        _sarif(json.loads(data), reported)


def _parse_xml(data: bytes) -> ElementTree.Element:
    def refuse(*_: object) -> None:
        raise ValueError("it declares an entity")

    builder, parser = ElementTree.TreeBuilder(), expat.ParserCreate()
    parser.buffer_text = True
    parser.EntityDeclHandler = refuse
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.Parse(data, True)
    return builder.close()


def _junit(root: ElementTree.Element, reported: Reported) -> None:
    if root.tag not in ("testsuite", "testsuites"):
        return  # some other report, such as coverage
    counts = reported.counts = reported.counts or Counts(0, 0)
    failed: set[str] = set()
    listed = 0
    for suite in [root, *(each for each in root.iter("testsuite") if each is not root)]:
        if any(child.tag in ("error", "failure") for child in suite):
            reported.problems.append("a report has an error outside any test")
        for case in suite.iterfind("testcase"):
            owner, title = case.get("classname") or suite.get("name") or "", case.get("name") or ""
            name = _full_name(owner, title)
            errors = [child for child in case if child.tag in ("failure", "error")]
            listed += len(errors) + sum(child.tag in ("flakyFailure", "flakyError") for child in case)
            if errors and case.find("skipped[@type='todo']") is None:  # node lets such a test fail
                counts.ran, counts.failed = counts.ran + 1, counts.failed + 1
                failed.add(name)
                reported.tests.append((owner, title, _failed_case(name, case, errors[0], reported)))
            elif case.find("skipped") is not None or case.get("status") in ("disabled", "notrun"):
                counts.skipped += 1
            else:
                counts.ran += 1
                if name in failed:
                    reported.passed_later[name] = None
    said = max(_said(root), sum(map(_said, root.iterfind("testsuite"))))
    if said > listed:
        reported.problems.append(f"a report counts {said:,} failures and lists {listed:,}")


def _full_name(owner: str, title: str) -> str:
    if not owner or title == owner or title.startswith(f"{owner} "):
        return title
    return f"{owner} > {title}"


def _said(suite: ElementTree.Element) -> int:
    return sum(int(suite.get(name) or 0) for name in ("failures", "errors"))


def _failed_case(name: str, case: ElementTree.Element, error: ElementTree.Element, reported: Reported) -> Failure:
    said, body = without_long_secrets(error.get("message") or ""), without_long_secrets(error.text or "")
    reported.texts += [said, body]
    title = case.get("name") or ""
    function = re.split(r"[\[(]", title)[0].strip() or title
    if said.startswith("collection failure"):
        function = ""
    lines = filled_lines(said) or filled_lines(body)
    place = case.get("file") or ""
    if place and case.get("line"):
        place += f":{case.get('line')}"
    detail = [line for line in filled_lines(body[:3000]) if line not in lines[:1]]
    values = contrast(" ".join(lines[:3]) or error.get("type") or "")
    return Failure(name, place, name, *values, FailedTest(path_of(place), function), detail)


def _sarif(document: Any, reported: Reported) -> None:
    for run in document["runs"]:
        ran_well = all(each.get("executionSuccessful", True) for each in run.get("invocations") or ())
        if not ran_well or run.get("results") is None:
            reported.problems.append("a report says that its tool did not run to the end")
        rules = run.get("tool", {}).get("driver", {}).get("rules") or ()
        levels = {rule.get("id"): rule.get("defaultConfiguration", {}).get("level") for rule in rules}
        for result in filter(_stands, run.get("results") or ()):
            level = result.get("level") or levels.get(result.get("ruleId"))
            (reported.findings if level == "error" else reported.warnings).append(_finding(result, reported))


def _stands(result: Any) -> bool:
    """A result that is `absent` was in an earlier run only. A suppression may be under review, or rejected."""
    statuses = {suppression.get("status") or "accepted" for suppression in result.get("suppressions") or ()}
    return result.get("kind", "fail") == "fail" and result.get("baselineState") != "absent" and statuses != {"accepted"}


def _finding(result: Any, reported: Reported) -> Failure:
    location = (result.get("locations") or [{}])[0].get("physicalLocation", {})
    path = unquote(location.get("artifactLocation", {}).get("uri", "")).removeprefix("file://").removeprefix("./")
    line = location.get("region", {}).get("startLine")
    rule, message = str(result.get("ruleId") or ""), str(result["message"].get("text") or "")
    reported.texts.append(message)
    said = f"{rule} {message}".strip()
    return Failure(f"{path}: {steady(said)}", f"{path}:{line}" if line else path, "", f"no {rule or 'problem'}", said)
