"""Whether a pattern or a filter in a runner's settings leaves out tests that were there before."""

from __future__ import annotations

import re
from functools import cached_property

from prove_it.evidence.weakening import paths
from prove_it.evidence.weakening.source import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.evidence.contract import Diff

MARKERS = {"python": ("def",), "javascript": ("it", "test")}  # a word that every test file of the language holds
SAMPLE = 200


class OldTests:
    """The test files from before the change. Finding them searches the tree, so it is put off until needed."""

    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self._files: dict[str, list[str]] = {}

    def files(self, tool: str) -> list[str]:
        language = "python" if tool in ("pytest", "unittest") else "javascript"
        if language not in self._files:
            found = {path for word in MARKERS[language] for path in self.diff.mentions(word)} - self._added
            tests = [path for path in sorted(found) if paths.language(path) == language and _is_test(path)]
            self._files[language] = list(filter(paths.is_named_test, tests)) or tests
        return self._files[language]

    def is_news(self, expression: str) -> bool:
        """Whether a filter such as `not slow` leaves out only what this very change brought."""
        names = words(expression) - {"not", "and", "or"}
        return "not" in words(expression) and all(map(self._is_new_word, sorted(names)[:5]))

    def _is_new_word(self, word: str) -> bool:
        changed = list(filter(paths.may_hold_tests, self.diff.paths))
        if any(word in (self.diff.old(path) or "") for path in changed):
            return False
        holders = set(filter(paths.may_hold_tests, self.diff.mentions(word)))
        return bool(holders) and holders <= set(changed)

    @cached_property
    def _added(self) -> set[str]:
        return {path for path in self.diff.paths if paths.may_hold_tests(path) and self.diff.old(path) is None}


def _is_test(path: str) -> bool:
    return paths.may_hold_tests(path) and not paths.is_parked(path) and paths.name(path) != "conftest.py"


def matches(pattern: str, path: str) -> bool:
    """Globs, regular expressions and plain paths alike: their literal parts must come in the path, in order."""
    pattern = pattern.partition("::")[0].replace("<rootDir>", "").replace("\\", "")[:300]
    return any(_in_order(choice, f"/{path}/") for choice in _choices(re.sub(r"\?\([^()]*\)|\[[^\]]*\]", "*", pattern)))


def _choices(pattern: str) -> list[str]:
    choices = [pattern]
    for _ in range(4):
        if not re.search(r"[{(]", choices[0]):
            break
        choices = [choice for pattern in choices for choice in _first_group(pattern)][:32]
    return [part for choice in choices for part in choice.split("|")]


def _first_group(pattern: str) -> list[str]:
    group = re.search(r"[{(](?:\?:)?([^(){}]*)[})]", pattern)
    if not group:
        return [pattern]
    return [pattern[: group.start()] + option + pattern[group.end() :] for option in re.split("[,|]", group[1])]


def _in_order(pattern: str, path: str) -> bool:
    pieces = re.split(r"/?\*\*/?|\.[*+]|\w?\?|[*+@^$]", pattern.removeprefix("./"))
    if not any(piece.strip("./") for piece in pieces):
        return pattern.strip("/") in ("*", "**", "**/*", ".", "")
    if len(pieces) == 1:
        dotted = "" if "/" in pattern or paths.language(pattern) else "."  # unittest names modules with dots
        pieces = [
            pieces[0].replace(dotted, "/") if dotted and "/" + pattern.partition(".")[0] + "/" in path else pieces[0]
        ]
        return bool(
            re.search(rf"(?:(?<![a-z0-9])|(?![a-z0-9])){re.escape(pieces[0])}(?:(?![a-z0-9])|(?<![a-z0-9]))", path)
        )
    at = 0
    for piece in re.split(r"\*\*/?|\.[*+]|\w?\?|[*+@^$]", pattern.removeprefix("./").replace("**/", "**/\0")):
        piece = piece.replace("\0", "/" if piece.strip("\0") else "")
        if (at := path.find(piece, max(0, at - piece.startswith("/")))) < 0:
            return False
        at += len(piece)
    return True
