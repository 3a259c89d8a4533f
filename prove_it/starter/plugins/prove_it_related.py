"""Run only the tests that failed last, or that use what changed: `pytest -p prove_it_related`, or with `python -m`.

It runs in the project's own Python, so it needs only the standard library of 3.8. It may miss a test that a change
breaks: the whole suite runs after it.
"""

from __future__ import annotations

import ast
import functools
import inspect
import os
import re
import subprocess
import sys
import unittest
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

MOST_TESTS = 200  # a green change runs them twice
NAME_IN_DUMP = re.compile(r"\b(?:id|attr)='(\w+)'")


@functools.lru_cache
def changed_names() -> set[str]:
    """Of the functions, classes and variables that differ."""
    with open(os.environ["PROVE_IT_CHANGED"], errors="replace") as listing:
        paths = [path for path in listing.read().splitlines() if path.endswith(".py")]
    root, names = _root(), set()
    for path in paths:
        old_source, source = _git("show", f"{os.environ['PROVE_IT_BASE']}:{path}"), _read(os.path.join(root, path))
        old, new = _definitions(old_source), _definitions(source)
        differing = {name for name in {*old, *new} if old.get(name) != new.get(name)}
        names |= _with_callers(differing, new)
        if not differing and _imports(source) != _imports(old_source):  # any of them may rest on those
            names |= set(new)
    return names


@functools.lru_cache
def _root() -> str:
    return os.fsdecode(_git("rev-parse", "--show-toplevel")).rstrip("\n")


def _git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], capture_output=True).stdout


def _imports(source: bytes) -> list[bytes]:
    return re.findall(rb"(?m)^(?:from|import) [^(\n]*(?:\([^)]*)?", source)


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


def _users(names: set[str], functions: list[Any]) -> list[int]:
    """The positions of the tests that use a changed name. Failing any, of those that use its callers, and so on."""
    uses = [
        {*_used(function.__code__), *function.__qualname__.split(".")} if function else set() for function in functions
    ]
    definitions: list[tuple[str, str]] = []
    while names:
        if found := [at for at, used in enumerate(uses) if used & names]:
            return found
        definitions = definitions or list(_loaded_definitions())
        names = {caller for caller, dump in definitions if names.intersection(NAME_IN_DUMP.findall(dump))}
        definitions = [(caller, dump) for caller, dump in definitions if caller not in names] or [("", "")]
    return []


def _loaded_definitions() -> Iterator[tuple[str, str]]:
    """Of the project's own modules that collecting the tests has imported."""
    root = _root()
    for module in list(sys.modules.values()):
        path = str(vars(module).get("__file__")) if isinstance(module, ModuleType) else ""
        if path.startswith(root + "/") and "-packages/" not in path:
            yield from _definitions(_read(path)).items()


def chosen(tests: list[Any], functions: list[Any], always: list[Any]) -> list[Any]:
    functions = [inspect.unwrap(function) for function in functions]
    users = _users(changed_names(), [function if hasattr(function, "__code__") else None for function in functions])
    wanted = {id(test) for test in always} | {id(tests[at]) for at in users[:MOST_TESTS]}
    return [test for test in tests if id(test) in wanted]


@functools.lru_cache
def _files_to_collect(config: Any) -> set[str] | None:
    """Collecting a large suite takes seconds. None for all, which the search for callers needs."""
    names, root = changed_names(), _root()
    patterns = [word for name in names for word in ("-e", name)]
    listing = _git("-C", root, "grep", "-lzwF", "--untracked", *patterns, "--", "*test*.py") if names else b""
    if names and not listing:
        return None
    failed = {os.path.join(config.rootpath, test.partition("::")[0]) for test in _failed_last(config)}
    return failed | {os.path.join(root, os.fsdecode(path)) for path in listing.split(b"\0")}


def _failed_last(config: Any) -> list[str]:
    return list(config.cache.get("cache/lastfailed", {})) if hasattr(config, "cache") else []


def pytest_ignore_collect(collection_path: Any, config: Any) -> bool | None:
    if collection_path.suffix != ".py" or collection_path.name == "__init__.py":
        return None
    wanted = _files_to_collect(config)
    if wanted is None or str(collection_path) in wanted:
        return None  # and not False, which would overrule the project's own exclusions
    return True


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    failed = set(_failed_last(config))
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
