"""Compare two versions of one test or helper: is it weaker, and does it expect, feed in or mock something else?"""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from prove_it.base.text import count
from prove_it.rules import ids
from prove_it.rules.change import surplus, words
from prove_it.rules.source.subject import Subject
from prove_it.rules.suites.assertions import RAISES, Assertion
from prove_it.rules.suites.suite import Pair, Piece, Suite, likeness
from prove_it.syntax.code import Tokens, is_literal, is_name, literals, spelled
from prove_it.syntax.outline import FUNCTION, LOOSE, TEST
from prove_it.syntax.trees import text

Weakening = tuple[str, str, str]  # a rule, what was expected, and what there is
MOCKS = re.compile(
    r"(?:^|\.)(?:patch(?:\.\w+)?|setattr|setitem|spyOn|stub\w*|mock(?:\.method|\.module|Static)?|doMock|when|allow"
    r"|mock(?:Return|Resolved|Implementation)\w*|Setup|createMock|define_method)$"
)
ANY_ERROR = {"Exception", "BaseException", "Error", "Throwable", "StandardError"}
TOLERANCE = re.compile(r"\b(?:abs|rel|delta|[ar]tol|(?:abs|rel)_tol) = ([\d.]+(?:e-?\d+)?) ")
DIGITS = re.compile(r"places = (-?\d+)|(?:toBeCloseTo \( \S+|round \(.*?) (-?\d+) \)")
DETOURS = re.compile(
    r"\b(?:in|of|range) \S+ (?:\[ -?\d* ?:|\. (?:slice|filter) \()|recover \( \)|\. catch \( \( \w* ?\) => \{ \}"
    r"|except [^:]{0,80}: pass|catch (?:\( [^)]* \) )?\{ \}|let _ =|^\{ done \( \)"
)
ARITHMETIC = {"+", "-", "*", "/", "%", "//", "<", ">", "<=", ">=", "[", ":"}
BLURS = {"sorted", "set", "round", "abs", "len", "type", "bool", "int", "lower", "upper", "strip", "sort", "trim"}
BLURS |= {"toLowerCase", "length", "toFixed", "floor", "slice", "any"}
MOST = 60  # changed assertions in one test that are matched one by one


class Edit:
    def __init__(self, pair: Pair, suite: Suite, subject: Subject) -> None:
        self.old, self.new, self.suite, self.subject = pair.old, pair.new, suite, subject
        self.is_in_doubt = not pair.is_certain  # so the answer is a notice at most
        before, after = self.old.assertions.live, self.new.assertions.live
        for key in (lambda one: one.key, lambda one: one.written):
            before, after = surplus(before, after, key), surplus(after, before, key)
        moved = suite.came_assertions if before else set()
        self.dropped, self.added = [one for one in before if one.key not in moved], after
        self.rewritten: list[tuple[Assertion, Assertion]] = []
        scored = [(_likeness(old, new), old, new) for old in self.dropped[:MOST] for new in self.added[:MOST]]
        for score, old, new in sorted(scored, key=lambda one: -one[0]):
            if score and old in self.dropped and new in self.added:
                self.rewritten.append((old, new))
                self.dropped.remove(old)
                self.added.remove(new)

    def weakening(self) -> Weakening | None:
        return self._dropped() or self._loosened() or self._guarded() or self._thinned()

    def difference(self) -> str:
        """Worded to follow the test's name."""
        for old, new in self.rewritten:
            if found := self._rewording(old, new):
                return found
        if mocks := surplus(
            mocks_in(self.new) + self._borrowed_mocks(), mocks_in(self.old), lambda mock: mock.partition("(")[0]
        ):
            is_moved = len(mocks) <= sum(len(mocks_in(piece)) for piece in self.suite.left if piece is not self.old)
            if not is_moved and (self.old.unit.kind == TEST or not self.suite.gained):
                return f"now mocks: {mocks[0]}"
        if self.dropped and self.added and not self._is_handed_over(self.dropped[0]):
            return _checks(self.dropped[0], self.added[0])
        return self._other_values() or self._other_steps()

    def _borrowed_mocks(self) -> list[str]:
        """Those of a new fixture or helper that it now uses."""
        fresh = {*self.new.unit.code.tokens} - {*self.old.unit.code.tokens} - {self.new.unit.name}
        helpers = (piece for piece in self.suite.came if piece.unit.kind == FUNCTION and piece.unit.name in fresh)
        return [mock for piece in helpers for mock in mocks_in(piece)]

    def _dropped(self) -> Weakening | None:
        lost = [one for one in self.dropped if not self._is_handed_over(one) and not self._left_too(one.tokens)]
        kept = {one.key for one in self.new.assertions.live}
        lost = [one for one in lost if one.key not in kept]
        if not lost or (self.added and max(one.exactness for one in self.added) >= lost[0].exactness):
            return None
        idle = surplus(self.new.assertions.all, self.old.assertions.all, lambda one: (one.written, one.idle))
        if reasons := [one.idle for one in idle if one.idle]:
            self.is_in_doubt = False
            return ids.ASSERTIONS_DROPPED, lost[0].text, f"an assertion that cannot fail: {reasons[0]}"
        is_reworked = (bool(self.rewritten or self.new.values - self.old.values) and not self.added) or len(
            self.added
        ) > 1
        is_shared = self.old.unit.kind != TEST and bool(self.suite.gained or self.suite.lost)
        self.is_in_doubt |= is_reworked or is_shared or self._is_part_of_a_rework(lost[0].tokens)
        return ids.ASSERTIONS_DROPPED, lost[0].text, "no such assertion"

    def _loosened(self) -> Weakening | None:
        for old, new in self.rewritten:
            if _is_looser(old, new) and not self._calls_helper(new):
                has_more = len(self.new.assertions.live) > len(self.old.assertions.live)
                self.is_in_doubt |= has_more or not new.names & old.names or len(self.suite.gained) > 2
                return ids.ASSERTIONS_DROPPED, old.text, new.text
        return None

    def _guarded(self) -> Weakening | None:
        """An assertion that now runs only under a condition or for a part of its cases, or an error that is caught."""
        if self.added:
            return None
        had = {one.written: one.conditions for one in self.old.assertions.live}
        for one in self.new.assertions.live:
            if had.get(one.written) == [] and one.conditions:
                self.is_in_doubt |= set(filter(is_name, one.conditions[0])).isdisjoint(
                    {*one.written} - {"self", "not", "err"}
                )
                return ids.ASSERTIONS_DROPPED, one.text, f"it runs only if {spelled(one.conditions[0])}"
        before, after = (DETOURS.findall(" ".join(piece.tokens)) for piece in (self.old, self.new))
        if len(after) > len(before) and self.old.unit.kind != FUNCTION and not self.suite.gained:
            self.is_in_doubt |= not self.old.assertions.live or after[-1].startswith(("except", "catch", "let"))
            return ids.ASSERTIONS_DROPPED, "every case and failure counted", spelled(after[-1].split())
        return None

    def _thinned(self) -> Weakening | None:
        lost = surplus(self.old.rows, self.new.rows, lambda row: row)
        if len(self.new.rows) >= len(self.old.rows) or not (self.new.rows or "marks" in self.new.tokens):
            return None
        is_marked = self.new.tokens.count("marks") > self.old.tokens.count("marks")
        for row in lost:
            is_moved = literals(row) and set(literals(row)) <= self.suite.came_values
            if (is_marked or not is_moved) and row not in self.new.rows and not self._left_too(row):
                is_rewritten = bool(surplus(self.new.rows, self.old.rows, lambda row: row))
                self.is_in_doubt |= is_rewritten or bool(self.suite.gained) or self._is_part_of_a_rework(row)
                return (
                    ids.CASES_DROPPED,
                    f"the case {', '.join(filter(is_literal, row)) or spelled(row)}",
                    count(len(self.new.rows), "case"),
                )
        return None

    def _rewording(self, old: Assertion, new: Assertion) -> str:
        lost, gained = self._unexplained(Counter(old.values), Counter(new.values))
        if not gained:  # a value may have moved to a table or a parameter
            lost = [
                value
                for value in lost
                if self.new.values[value] < self.old.values[value] and value not in self.new.values
            ]
        if lost or (gained and Counter(old.values) - Counter(new.values)) or (gained and not self._calls_helper(new)):
            lost = lost or list(Counter(old.values) - Counter(new.values))
            if lost and gained:
                return _swap("expects" if _is_expected(lost[0], old) else "uses", lost, gained)
            return _checks(old, new)
        if self._calls_helper(new) or self._calls_helper(old):
            return ""
        is_same_shape = len(old.written) == len(new.written)
        is_reordered = (
            is_same_shape
            and old.values != new.values
            and _blanked(old) == _blanked(new)
            and len(old.values) > 1
            and Counter(old.values) == Counter(new.values)
            and old.written != new.written
        )
        before, after = Counter(old.tokens), Counter(new.tokens)
        is_altered = (
            old.values == new.values
            and any(token in BLURS | ARITHMETIC for token in after - before)
            and not (before - after).keys() & (BLURS | ARITHMETIC)
            and not old.names - new.names
        )
        swapped = [name for name in new.names - old.names if name in new.written and self._is_swap(name, old, new)]
        is_null = ("null" in after) != ("null" in before) and is_same_shape and old.values != new.values
        if old.is_negated != new.is_negated or is_reordered or is_altered or is_null or (is_same_shape and swapped):
            return _checks(old, new)
        return ""

    def _is_swap(self, name: str, old: Assertion, new: Assertion) -> bool:
        """One name stands where another stood, and neither is a variable of the test or was renamed."""
        was = old.written[new.written.index(name)] if len(old.written) == len(new.written) else ""
        is_local = any(one in _variables(piece) for one, piece in ((was, self.old), (name, self.new)))
        is_renamed = (
            (name in self.subject.new_words and not RAISES.search(new.wording))
            or was in self.subject.gone_words
            or was not in old.names
        )
        is_imported = any(
            name in words(line) and "import" in line for line in self.suite.change.added(self.new.unit.path)
        ) and not RAISES.search(new.wording)
        is_receiver = new.written[new.written.index(name) + 1 :][:1] == (".",)
        return not (
            is_local
            or is_renamed
            or is_imported
            or is_receiver
            or name in self.suite.helper_names
            or self._is_test_side(name)
        )

    def _is_test_side(self, name: str) -> bool:
        return any(name in piece.words for piece in self.suite.came if piece.unit.kind == LOOSE)

    def _other_values(self) -> str:
        lost, gained = self._unexplained(self.old.values, self.new.values)
        lost = [value for value in lost if gained or value not in self.new.values]
        if self.old.unit.kind != TEST:
            self.is_in_doubt |= not gained
        if lost and not self._left_too(tuple(lost)):
            return _swap("uses", lost, gained) if gained else f"no longer uses {_listed(lost)}"
        flags = [
            Counter(token for token in piece.tokens if token in ("true", "false")) for piece in (self.old, self.new)
        ]
        if flags[0] - flags[1] and flags[1] - flags[0] and not self.rewritten:
            return _swap("uses", flags[0] - flags[1], flags[1] - flags[0])
        has_grown = self.added or len(self.new.rows) > len(self.old.rows) or self.old.unit.kind != TEST
        if gained and not has_grown:
            self.is_in_doubt = True
            return f"now also uses {_listed(gained)}"
        return ""

    def _other_steps(self) -> str:
        """The values stay, but the way from them to an assertion is another."""
        if self.added or self.old.unit.kind != TEST:
            return ""
        before, after = Counter(self.old.tokens), Counter(self.new.tokens)
        lost, gained = before - after, after - before
        if lost and lost.keys() | gained.keys() <= ARITHMETIC and len(lost) == len(gained):
            return _swap("uses", lost, gained)
        self.is_in_doubt = True
        if blurs := [name for name in gained if name in BLURS and name not in before and not self.rewritten]:
            return f"now applies {blurs[0]}"
        called = {
            name
            for one in self.old.assertions.live
            for name, sign in pairwise(one.tokens)
            if sign == "(" and name in one.names
        }
        if not called or not called.isdisjoint(token for piece in self.suite.came for token in piece.tokens):
            return ""
        is_renamed = (
            called & (self.subject.gone_words | self.suite.helper_names) or gained.keys() & self.subject.new_words
        )
        return "" if is_renamed else f"no longer calls {_listed(sorted(called))}"

    def _unexplained(self, old: Counter[str], new: Counter[str]) -> tuple[list[str], list[str]]:
        """The values that left and came, but for those that moved within the tests or follow a rename."""
        lost, gained = list(old - new), list(new - old)
        if lost and gained and len(self.suite.pairs) == len(self.suite.came) == len(self.suite.left):
            moved_out = moved_in = set[str]()  # no unit came or left, so there was nowhere to move to
        else:
            moved_out, moved_in = self.suite.came_values, self.suite.left_values
        renamed = [value for value in lost if self.subject.is_renamed(value)]
        lost = [value for value in lost if value not in moved_out and value not in renamed]
        gained = [value for value in gained if not (renamed and words(value) & self.subject.new_words)]
        return lost, [value for value in gained if lost or value not in moved_in]

    def _is_handed_over(self, assertion: Assertion) -> bool:
        """To a helper that the test now calls, or to a table of cases."""
        is_tabled = len(self.new.rows) > len(self.old.rows) or any(piece.rows for piece in self.suite.gained)
        is_split = any(assertion.names & one.names for piece in self.suite.gained for one in piece.assertions.live)
        has_helper = any(map(self._calls_helper, [*self.added, *(new for _, new in self.rewritten)]))
        values = set(assertion.values)
        if has_helper or is_tabled:
            return values <= self.suite.came_values | self.new.values.keys()
        return is_split and bool(values) and values <= self.suite.came_values

    def _calls_helper(self, assertion: Assertion) -> bool:
        head = assertion.written[:3]
        is_new = any(name.startswith(("assert_", "check_")) and name not in self.old.words for name in head[:1])
        return (is_new and self.new.unit.path.endswith(".py")) or not self.suite.helper_names.isdisjoint(head)

    def _left_too(self, tokens: Tokens) -> bool:
        return self.subject.lost("", set(tokens))

    def _is_part_of_a_rework(self, tokens: Tokens) -> bool:
        has_heir = any(set(tokens) & one.names for piece in self.suite.gained for one in piece.assertions.live)
        return has_heir or self.subject.shrank(self.old.unit.path, set(tokens))


def _likeness(old: Assertion, new: Assertion) -> float:
    """0 if they are about different things."""
    if old.names & new.names or set(old.values) & set(new.values) or _both_expect_errors(old, new):
        return likeness({*old.key}, {*new.key})
    return 0


def _both_expect_errors(old: Assertion, new: Assertion) -> bool:
    return bool(RAISES.search(old.wording) and RAISES.search(new.wording))


def _is_looser(old: Assertion, new: Assertion) -> bool:
    if _both_expect_errors(old, new):
        before, after = ({name for name in one.names if name[0].isupper()} for one in (old, new))
        is_broader = bool(before - ANY_ERROR) and (after <= ANY_ERROR or after > before)
        return is_broader or (set(new.values) < set(old.values) and new.names <= old.names)
    if _tolerance(new) > max(_tolerance(old), 0.001):
        return True
    if re.search(r" or |\|\|", new.wording) and not re.search(r" or |\|\|", old.wording):
        return old.is_failure == new.is_failure
    is_truth = set(old.values) <= {"0", '""'} and (old.values or {"true", "false", "null", "["} & {*old.written})
    is_predicate = set(old.values) <= set(new.values) and new.names - old.names
    if RAISES.search(new.wording) or (not new.stated_exactness and (is_truth or is_predicate)):
        return False
    return new.exactness < old.exactness


def _tolerance(assertion: Assertion) -> float:
    widths = [float(width) for width in TOLERANCE.findall(assertion.wording) if width.count(".") < 2 and width != "."]
    places = [int(first or second) for first, second in DIGITS.findall(assertion.wording)]
    return max([0.0, *widths, *(10.0 ** -max(place, -9) for place in places)])


def _is_expected(value: str, assertion: Assertion) -> bool:
    """Not an argument of the call under test."""
    calls: list[str] = []
    for before, token in zip(("", *assertion.tokens), assertion.tokens, strict=False):
        if token == "(":
            calls.append(before)
        elif token == ")":
            calls = calls[:-1]
        elif token == value and assertion.names.isdisjoint(calls):
            return True
    return False


def mocks_in(piece: Piece) -> list[str]:
    code = piece.unit.code
    found = [
        text(call)
        for call in code.nodes["call"]
        if MOCKS.search(code.callee(call))
        and not re.match(r"(?:client|requests?|app|api|session|http\w*)\b", text(call))
    ]
    replacing = (
        node
        for node in code.nodes["assignment"]
        if re.match(
            r"(?!self|this|exports|module)[\w.]+\.\w+ = (?:lambda|\w*Mock|\(.*=>|function|jest\.fn|vi\.fn)", text(node)
        )
    )
    return found + list(map(text, replacing))


def _variables(piece: Piece) -> set[str]:
    code = piece.unit.code
    targets = {token for node in code.nodes["assignment"] for token in code.of(node.named_children[0])}
    bound = re.findall(r"\b(?:for|as) ((?:\w+ )+)", " ".join(piece.tokens))
    return targets | set(code.between(0, piece.unit.body.start_byte)) | words(" ".join(bound))


def _blanked(assertion: Assertion) -> list[str]:
    return ["" if token in assertion.values else token for token in assertion.written]


def _checks(old: Assertion, new: Assertion) -> str:
    """Of long assertions, from where they differ."""
    before, after = (ids.shown(one.text, 2000) for one in (old, new))
    alike = next((at for at, (one, other) in enumerate(zip(before, after, strict=False)) if one != other), 0)
    start = max(alike - 20, 0) if max(len(before), len(after)) > 70 else 0
    return _swap("checks", *([f"…{side[start:]}" if start else side] for side in (before, after)))


def _swap(verb: str, old: Iterable[str], new: Iterable[str]) -> str:
    if _listed(old) == _listed(new):  # they differ in blanks, or far from their start
        return f"now {verb} another form of {_listed(old)}"
    return f"now {verb} {_listed(new)} (was {_listed(old)})"


def _listed(values: Iterable[str]) -> str:
    return ids.shown(", ".join(list(values)[:3]), 70)
