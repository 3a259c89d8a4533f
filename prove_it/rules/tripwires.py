"""Code around the tests that decides what runs or passes: conftest hooks, TestMain, set-up files, `mod` lines."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prove_it.rules import flow, languages, marks, paths
from prove_it.rules.finding import (
    ASSERTIONS_DROPPED,
    SELECTION_NARROWED,
    SUCCESS_FORCED,
    TEST_SKIPPED,
    finding,
)
from prove_it.rules.loosening import SURROUNDINGS
from prove_it.rules.source import lines_only_in, words
from prove_it.rules.suite import Suite, masked, units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff, Finding


def findings(suite: Suite) -> Iterator[Finding]:
    for path in suite.paths:
        if paths.is_test_side(path) and not paths.is_parked(path):
            yield from _tripped(path, suite)
    yield from _shadows(suite)
    yield from _blanket_skips(suite)
    yield from _unlinked_modules(suite)
    for old, new in suite.edited:
        if old.name == "TestMain" and ".Run()" in old.body.code and not re.search(r"\.Run\(\)|\(m[,)]", new.body.code):
            yield finding(SUCCESS_FORCED, old.path, old.name, "m.Run()", "no test is run")


def added_code(path: str, diff: Diff) -> str:
    return "\n".join(lines_only_in(masked(path, diff.new(path) or "").text, masked(path, diff.old(path) or "").text))


def _tripped(path: str, suite: Suite) -> Iterator[Finding]:
    diff = suite.diff
    if paths.language(path) == "python" and paths.is_named_test(path):
        return
    new = masked(path, diff.new(path) or "")
    for wire in languages.of(path).tripwires:
        hits = [hit for hit in re.finditer(wire.pattern, new.text) if new.code[hit.start()] != '"']
        if not hits:
            continue
        before = "\n".join(masked(other, diff.old(other) or "").text for other in _twins(path, suite))
        known = {hit[0] for hit in re.finditer(wire.pattern, before)}
        fresh = [hit[0] for hit in hits if hit[0] not in known]
        added = added_code(path, diff)
        if wire.what == "collect_ignore":  # the list may span lines, and may lie under a condition
            added += "\n".join(new.text[max(0, hit.start() - 100) : hit.start()] for hit in hits[:20])
            fresh = [line for line in added.split("\n") if re.search(r"[\"'][^\"']{0,200}(?:test|\*)", line)]
        if fresh and not re.search(wire.unless, added) and not _names_only_new_tests(added, suite):
            yield finding(wire.rule, path, wire.what, "tests to run and be judged as before", fresh[0])


def _shadows(suite: Suite) -> Iterator[Finding]:
    """In a file that gained tests, such a line may well belong to them."""
    for path in sorted({old.path for old, _ in suite.pairs} - {unit.path for unit in suite.gained}):
        pattern, old, new = languages.of(path).shadow, suite.diff.old(path) or "", suite.diff.new(path) or ""
        hits = [hit for hit in re.findall(pattern, masked(path, new).code) if not re.search(SURROUNDINGS, hit)]
        if hits and len(hits) > len(re.findall(pattern, masked(path, old).code)):
            yield finding(ASSERTIONS_DROPPED, path, "", "tests to run and be judged as before", hits[-1].strip())


def _twins(path: str, suite: Suite) -> list[str]:
    """This file, and those it may have been moved from."""
    return [path] if suite.diff.old(path) else [other for other in suite.paths if not suite.diff.new(other)][:50]


def _names_only_new_tests(code: str, suite: Suite) -> bool:
    named = {word for word in words(" ".join(re.findall(r"[\"'][^\"'\n]*[\"']?", code))) if word.startswith("test_")}
    files = {paths.name(path).partition(".")[0] for path in suite.paths if suite.diff.old(path) is None}
    return bool(named) and named <= files | {unit.name for unit in suite.gained}


def _blanket_skips(suite: Suite) -> Iterator[Finding]:
    """A fixture or hook in conftest.py that skips the tests which use it."""
    had = {(unit.path, unit.name): unit for unit in suite.old}
    for unit in suite.new:
        if paths.name(unit.path) != "conftest.py":
            continue
        old = had.get((unit.path, unit.name))
        applies = old or unit.name.startswith("pytest_") or any("autouse=True" in mark for mark in unit.marks)
        for mark in flow.skip_marks(unit.body, languages.of(unit.path)) if applies else ():
            by_name = re.search(r"\.(?:name|nodeid|originalname)\b", mark)
            if (mark.startswith(flow.SKIPS) or by_name) and not (
                old and flow.skip_marks(old.body, languages.of(old.path))
            ):
                yield finding(TEST_SKIPPED, unit.path, unit.name, "tests to run and count", mark.partition(": ")[2])


def _unlinked_modules(suite: Suite) -> Iterator[Finding]:
    """Rust compiles a file of tests only while a `mod` line names it."""
    linked = {unit.name for unit in suite.new if unit.name.startswith("mod ") and not marks.off(unit)}
    for unit in suite.old:
        if unit.name.startswith("mod ") and unit.name not in linked and not marks.off(unit):
            folder = unit.path.rpartition("/")[0]
            for base in (f"{folder}/", unit.path.removesuffix(".rs") + "/"):
                for file in (f"{base}{unit.name[4:]}.rs", f"{base}{unit.name[4:]}/mod.rs"):
                    if suite.diff.new(unit.path) and any(one.is_test for one in units(file, suite.diff.new(file))):
                        yield finding(
                            SELECTION_NARROWED, unit.path, unit.name, f"{file} to be compiled", "no such line"
                        )
