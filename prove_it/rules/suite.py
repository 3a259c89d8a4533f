"""Pair the tests of two trees, through moves, renames and rewrites."""

from __future__ import annotations

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable
from functools import cached_property, lru_cache
from math import fsum

from prove_it.rules import languages, paths
from prove_it.rules.languages import Unit
from prove_it.rules.source import Source, lines_only_in, mask, squeeze, terms, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

ALIKE = 0.6  # the share of a text's telling words that must be found again
NEARLY_ALL = 0.85  # the same, where a like test may be a mere neighbour
FEW = 3
DATA = ("json", "yaml", "yml", "toml", "csv", "txt", "snap")
ATTICS = words("docs doc examples old attic wip todo manual broken flaky unused backup tmp")
COMMON = 30  # a word in more tests than this tells nothing about any one of them

KEYS: tuple[Callable[[Unit], Hashable], ...] = (
    lambda unit: (unit.path, unit.label, unit.body.text),
    lambda unit: (unit.name, squeeze(unit.body.text)),
    lambda unit: (unit.path, unit.label),
    lambda unit: squeeze(unit.body.text),
    lambda unit: (unit.path, unit.name),
    lambda unit: unit.name,
)


@lru_cache(256)
def masked(path: str, text: str) -> Source:
    return mask(text, languages.of(path).literals)


@lru_cache(256)
def units(path: str, text: str | None) -> list[Unit]:
    """A file of bare assertions counts as one test, without a name."""
    if not text or not paths.may_hold_tests(path):
        return []
    language, source = languages.of(path), masked(path, text)
    found = language.units(path, text, source)
    is_script = not found and (paths.is_named_test(path) or paths.name(path).startswith("test."))
    return [Unit(path, "", "", source)] if is_script and re.search(language.assertion, source.code) else found


class Suite:
    """The tests in the changed files: `pairs` of old and new, old ones `lost` and new ones `gained`."""

    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        readable = [path for path in diff.paths if paths.may_hold_tests(path) and not _is_unreadable(path, diff)]
        self.paths = [path for path in readable if paths.touches_tests(path, diff) or _gains_first_tests(path, diff)]
        self.old = [unit for path in self.paths if not paths.is_parked(path) for unit in units(path, diff.old(path))]
        self.new = [unit for path in self.paths for unit in units(path, diff.new(path))]
        self.pairs: list[tuple[Unit, Unit]] = []
        self.lost = [unit for unit in self.old if unit.is_test]
        parked = set(filter(paths.is_parked, self.paths))
        self.gained = [unit for unit in self.new if unit.is_test and unit.path not in parked]
        for key in KEYS:
            self._pair(key)
        self._slots = self._find_slots() if self.lost else {}
        self._filled = {self._slots[id(unit)] for unit in self.gained} if self.lost else set()
        self._unsettled = Counter(unit.path for unit in self.lost)
        self._extended = {path for path, _ in self._filled}
        self._pair_rewritten()

    @cached_property
    def edited(self) -> list[tuple[Unit, Unit]]:
        """The tests and helpers that are still there, but not as they were."""
        before, after = ({(u.path, u.label): u for u in side if not u.is_test} for side in (self.old, self.new))
        pairs = self.pairs + [(unit, after[key]) for key, unit in before.items() if key in after]
        return [(old, new) for old, new in pairs if old.marks != new.marks or old.body.text != new.body.text]

    def lives_on(self, text: str, elsewhere: set[str], share: float = ALIKE) -> bool:
        """Whether most of what is telling in a text is among these words."""
        weights = {word: 1 / (self._spread[word] or 1) for word in words(text)}
        return fsum(weights[word] for word in weights.keys() & elsewhere) >= share * fsum(weights.values()) > 0

    def is_replaced(self, unit: Unit) -> bool:
        """Whether a new test stands just where this lost one stood, or its whole file was reorganised."""
        return self._slots[id(unit)] in self._filled or self._unsettled[unit.path] >= FEW

    def needed_share(self, unit: Unit) -> float:
        """Tests in one file are much alike, so one added elsewhere in it is weak evidence of a rewrite."""
        return NEARLY_ALL if unit.path in self._extended and not self.is_replaced(unit) else ALIKE

    def telling(self, text: str) -> set[str]:
        """The words of a text that few tests share."""
        return {word for word in words(text) if len(word) > 3 and self._spread[word] <= FEW}

    @cached_property
    def added_words(self) -> set[str]:
        """The words of the lines that running tests, their helpers and their data gained."""
        diff = self.diff
        data = [path for path in diff.paths if paths.extension(path) in DATA and paths.is_test_side(path)]
        texts = [(diff.new(path) or "", diff.old(path) or "") for path in data]
        for path in self._in_use:
            texts.append((masked(path, diff.new(path) or "").text, masked(path, diff.old(path) or "").text))
        return words("\n".join(line for new, old in texts for line in lines_only_in(new, old)))

    @cached_property
    def fresh(self) -> list[Unit]:
        """The tests and helpers that are new and in use."""
        known = {(unit.path, unit.label) for unit in self.old}
        helpers = [unit for unit in self.new if not unit.is_test and (unit.path, unit.label) not in known]
        return [unit for unit in self.gained + helpers if unit.path in self._in_use]

    @cached_property
    def _in_use(self) -> set[str]:
        """Not the files where the body of a lost test lies idle: switched off, it is not living on."""
        retired = {squeeze(unit.body.text) for unit in self.lost}
        copies = [unit for unit in self.new if retired and squeeze(unit.body.text) in retired]
        paired = {id(new) for _, new in self.pairs}
        called = words(" ".join(unit.body.code for unit in self.new if copies and unit.is_test))
        idle = {unit.path for unit in copies if id(unit) not in paired and (unit.is_test or unit.name not in called)}
        return {path for path in self.paths if not paths.is_parked(path)} - idle

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(word for unit in self.old for word in words(unit.text))

    def _pair(self, key: Callable[[Unit], Hashable]) -> None:
        if not (self.lost and self.gained):
            return
        waiting: defaultdict[Hashable, deque[Unit]] = defaultdict(deque)
        for unit in self.gained:
            waiting[key(unit)].append(unit)
        pairs = []
        for unit in self.lost:
            if (queue := waiting.get(key(unit))) and _still_runs(unit, queue[0]):
                pairs.append((unit, queue.popleft()))
        self._take(pairs)

    def _find_slots(self) -> dict[int, tuple[str, int]]:
        """Each unit's place: its file, and the last test above it that both trees have."""
        anchors = {id(unit): index for index, pair in enumerate(self.pairs) for unit in pair}
        slots = {}
        for side in (self.old, self.new):
            above: dict[str, int] = {}
            for unit in side:
                above[unit.path] = anchors.get(id(unit), above.get(unit.path, -1))
                slots[id(unit)] = (unit.path, above[unit.path])
        return slots

    def _pair_rewritten(self) -> None:
        if not (self.lost and self.gained):
            return
        vocabulary = [words(unit.text) for unit in self.gained]
        holders = defaultdict(list)
        for index, held in enumerate(vocabulary):
            for word in held:
                holders[word].append(index)
        pairs: dict[int, tuple[Unit, Unit]] = {}
        for unit in self.lost:
            shared = Counter(
                i for word in sorted(words(unit.text)) if len(holders[word]) <= COMMON for i in holders[word]
            )
            for index, _ in shared.most_common(3):
                heir = self.gained[index]
                if index not in pairs and _still_runs(unit, heir) and self._is_rewrite(unit, heir, vocabulary[index]):
                    pairs[index] = (unit, heir)
                    break
        self._take(list(pairs.values()))

    def _is_rewrite(self, old: Unit, new: Unit, vocabulary: set[str]) -> bool:
        """A like name makes up for half of the likeness of the bodies."""
        before, after = (terms(unit.name) - {"test", "should"} for unit in (old, new))
        like_names = 2 * len(before & after) > max(len(before), len(after) / 2)
        if old.path == new.path and self._slots[id(old)] != self._slots[id(new)]:
            return like_names and self.lives_on(old.text, vocabulary, NEARLY_ALL)
        return self.lives_on(old.text, vocabulary, ALIKE / 2 if like_names else ALIKE)

    def _take(self, pairs: list[tuple[Unit, Unit]]) -> None:
        self.pairs += pairs
        old, new = {id(pair[0]) for pair in pairs}, {id(pair[1]) for pair in pairs}
        self.lost = [unit for unit in self.lost if id(unit) not in old]
        self.gained = [unit for unit in self.gained if id(unit) not in new]


def _is_unreadable(path: str, diff: Diff) -> bool:
    """A file that outgrew the size limit reads as absent, but its tests are not gone."""
    old = diff.old(path)
    return old is not None and len(old) > 1_500_000 and diff.new(path) is None


def _gains_first_tests(path: str, diff: Diff) -> bool:
    return "test]" in (diff.new(path) or "") and "test]" not in (diff.old(path) or "")


def _still_runs(old: Unit, new: Unit) -> bool:
    """Not when its file was put aside, or lost the name that the runner looks for."""
    if old.path != new.path and ATTICS.intersection(paths.folders(new.path)) - {*paths.folders(old.path)}:
        return False
    if old.path == new.path or paths.is_named_test(new.path) or not paths.is_named_test(old.path):
        return True
    return paths.language(new.path) == "javascript" and paths.folders(old.path) != paths.folders(new.path)
