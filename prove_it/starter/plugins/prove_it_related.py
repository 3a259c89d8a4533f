"""Run only the tests that failed last, or that use what changed: `pytest -p prove_it_related`, or with `python -m`.

It runs in the project's own Python, so it needs only the standard library of 3.8. It may miss a test that a change
breaks: the whole suite runs after it.
"""

from __future__ import annotations

import ast
import inspect
import os
import subprocess
import sys
import unittest
from collections.abc import Iterator
from types import CodeType
from typing import Any

LEAST_ROOM, SHARE = 50, 4  # at most a quarter of a large suite is run twice


def changed_names() -> set[str]:
    """Of the changed modules, and of their functions, classes and variables that differ."""
    with open(os.environ["PROVE_IT_CHANGED"], errors="replace") as listing:
        paths = [path for path in listing.read().splitlines() if path.endswith(".py")]
    root, names = _git("rev-parse", "--show-toplevel").decode().rstrip("\n"), set()
    for path in paths:
        old = _definitions(_git("show", f"{os.environ['PROVE_IT_BASE']}:{path}"))
        new = _definitions(_read(os.path.join(root, path)))
        differing = {name for name in {*old, *new} if old.get(name) != new.get(name)}
        names |= _with_callers(differing, new)
        names.add(f"module {os.path.basename(path)[:-3]}")
    return names


def _git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], capture_output=True).stdout


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except OSError:
        return b""


def _definitions(source: bytes) -> dict[str, str]:
    """Each top-level name, with a dump of the statements that define it."""
    try:
        statements = ast.parse(source).body
    except (SyntaxError, ValueError):
        return {}
    found: dict[str, str] = {}
    for statement in statements:
        is_definition = hasattr(statement, "name")
        for node in [statement] if is_definition else ast.walk(statement):
            is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
            name = getattr(node, "id", None) if is_stored else getattr(node, "name", None)
            if name and not isinstance(node, ast.alias):
                found[name] = found.get(name, "") + ast.dump(statement)
    return found


def _with_callers(names: set[str], definitions: dict[str, str]) -> set[str]:
    """Tests reach a private name through the public ones that use it."""
    found, pending = set(names), list(names)
    while pending:
        name = pending.pop()
        if name.startswith("_") or name.isupper():
            callers = {caller for caller, dump in definitions.items() if f"id='{name}'" in dump} - found
            found |= callers
            pending += callers
    return found


def _used(code: CodeType) -> Iterator[str]:
    yield from (*code.co_names, *code.co_varnames[: code.co_argcount])  # the arguments are fixtures
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _used(constant)


def chosen(tests: list[Any], functions: list[Any], first: list[Any]) -> list[Any]:
    """Those that use a changed name; failing any, those in a file that is named after a changed module."""
    names, users, neighbours = changed_names(), [], []
    for at, function in enumerate(functions):
        code = getattr(inspect.unwrap(function), "__code__", None)
        if code is None:
            continue
        stem = os.path.basename(code.co_filename)[:-3]
        if names.intersection([*_used(code), *function.__qualname__.split(".")]):
            users.append(tests[at])
        elif {f"module {stem}", f"module {stem.replace('test_', '').replace('_test', '')}"} & names:
            neighbours.append(tests[at])
    wanted = {id(test) for test in [*first, *(users or neighbours)[: max(LEAST_ROOM, len(tests) // SHARE)]]}
    return [test for test in tests if id(test) in wanted]


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    failed = config.cache.get("cache/lastfailed", {}) if hasattr(config, "cache") else {}
    functions = [getattr(item, "function", None) for item in items]
    items[:] = chosen(items, functions, [item for item in items if item.nodeid in failed])


def pytest_configure(config: Any) -> None:
    """A part of the suite cannot meet the coverage that the whole must."""
    if coverage := config.pluginmanager.get_plugin("_cov"):
        coverage.options.cov_fail_under = 0
        coverage.options.cov_report = {}


def pytest_sessionfinish(session: Any) -> None:
    if session.exitstatus == 5:  # no test was selected
        session.exitstatus = 0


class RelatedRunner(unittest.TextTestRunner):
    def run(self, test: Any) -> Any:
        tests = list(_flat(test))
        functions = [getattr(case, case._testMethodName, None) for case in tests]
        not_loaded = [case for case in tests if type(case).__name__ == "_FailedTest"]
        return super().run(unittest.TestSuite(chosen(tests, functions, not_loaded)))


def _flat(suite: Any) -> Iterator[Any]:
    for test in suite:
        yield from _flat(test) if isinstance(test, unittest.TestSuite) else [test]


if __name__ == "__main__":
    sys.exit(not unittest.main(module=None, testRunner=RelatedRunner, exit=False).result.wasSuccessful())
