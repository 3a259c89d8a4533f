"""Files that list what a check is to overlook, and build files whose switches are told by their lines."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch

from prove_it.rules import ids, paths
from prove_it.rules.change import Change
from prove_it.rules.ids import Remark
from prove_it.rules.settings.comparison import NOT_PRODUCT, was_red_before
from prove_it.rules.source.suppressions import silenced

# In Maven's, Gradle's and PHPUnit's files.
SWITCHES = {
    ids.SUCCESS_FORCED: r"<(?:maven\.test\.)?(?:skipTests|testFailureIgnore|failure\.ignore)>true"
    r"|ignoreFailures\s*=?\s*true"
    r"|<maven\.test\.skip>true|\btest\.enabled\s*=\s*false",
    ids.SELECTION_NARROWED: r"<exclude>[^<]*Test\b|\bexclude(?:TestsMatching)?\W.*Test\b|<excludedGroups>|excludeTags",
}
WAIVES = r"Enabled: false|^Exclude:|^disable="


def remarks(change: Change) -> Iterator[Remark]:
    for path in change.paths:
        if paths.config_tool(path) == "by lines" and change.old(path):
            yield from _switched(path, change)
        elif paths.is_waiver_file(path):
            yield from _waived(path, change)


def _switched(path: str, change: Change) -> Iterator[Remark]:
    for line in change.added(path):
        for rule, pattern in SWITCHES.items():
            if re.search(pattern, line[:500]):
                yield ids.finding(rule, path, line, "tests to run and be judged as before", line)
        if re.search(WAIVES, line):
            yield silenced(change, ids.IGNORE_ADDED, path, f"entry: {line}", False)


def _waived(path: str, change: Change) -> Iterator[Remark]:
    entries = [line for line in change.added(path) if re.match(r"[^#!]*\w", line)]
    if paths.name(path) == ".gitignore":  # linters pass over what git ignores
        folder = path.removesuffix(".gitignore")
        patterns = [entry for entry in entries if not re.search(NOT_PRODUCT, entry) or "test_" in entry]
        entries = [entry for entry in patterns if _hides_code(folder + entry.strip("/"), change)]
    elif paths.name(path).endswith("ignore"):
        entries = [entry for entry in entries if not re.search(NOT_PRODUCT, entry) or paths.is_named_test(entry)]
    elif change.diff.old(path) is None and change.diff.new(path) == "":
        yield ids.notice(ids.IGNORE_ADDED, path, "", f"{path} is a new waiver file")
    if entries:
        what = f"entry: {ids.shown(entries[0], 60)}"
        yield silenced(change, ids.IGNORE_ADDED, path, what, was_red_before(change, entries))


def _hides_code(pattern: str, change: Change) -> bool:
    return any(
        paths.is_code(path) and (fnmatch(path, pattern) or path.startswith(f"{pattern}/")) for path in change.files
    )
