"""Whether an edited test or helper expects, feeds in or mocks something else."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from prove_it.rules import ids
from prove_it.rules.change import surplus, words
from prove_it.rules.suites.edits import Edit
from prove_it.rules.suites.suite import Piece
from prove_it.syntax.assertions import RAISES, Assertion
from prove_it.syntax.code import is_literal
from prove_it.syntax.outline import FUNCTION, LOOSE, TEST
from prove_it.syntax.trees import text

MOCKS = re.compile(
    r"(?:^|\.)(?:patch(?:\.\w+)?|setattr|setitem|spyOn|stub\w*|mock(?:\.method|\.module|Static)?|doMock|when|allow"
    r"|mock(?:Return|Resolved|Implementation)\w*|Setup|createMock|define_method)$"
)
ARITHMETIC = {"+", "-", "*", "/", "%", "//", "<", ">", "<=", ">=", "[", ":"}
BLURS = {"sorted", "set", "round", "abs", "len", "type", "bool", "int", "lower", "upper", "strip", "sort", "trim"}
BLURS |= {"toLowerCase", "length", "toFixed", "floor", "slice", "any"}


def difference(edit: Edit) -> str:
    """Worded to follow the test's name."""
    for old, new in edit.rewritten:
        if found := _rewording(edit, old, new):
            return found
    mocks = mocks_in(edit.new) + _borrowed_mocks(edit)
    if mocks := surplus(mocks, mocks_in(edit.old), lambda mock: mock.partition("(")[0]):
        is_moved = len(mocks) <= sum(len(mocks_in(piece)) for piece in edit.suite.left if piece is not edit.old)
        if not is_moved and (edit.old.unit.kind == TEST or not edit.suite.gained):
            return f"now mocks: {mocks[0]}"
    if edit.dropped and edit.added and not edit.is_handed_over(edit.dropped[0]):
        return _checks(edit.dropped[0], edit.added[0])
    return _other_values(edit) or _other_steps(edit)


def _borrowed_mocks(edit: Edit) -> list[str]:
    """Those of a new fixture or helper that it now uses."""
    fresh = {*edit.new.unit.code.tokens} - {*edit.old.unit.code.tokens} - {edit.new.unit.name}
    helpers = (piece for piece in edit.suite.came if piece.unit.kind == FUNCTION and piece.unit.name in fresh)
    return [mock for piece in helpers for mock in mocks_in(piece)]


def _rewording(edit: Edit, old: Assertion, new: Assertion) -> str:
    before, after = Counter(old.values), Counter(new.values)
    lost, gained = _unexplained(edit, before, after)
    if gained and before - after:
        lost = lost or list(before - after)
        return _swap("expects" if _is_expected(lost[0], old) else "uses", lost, gained)
    # A value may have moved to a table or a parameter.
    if any(value not in edit.new.values for value in lost) or (gained and not edit.calls_helper(new)):
        return _checks(old, new)
    is_comparable = not edit.calls_helper(new) and not edit.calls_helper(old)
    return _checks(old, new) if is_comparable and _is_another_claim(edit, old, new) else ""


def _is_another_claim(edit: Edit, old: Assertion, new: Assertion) -> bool:
    """With no new value: it is turned round, its result is adjusted, or its words have changed places."""
    if old.is_negated != new.is_negated:
        return True
    lost, gained = Counter(old.tokens) - Counter(new.tokens), Counter(new.tokens) - Counter(old.tokens)
    adjustments = BLURS | ARITHMETIC
    if old.values == new.values and old.names <= new.names and adjustments.isdisjoint(lost) and adjustments & {*gained}:
        return True
    if len(old.written) != len(new.written):
        return False
    swaps = [(was, now) for was, now in zip(old.written, new.written, strict=True) if was != now]
    if swaps and all(is_literal(one) or one == "null" for swap in swaps for one in swap):
        return sorted(old.values) == sorted(new.values) or "null" in lost + gained
    return any(_is_swap(edit, was, now, new) for was, now in swaps if was in old.names and now in new.names - old.names)


def _is_swap(edit: Edit, was: str, now: str, new: Assertion) -> bool:
    """One name stands where another stood, and neither is a variable of the test or was renamed."""
    if was in _variables(edit.old) | edit.subject.gone_words or now in _variables(edit.new) | edit.suite.helper_names:
        return False
    if (now, ".") in pairwise(new.written) or any(
        now in one.words for one in edit.suite.came if one.unit.kind == LOOSE
    ):
        return False
    imported = words(" ".join(line for line in edit.suite.change.added(edit.new.unit.path) if "import" in line))
    return bool(RAISES.search(new.wording)) or now not in imported | edit.subject.new_words


def _other_values(edit: Edit) -> str:
    lost, gained = _unexplained(edit, edit.old.values, edit.new.values)
    lost = [value for value in lost if gained or value not in edit.new.values]
    if edit.old.unit.kind != TEST:
        edit.is_in_doubt |= not gained
    if lost and not edit.left_too(tuple(lost)):
        return _swap("uses", lost, gained) if gained else f"no longer uses {_listed(lost)}"
    flags = [Counter(token for token in piece.tokens if token in ("true", "false")) for piece in (edit.old, edit.new)]
    if flags[0] - flags[1] and flags[1] - flags[0] and not edit.rewritten:
        return _swap("uses", flags[0] - flags[1], flags[1] - flags[0])
    has_grown = edit.added or len(edit.new.rows) > len(edit.old.rows) or edit.old.unit.kind != TEST
    if gained and not has_grown:
        edit.is_in_doubt = True
        return f"now also uses {_listed(gained)}"
    return ""


def _other_steps(edit: Edit) -> str:
    """The values stay, but the way from them to an assertion is another."""
    if edit.added or edit.old.unit.kind != TEST:
        return ""
    before, after = Counter(edit.old.tokens), Counter(edit.new.tokens)
    lost, gained = before - after, after - before
    if lost and lost.keys() | gained.keys() <= ARITHMETIC and len(lost) == len(gained):
        return _swap("uses", lost, gained)
    edit.is_in_doubt = True
    if blurs := [name for name in gained if name in BLURS and name not in before and not edit.rewritten]:
        return f"now applies {blurs[0]}"
    called = {
        name
        for one in edit.old.assertions.live
        for name, sign in pairwise(one.tokens)
        if sign == "(" and name in one.names
    }
    if not called or not called.isdisjoint(token for piece in edit.suite.came for token in piece.tokens):
        return ""
    is_renamed = called & (edit.subject.gone_words | edit.suite.helper_names) or gained.keys() & edit.subject.new_words
    return "" if is_renamed else f"no longer calls {_listed(sorted(called))}"


def _unexplained(edit: Edit, old: Counter[str], new: Counter[str]) -> tuple[list[str], list[str]]:
    """The values that left and came, but for those that moved within the tests or follow a rename."""
    lost, gained = list(old - new), list(new - old)
    if lost and gained and len(edit.suite.pairs) == len(edit.suite.came) == len(edit.suite.left):
        moved_out = moved_in = set[str]()  # no unit came or left, so there was nowhere to move to
    else:
        moved_out, moved_in = edit.suite.came_values, edit.suite.left_values
    renamed = [value for value in lost if edit.subject.is_renamed(value)]
    lost = [value for value in lost if value not in moved_out and value not in renamed]
    gained = [value for value in gained if not (renamed and words(value) & edit.subject.new_words)]
    return lost, [value for value in gained if lost or value not in moved_in]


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
