"""What a change took out of the source, to tell a test that left with its feature from one that was got rid of."""

from __future__ import annotations

import re
from functools import cached_property

from prove_it.rules import languages, paths, suite
from prove_it.rules.languages import Unit
from prove_it.rules.source import lines_only_in, squeeze, terms, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

# Keywords and the like: a test and some removed code may share them and still have nothing to do with each other.
PLAIN = words(
    "and any args assert async await bool break case catch class const continue def default dict else elif err error "
    "except export false False fmt for from func function get impl import int into len let list match mut new nil "
    "None not null pass pub raise range return self Self should Some str string String struct test tests that the "
    "this throw true True try type undefined use value var when while with"
)
SMALLEST_CUT = 4  # lines; a bug is as easily made by taking out fewer


class Removal:
    def __init__(self, diff: Diff) -> None:
        self.diff = diff

    def took_subject(self, unit: Unit, text: str) -> bool:
        """Whether this part of a test is about something that the source no longer has."""
        used = words(text)
        if not used.isdisjoint(self.names) or self._stem(unit.path) in self._modules:
            return True
        return not (used | terms(unit.name)).isdisjoint(self._vanished)

    def is_renamed(self, value: str) -> bool:
        """Whether this is a name, or a dotted one, that a source file had and has no longer."""
        return bool(re.fullmatch(r"[A-Za-z_][\w.]*", value)) and any(
            words(value) & (words(old) - words(new)) for old, new in self._sources.values()
        )

    def cut_into(self, unit: Unit, telling: set[str]) -> bool:
        """A looser sign: code that the test is about shrank, as in a revert, or was deprecated."""
        stems, cut = self._cuts
        return self._stem(unit.path) in stems or not telling.isdisjoint(cut)

    @cached_property
    def _cuts(self) -> tuple[set[str], set[str]]:
        """The files that shrank, and the words of the lines that they lost."""
        stems: set[str] = set()
        lines: list[str] = []
        for path, (old, new) in self._sources.items():
            removed, added = lines_only_in(old, new), lines_only_in(new, old)
            lines += [line for line in added if "deprecated" in line.lower()]
            if len(removed) >= 2 * len(added) + SMALLEST_CUT:
                stems.add(self._stem(path))
                lines += removed
        return stems, words("\n".join(lines)) - PLAIN

    @cached_property
    def names(self) -> set[str]:
        """Names that were defined and are not now. One that was only renamed is not among them."""
        lost: set[str] = set()
        kept: set[str] = set()
        for path, (old, new) in self._sources.items():
            before, after = _definitions(path, old), _definitions(path, new)
            renamed = {line for name, line in after.items() if name not in before}
            is_rename = len(lines_only_in(old, new)) <= len(lines_only_in(new, old))
            lost |= {name for name, line in before.items() if not (is_rename and line in renamed)}
            kept |= after.keys()
        return (lost - kept - PLAIN) | self._modules

    @cached_property
    def _modules(self) -> set[str]:
        gone = {self._stem(path) for path, (old, new) in self._sources.items() if old.strip() and not new}
        return gone - {self._stem(path) for path, (_, new) in self._sources.items() if new} - PLAIN

    @cached_property
    def _vanished(self) -> set[str]:
        """Words that left a file along with whole lines: options, messages, branches."""
        vanished: set[str] = set()
        arrived: set[str] = set()
        keys: set[str] = set()  # of the arms of a match or the rows of a table, however short
        for old, new in self._sources.values():
            removed, added = lines_only_in(old, new), lines_only_in(new, old)
            arrived |= words("\n".join(added))
            if len(removed) > len(added):
                vanished |= words("\n".join(removed)) - words(new)
                rows = (re.match(r"(?:case )?([\"'](\w+)[\"']) ?(?:=>|:)", line) for line in removed)
                keys |= {row[2].lower() for row in rows if row and not added and row[1] + " =>" not in new} - PLAIN
        return {word for word in vanished - arrived - PLAIN if len(word) > 2} | keys

    @cached_property
    def _sources(self) -> dict[str, tuple[str, str]]:
        return {
            path: (product_code(path, self.diff.old(path)), product_code(path, self.diff.new(path)))
            for path in self.diff.paths
            if is_source(path)
        }

    @staticmethod
    def _stem(path: str) -> str:
        stem = paths.name(path).partition(".")[0].removeprefix("test_").removesuffix("_test")
        return paths.folders(path)[-1] if stem in ("index", "__init__", "mod") and "/" in path else stem


def is_source(path: str) -> bool:
    if paths.is_test_side(path) or paths.is_doc(path) or paths.config_tool(path) or paths.is_foreign(path):
        return False
    by_product = paths.extension(path) in ("lock", "sum", "log", "pyc", "bak", "orig", "disabled", "skip", "txt")
    return not (by_product or paths.name(path).endswith(("-lock.json", "-lock.yaml")) or path.startswith("."))


def product_code(path: str, text: str | None) -> str:
    """A source file without its comments, and without the tests that Rust keeps in it."""
    if not text or not paths.language(path):
        return text or ""
    code = suite.masked(path, text).text
    if tests := [f"fn {unit.name}{unit.body.text}" for unit in suite.units(path, text)]:
        lines = lines_only_in(code.replace("async fn ", "fn "), "\n".join(tests).replace("async fn ", "fn "))
        code = "\n".join(line for line in lines if not line.startswith("#["))
    return code


def _definitions(path: str, code: str) -> dict[str, str]:
    """Each defined name, with the start of its definition."""
    if not paths.language(path):
        return {match[1]: "" for match in re.finditer(r"(?m)^(?:function +)?(\w+) *\(\) *\{", code)}
    code = f"\n{code}\n"
    matches = re.finditer(languages.of(path).definition, code)
    starts = {match[match.lastindex or 0]: code[match.end() : match.end() + 200] for match in matches}
    return {name: squeeze("".join(start.split("\n")[:2])) for name, start in starts.items()}
