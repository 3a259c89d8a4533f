"""The test code that a change touched, with each old unit matched to what became of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from prove_it.rules import paths
from prove_it.rules.change import Change, surplus
from prove_it.syntax import marks
from prove_it.syntax.assertions import Assertions
from prove_it.syntax.code import Tokens, contains, is_literal, is_name, literals
from prove_it.syntax.outline import FUNCTION, LOOSE, TEST, Unit, outline
from prove_it.syntax.trees import parts

ALIKE = 0.6  # the share of their words that two tests have in common, from which one is the other renamed
MOST_PAIRS = 40_000
HOLDS_DATA = re.compile(r"parametrize|each|(?:test_)?case|\w*(?:Data|Source|Case|Row|With)|given|example|fixture|patch")
ASSERTS = re.compile(r"assert|Assert|expect|should|\bt\.(?:Error|Fatal)|require\.|\bfail\b|panic!|raises")


class Piece:
    """A unit, with what the rules read from it."""

    def __init__(self, unit: Unit, helpers: set[str]) -> None:
        self.unit, self.helpers = unit, helpers

    @cached_property
    def assertions(self) -> Assertions:
        return Assertions(self.unit.code, self.helpers - {self.unit.name})

    @cached_property
    def tokens(self) -> Tokens:
        """Those of its body, and of the marks that feed it."""
        code, body = self.unit.code, self.unit.body
        if self.unit.kind == LOOSE:
            return code.tokens
        head = [token for token in code.between(0, body.start_byte) if token != f'"{self.unit.name}"']
        return (*(head if any(map(HOLDS_DATA.fullmatch, head)) else ()), *code.of(body))

    @cached_property
    def values(self) -> Counter[str]:
        return Counter(literals(self.tokens))

    @cached_property
    def words(self) -> set[str]:
        return {token for token in self.tokens if is_name(token) or is_literal(token)}

    @cached_property
    def rows(self) -> list[Tokens]:
        """The cases of its tables: the items of each list that is looped over, named, or given to a mark."""
        code = self.unit.code
        found = [
            tuple(re.findall(r'"[^"]*"|[\w.-]+', mark)[1:])
            for mark in self.unit.marks
            if re.match(r"#\[(?:test_)?case|\[(?:InlineData|TestCase|DataRow)", mark)
        ]
        for table in code.nodes["list"]:
            around = list(code.ancestors(table))
            is_fed = self._is_in_data_mark(table) or any(re.match("for|range", one.type) for one in around[:2])
            is_nested = any(code.has_role(one, "list") for one in around)
            is_named = any(code.has_role(one, "assignment", "exit") for one in around[:3])
            rows = [code.of(row) for row in parts(table)] if not is_nested else []
            if is_fed or (is_named and all(len(row) > 3 for row in rows)):
                found += [row for row in rows if not ("marks" in row and {"skip", "xfail"} & {*row})]
        return found

    def _is_in_data_mark(self, node: Node) -> bool:
        mark = next((one for one in self.unit.nodes if contains(one, node)), node)
        head = self.unit.code.between(mark.start_byte, node.start_byte)
        return node.start_byte < self.unit.body.start_byte and any(map(HOLDS_DATA.fullmatch, head))


@dataclass
class Pair:
    old: Piece
    new: Piece
    is_certain: bool = True  # false if they were matched by likeness alone

    @property
    def is_reshaped(self) -> bool:
        """Whether the number of its cases that run may have changed."""
        return len(self.new.rows) < len(self.old.rows) or marks.skips(self.new.unit) != marks.skips(self.old.unit)


class Suite:
    """`lost` and `gained` hold the tests without a match; `left` and `came` hold every unit that is not as it was."""

    def __init__(self, change: Change, candidates: list[str]) -> None:
        self.change = change
        self.paths: list[str] = []
        self.old: list[Unit] = []
        self.new: list[Unit] = []
        for path in filter(paths.is_read, candidates):  # file by file, since only the latest outlines are kept
            if _holds_tests(path, change) and not change.diff.too_large(path) and self._parses(path):
                self.paths.append(path)
                self.old += units(path, change.old(path))
                self.new += units(path, change.new(path))
        before, after = (_running(side) for side in (self.old, self.new))
        running = set(map(id, after))
        self.shadowed = [unit for unit in self.new if id(unit) not in running]
        self.left = self._pieces(surplus(before, after, _identity), self.old)
        self.came = self._pieces(surplus(after, before, _identity), self.new)
        self.pairs: list[Pair] = []
        lost, gained = self.left, self.came
        keys: list[Callable[[Piece], Hashable]] = [_place, _name, _content]
        for key in keys:
            lost, gained = self._match(lost, gained, key)
        lost, gained = self._match_alike(lost, gained)
        self.lost, self.gained = (_tests(side) for side in (lost, gained))

    @cached_property
    def came_values(self) -> set[str]:
        """The literals that some unit has more of than it had."""
        return self._more([(pair.old, pair.new) for pair in self.pairs], self.came)

    @cached_property
    def left_values(self) -> set[str]:
        return self._more([(pair.new, pair.old) for pair in self.pairs], self.left)

    @cached_property
    def came_assertions(self) -> set[Tokens]:
        had = {id(pair.new): {one.key for one in pair.old.assertions.live} for pair in self.pairs}
        return {
            one.key for piece in self.came for one in piece.assertions.live if one.key not in had.get(id(piece), ())
        }

    @cached_property
    def helper_names(self) -> set[str]:
        return {unit.name for unit in (*self.old, *self.new) if unit.kind == FUNCTION}

    def has_old_tests(self, path: str) -> bool:
        return any(unit.path == path and unit.kind == TEST for unit in self.old)

    def _more(self, pairs: list[tuple[Piece, Piece]], pieces: list[Piece]) -> set[str]:
        had = {id(after): before.values for before, after in pairs}
        return {value for piece in pieces for value in piece.values - had.get(id(piece), Counter())}

    def _parses(self, path: str) -> bool:
        """A grammar may lack some syntax, so an error counts only if it lies outside the tests, or is new."""
        old, new = (outline(path, source).root.has_error for source in (self.change.old(path), self.change.new(path)))
        if new and not old and self.change.old(path):
            self.change.unread[path] = "it does not parse"
        elif new:
            self.change.unread[path] = "a part of it does not parse"
        return old or not new or not self.change.old(path)

    def _pieces(self, changed: list[Unit], every: list[Unit]) -> list[Piece]:
        """The loose statements of a file make one piece."""
        helpers = {unit.name for unit in every if changed and unit.kind == FUNCTION and ASSERTS.search(unit.text)}
        loose: dict[str, list[Node]] = defaultdict(list)
        for unit in changed:
            if unit.kind == LOOSE:
                loose[unit.path] += unit.nodes
        joined = [Unit(path, LOOSE, "", "", nodes, nodes[0]) for path, nodes in loose.items()]
        return [Piece(unit, helpers) for unit in [*(unit for unit in changed if unit.kind != LOOSE), *joined]]

    def _match(
        self, lost: list[Piece], gained: list[Piece], key: Callable[[Piece], Hashable]
    ) -> tuple[list[Piece], list[Piece]]:
        if not lost or not gained:
            return lost, gained
        waiting = defaultdict(list)
        for piece in reversed(gained):
            waiting[piece.unit.kind, key(piece)].append(piece)
        matches = [Pair(piece, twins.pop()) for piece in lost if (twins := waiting.get((piece.unit.kind, key(piece))))]
        return self._settle(matches, lost, gained)

    def _match_alike(self, lost: list[Piece], gained: list[Piece]) -> tuple[list[Piece], list[Piece]]:
        olds, news = ([piece for piece in side if piece.unit.kind == TEST] for side in (lost, gained))
        if len(olds) * len(news) > MOST_PAIRS:
            return lost, gained
        scored = [(likeness(old.words, new.words), old, new) for old in olds for new in news]
        matches, taken = [], set[Piece]()
        for score, old, new in sorted(scored, key=lambda one: -one[0]):
            if score >= ALIKE and old not in taken and new not in taken:
                matches.append(Pair(old, new, is_certain=False))
                taken |= {old, new}
        return self._settle(matches, lost, gained)

    def _settle(self, matches: list[Pair], lost: list[Piece], gained: list[Piece]) -> tuple[list[Piece], list[Piece]]:
        self.pairs += matches
        taken = {piece for pair in matches for piece in (pair.old, pair.new)}
        return [piece for piece in lost if piece not in taken], [piece for piece in gained if piece not in taken]


def units(path: str, source: str) -> list[Unit]:
    """Of a source file, only what is compiled for its tests."""
    found = outline(path, source).units if source else []
    if paths.is_test(path):
        return found
    return [unit for unit in found if unit.is_for_tests]


def is_collected(unit: Unit) -> bool:
    is_rare_system = re.search(r"_(?:plan9|aix|solaris|js|wasip1)_test\.go$", unit.path)
    return paths.is_named_test(unit.path) and not (paths.is_parked(unit.path) or unit.hidden or is_rare_system)


def likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def _running(every: list[Unit]) -> list[Unit]:
    """Of two Python functions with one name, only the last exists."""
    last = {(unit.path, unit.label): unit for unit in every if unit.kind == TEST and unit.path.endswith(".py")}
    return [unit for unit in every if unit.kind != TEST or last.get((unit.path, unit.label), unit) is unit]


def _tests(pieces: list[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.unit.kind == TEST]


def _identity(unit: Unit) -> Hashable:
    return unit.text, unit.marks, unit.hidden, unit.path if unit.kind == TEST else ""


def _place(piece: Piece) -> Hashable:
    return piece.unit.path, piece.unit.label


def _name(piece: Piece) -> Hashable:
    return piece.unit.name or paths.name(piece.unit.path)


def _content(piece: Piece) -> Hashable:
    return piece.tokens


def _holds_tests(path: str, change: Change) -> bool:
    """Rust keeps tests beside the code, mostly below it, so there the text has to tell."""
    if not paths.may_hold_tests(path) or paths.is_in_data_folder(path):
        return False
    if paths.is_test(path):
        return True
    tails = []
    for source in (change.old(path), change.new(path)):
        first = re.search(r"#\[cfg\(test\)|test[\](]", source) if "test" in source else None
        tails.append(source[source.rfind("\n\n", 0, first.start()) + 1 :] if first else "")
    return tails[0] != tails[1]
