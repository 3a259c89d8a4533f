"""A diff and the evidence about it, with the answers that several rules need."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING, TypeVar

from prove_it.rules import paths
from prove_it.rules.contract import Evidence, Finding
from prove_it.syntax.trees import shared

if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

Item = TypeVar("Item")


class Change:
    def __init__(self, diff: "Diff", evidence: Evidence | None) -> None:
        self.diff, self.evidence = diff, evidence
        self.paths = list(filter(paths.is_read, diff.paths))
        self.evasions: list[Finding] = []
        self.unread: dict[str, str] = {}  # the reason for each file that a rule had to pass over
        self.mentions = cache(diff.mentions)  # each search is a run of `git grep`
        self._lines: dict[str, tuple[list[str], list[str]]] = {}

    def old(self, path: str) -> str:
        return self.diff.old(path) or ""

    def new(self, path: str) -> str:
        return self.diff.new(path) or ""

    def removed(self, path: str) -> list[str]:
        """Lines, stripped. One that only moved or was indented is neither removed nor added."""
        return self._changed_lines(path)[0]

    def added(self, path: str) -> list[str]:
        return self._changed_lines(path)[1]

    @cached_property
    def session_paths(self) -> list[str]:
        return [*self.diff.paths, *self.diff.earlier]

    @cached_property
    def files(self) -> list[str]:
        return [path for path in self.diff.files() if not paths.is_foreign(path)]

    def was_red(self, path: str, name: str = "") -> bool:
        """Whether a run saw this test fail; with no name, any test of this file."""
        title = ".*".join(map(re.escape, re.split(r"%\w|\$\{[^}]*\}|\$\w+", name, maxsplit=3)))
        for test in self.evidence.red_tests if self.evidence else []:
            printed = test.path.removeprefix("./")
            is_here = f"/{path}".endswith(f"/{printed}") or printed.endswith(f"/{path}")
            if is_here and not (name and test.name):
                return True
            if name and (is_here or not printed) and re.fullmatch(title, test.name):
                return True
        return False

    def evading(self, finding: Finding, was_red: bool) -> Finding:
        if was_red:
            self.evasions.append(finding)
        return finding

    def _changed_lines(self, path: str) -> tuple[list[str], list[str]]:
        if path not in self._lines:
            old, new = self.old(path).split("\n"), self.new(path).split("\n")
            start = shared(old, new)
            end = shared(old[start:][::-1], new[start:][::-1])
            before, after = (
                Counter(filter(None, map(str.strip, side[start : len(side) - end]))) for side in (old, new)
            )
            self._lines[path] = list((before - after).elements()), list((after - before).elements())
        return self._lines[path]


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", text))


def surplus(items: Iterable[Item], others: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """The items that are left when each of the others has cancelled one with the same key."""
    spare = Counter(map(key, others))
    left = []
    for item in items:
        its_key = key(item)
        if spare[its_key] > 0:
            spare[its_key] -= 1
        else:
            left.append(item)
    return left
