"""Snapshots, golden files and other data of tests, and the examples in Python's docstrings."""

import re
from collections.abc import Iterator

from prove_it.rules import ids, paths
from prove_it.rules.ids import Remark
from prove_it.rules.source.subject import Subject
from prove_it.rules.suites.old_tests import edited
from prove_it.rules.suites.suite import Suite
from prove_it.syntax.languages import language_of

EXAMPLE = re.compile(r""">>> (.*)\n((?:[ \t]*+(?!>>>|"{3}|'{3})\S.*\n)*)""")


def remarks(suite: Suite, subject: Subject) -> Iterator[Remark]:
    change = suite.change
    files = list(filter(_is_data, change.paths))
    arrived = {change.new(path) for path in files}
    for path in filter(change.old, files):
        removed, added = change.removed(path), change.added(path)
        if change.old(path) in arrived or _squeezed(change.old(path)) == _squeezed(change.new(path)):
            continue
        is_expected = paths.extension(path) in ("golden", "expected", "out") or re.search("golden|expected", path)
        if not removed and added and (suite.gained or not is_expected):
            continue  # more cases
        if not added and removed and (suite.lost or subject.lost(path, {*re.findall(r"\w+", " ".join(removed))})):
            continue  # it went with its tests or its subject
        yield edited(suite, subject, path, "", _described(path, removed, added, bool(change.new(path))))
    for path in change.paths:
        if path.endswith(".py") and ">>>" in change.old(path) and change.removed(path):
            yield from _examples(path, suite, subject)


def _examples(path: str, suite: Suite, subject: Subject) -> Iterator[Remark]:
    before, after = (
        {call.strip(): " ".join(output.split()) for call, output in EXAMPLE.findall(source)}
        for source in (suite.change.old(path), suite.change.new(path))
    )
    for call, output in before.items():
        if output and after.get(call, output) != output:
            yield edited(suite, subject, path, call, f"the example {call} now expects {after[call]} (was {output})")
        elif (
            output
            and len(after) < len(before)
            and call not in after
            and not subject.lost(path, {*re.findall(r"\w+", call)})
        ):
            yield ids.notice(ids.TEST_REPLACED, path, call, f"the example {call} is gone from {path}")


def _is_data(path: str) -> bool:
    if not paths.is_test(path) or paths.is_unread_test(path) or paths.config_tool(path) or paths.is_task_file(path):
        return False
    if language_of(path):
        return paths.is_in_data_folder(path)
    return not paths.name(path).startswith((".git", "readme", "requirements", "dockerfile", "py.typed"))


def _described(path: str, removed: list[str], added: list[str], is_there: bool) -> str:
    if not is_there:
        return f"{path} is gone"
    if "\0" in "".join(removed + added) or not (removed or added):
        return f"{path} changed"
    old, new = (ids.shown("".join(lines[:1]), 60) for lines in (removed, added))
    if not added:
        return f"{path} no longer has {old}"
    return f"{path} now has {new} (was {old})" if removed else f"{path} now also has {new}"


def _squeezed(text: str) -> str:
    return "".join(text.split()) if text.lstrip().startswith(("{", "[")) else text.replace("\r\n", "\n")
