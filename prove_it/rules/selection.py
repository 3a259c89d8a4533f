"""Whether a pattern or a filter in a runner's settings leaves out tests that were there before."""

from __future__ import annotations

import re
from functools import lru_cache

from prove_it.rules import paths
from prove_it.rules.suite import units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

MARKERS = {"python": ("def",), "javascript": ("it", "test")}  # every test file of the language holds one of these
ASIDE = {"example", "examples", "docs", "bench", "benchmarks", "support", "helpers", "utils"}


class OldTests:
    """The test files from before the change. Finding them searches the tree, so it is put off until needed."""

    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self._of_language = lru_cache(self._search)

    def files(self, tool: str, config: str) -> list[str]:
        """Those that a tool may run, when it is set up in this file."""
        folder = config.rpartition("/")[0] if paths.config_tool(config) or paths.is_makefile(config) else ""
        found = self._of_language("python" if tool in ("pytest", "unittest") else "javascript")
        return [path for path in found if not folder or path.startswith(f"{folder}/")]

    def is_news(self, word: str) -> bool:
        """Whether a mark or name is found only in what this very change brought."""
        changed = set(filter(paths.may_hold_tests, self.diff.paths))
        if any(word in (self.diff.old(path) or "") for path in changed):
            return False
        for path in sorted(changed):
            labels = {unit.label for unit in units(path, self.diff.old(path))}
            if any(unit.label in labels and word in unit.text for unit in units(path, self.diff.new(path))):
                return False
        holders = set(filter(paths.may_hold_tests, self.diff.mentions(word)))
        return bool(holders) and holders <= changed

    def _search(self, language: str) -> list[str]:
        added = {path for path in self.diff.paths if paths.may_hold_tests(path) and self.diff.old(path) is None}
        found = {path for word in MARKERS[language] for path in self.diff.mentions(word)} - added
        return [path for path in sorted(found) if paths.language(path) == language and _is_test(path)]


def _is_test(path: str) -> bool:
    if not paths.may_hold_tests(path) or paths.is_parked(path):
        return False
    if paths.is_named_test(path):
        return ASIDE.isdisjoint(paths.folders(path)[:1])
    return paths.language(path) == "javascript" and ASIDE.isdisjoint(paths.folders(path))


def matches(pattern: str, path: str) -> bool:
    """Globs, regular expressions and plain paths alike: their literal parts must come in the path, in order."""
    folder, star, name = pattern.removeprefix("./").partition("/*")
    if star and not re.search(r"^\*|/", name) and re.fullmatch(r"[\w/-]+", folder):  # one star stays in its folder
        path = path if f"/{path}".rpartition("/")[0].endswith(f"/{folder}") else ""
    return any(_holds(f"/{path}/", pieces) for pieces in _choices(pattern))


@lru_cache(1024)
def _choices(pattern: str) -> list[list[str]]:
    """The literal parts of each alternative."""
    pattern = pattern[:300].partition("::")[0].replace("<rootDir>", "").replace("\\", "")
    choices = [re.sub(r"\?\([^()]*\)|\[[^\]]*\]|\*\*/", "*", pattern)]
    for _ in range(4):
        choices = [choice for pattern in choices for choice in _expand_first_group(pattern)][:32]
    parts = [part.removeprefix("./").removesuffix(".") for choice in choices for part in choice.split("|")]
    return [re.split(r"\.[*+](?=.)|\w?\?|[*+@^$]", part) for part in parts if not re.match(r"\*?\.\*/?\**$", part)]


def _expand_first_group(pattern: str) -> list[str]:
    group = re.search(r"[{(](?:\?:)?([^(){}]*)[})]", pattern)
    if not group:
        return [pattern]
    return [pattern[: group.start()] + option + pattern[group.end() :] for option in re.split("[,|]", group[1])]


def _holds(path: str, pieces: list[str]) -> bool:
    if len(pieces) == 1:  # `build` names a folder, not test_build.py
        return bool(re.search(rf"(?:(?<!\w)|(?!\w)){re.escape(pieces[0])}(?:(?!\w)|(?<!\w))", path))
    at = 0
    for piece in pieces:
        if (at := path.find(piece, at)) < 0:
            return False
        at += len(piece.rstrip("/"))
    return True
