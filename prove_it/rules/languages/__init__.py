"""One module per language: how to find its tests, and a table of how they assert and are skipped."""

from __future__ import annotations

import importlib
from collections.abc import Callable

from prove_it.base.record import Record
from prove_it.rules import paths
from prove_it.rules.source import Source

NOTHING = r"(?!)"
TRUE = (
    r"(?:[Tt]rue|1|not False|!false|!0|cfg!\(test\)|!testing\.Short\(\)|1 ?===? ?1|[^\n]{0,80} (?:or True|\|\| true)"
    r"|sys\.version_info >=? \((?:2[^()]{0,9}|3,|3, ?[0-6])\))"
)
FALSE = r"(?:[Ff]alse|0|None|not True|!true|1 ?===? ?[02]|(?:False and|false &&) [^\n]{0,200})"


class Unit:
    """A test, or a helper function beside the tests. Not a Record, since an audit makes them by the ten thousand."""

    def __init__(
        self, path: str, scope: str, name: str, body: Source, marks: tuple[str, ...] = (), is_test: bool = True
    ) -> None:
        self.path, self.name, self.body, self.is_test = path, name, body, is_test
        self.scope = scope  # the classes, suites or modules around it
        self.marks = marks  # decorators, attributes and modifiers, with those of its scope and file

    @property
    def label(self) -> str:
        return f"{self.scope}::{self.name}" if self.scope else self.name

    @property
    def text(self) -> str:
        return "\n".join((*self.marks, self.body.text))


class Tripwire(Record):
    """Code outside any test that decides what runs or passes."""

    rule: str
    what: str
    pattern: str
    unless: str = NOTHING  # harmless if the added lines hold this too


class Language(Record):
    """Every string is a regular expression."""

    literals: str  # comments and strings
    units: Callable[[str, str, Source], list[Unit]]  # from the path, the raw text and its masked form
    assertion: str
    skip_call: str = NOTHING
    hollow: str = NOTHING  # an assertion that cannot fail
    off_mark: str = NOTHING  # a mark that always skips, or expects failure
    skip_mark: str = NOTHING  # a mark that may skip
    focus: str = NOTHING
    vague: str = NOTHING  # an assertion that nearly any value meets
    swallow: str = NOTHING  # catches or discards a failure
    shadow: str = NOTHING  # anywhere in a file of tests, puts tests or assertions out of action
    carrier: str = NOTHING  # hands a failure on to the runner
    table: str = NOTHING  # ends at the bracket that opens a list of cases
    definition: str = NOTHING  # its last group that matches is a name which the source defines
    indented: bool = False
    tripwires: tuple[Tripwire, ...] = ()


def of(path: str) -> Language:
    language: Language = importlib.import_module(f"{__name__}.{paths.language(path)}").LANGUAGE
    return language
