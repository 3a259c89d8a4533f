"""Run the tests with one function's body emptied. The change is made at import, and exists in memory only.

The body is put behind a switch rather than removed. So a generator stays a generator, a closure keeps its cells, and
a test that failed can be run again with nothing changed but the switch.
"""

from __future__ import annotations

import ast
import builtins
import os
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

from . import Json
from .functions import Function
from .session import Session

SWITCH = "__prove_it_emptied__"


class Emptied(Session):
    def __init__(self, function: Function, empty: bool) -> None:
        super().__init__()
        self.function, self.empty = function, empty
        self.loaded = self.recovered = False

    def run(self, tests: list[str], scratch: Path) -> Json:
        _add_switch(self.function.node)
        setattr(builtins, SWITCH, lambda: self.empty)
        self._intercept_import()
        return {**super().run(tests, scratch), "loaded": self.loaded, "recovered": self.recovered}

    def _intercept_import(self) -> None:
        module, real = self.function.module, SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            if os.path.realpath(loader.path) != module.path:
                return real(loader, fullname)
            self.loaded = True
            return compile(module.tree, loader.path, "exec", dont_inherit=True)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Any:
        yield
        failed = {failure["test"] for failure in self.failures}
        test = next((test for test in session.items if test.nodeid in failed), None)
        if test and self.empty:
            self.empty, passed, failures = False, self.passed, len(self.failures)
            session.config.hook.pytest_runtest_protocol(item=test, nextitem=None)
            self.recovered = self.passed > passed and len(self.failures) == failures


def _add_switch(node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    switch = ast.parse(f"if {SWITCH}(): return").body[0]
    for part in ast.walk(switch):
        ast.copy_location(part, node.body[0])
    node.body.insert(0 if ast.get_docstring(node) is None else 1, switch)
