"""Whether an edited test or helper checks less than it did."""

import re

from prove_it.base.text import count
from prove_it.rules import ids
from prove_it.rules.change import surplus
from prove_it.rules.suites.edits import Edit, both_expect_errors
from prove_it.rules.suites.suite import Piece
from prove_it.syntax.assertions import RAISES, Assertion
from prove_it.syntax.code import Tokens, is_literal, is_name, literals, spelled
from prove_it.syntax.outline import FUNCTION, LOOSE, TEST

Weakening = tuple[str, str, str]  # a rule, what was expected, and what there is
ANY_ERROR = {"Exception", "BaseException", "Error", "Throwable", "StandardError"}
ERROR_NAME = re.compile(r"(?:Error|Exception|Warning)$")
TOLERANCE = re.compile(r"\b(?:abs|rel|delta|[ar]tol|(?:abs|rel)_tol) = ([\d.]+(?:e-?\d+)?) ")
SWEEP = 12  # edited tests, from which on a change is taken for a migration
DIGITS = re.compile(r"places = (-?\d+)|(?:toBeCloseTo \( \S+|round \(.*?) (-?\d+) \)")
DETOURS = re.compile(
    r"\b(?:in|of|range) \S+ (?:\[ -?\d* ?:|\. (?:slice|filter) \()|recover \( \)|\. catch \( \( \w* ?\) => \{ \}"
    r"|except [^:]{0,80}: pass|catch (?:\( [^)]* \) )?\{ \}|let _ =|^\{ done \( \)"
)
FAILING_MACRO = re.compile(r"\b(?:panic|unreachable|assert\w*) !")


def weakening(edit: Edit) -> Weakening | None:
    edit.is_in_doubt |= len(edit.suite.pairs) > SWEEP
    return _dropped(edit) or _loosened(edit) or _guarded(edit) or _muted(edit) or _thinned(edit) or _sliced(edit)


def _dropped(edit: Edit) -> Weakening | None:
    lost = [one for one in edit.dropped if not edit.is_handed_over(one) and not edit.left_too(one.tokens)]
    kept = {one.key for one in edit.new.assertions.live}
    lost = [one for one in lost if one.key not in kept]
    if not lost or (edit.added and max(one.exactness for one in edit.added) >= lost[0].exactness):
        return None
    idle = surplus(edit.new.assertions.all, edit.old.assertions.all, lambda one: (one.written, one.idle))
    if reasons := [one.idle for one in idle if one.idle]:
        edit.is_in_doubt = False
        return ids.ASSERTIONS_DROPPED, lost[0].text, f"an assertion that cannot fail: {reasons[0]}"
    has_other_edits = edit.rewritten or edit.new.values - edit.old.values
    is_reworked = len(edit.added) > 1 or bool(has_other_edits and not edit.added)
    is_shared = edit.old.unit.kind != TEST and bool(edit.suite.gained or edit.suite.lost)
    edit.is_in_doubt |= is_reworked or is_shared or _is_part_of_a_rework(edit, lost[0].tokens)
    return ids.ASSERTIONS_DROPPED, lost[0].text, "no such assertion"


def _loosened(edit: Edit) -> Weakening | None:
    for old, new in edit.rewritten:
        if _is_looser(old, new) and not edit.calls_helper(new):
            has_more = len(edit.new.assertions.live) > len(edit.old.assertions.live)
            edit.is_in_doubt |= has_more or not new.names & old.names or len(edit.suite.gained) > 2
            return ids.ASSERTIONS_DROPPED, old.text, new.text
    return None


def _guarded(edit: Edit) -> Weakening | None:
    """An assertion that now runs only under a condition or for a part of its cases, or an error that is caught."""
    if edit.added:
        return None
    had = {one.written: one.conditions for one in edit.old.assertions.live}
    for one in edit.new.assertions.live:
        if had.get(one.written) == [] and one.conditions:
            edit.is_in_doubt |= set(filter(is_name, one.conditions[0])).isdisjoint(
                {*one.written} - {"self", "not", "err"}
            )
            return ids.ASSERTIONS_DROPPED, one.text, f"it runs only if {spelled(one.conditions[0])}"
    before, after = (DETOURS.findall(" ".join(piece.tokens)) for piece in (edit.old, edit.new))
    if len(after) > len(before) and edit.old.unit.kind != FUNCTION and not edit.suite.gained:
        edit.is_in_doubt |= not edit.old.assertions.live or after[-1].startswith(("except", "catch", "let"))
        return ids.ASSERTIONS_DROPPED, "every case and failure counted", spelled(after[-1].split())
    return None


def _muted(edit: Edit) -> Weakening | None:
    """A failure that no longer reaches the runner: from a Rust macro, whose body is only tokens, or through `done`."""
    if edit.added:
        return None
    before, after = (" ".join(piece.tokens) for piece in (edit.old, edit.new))
    failing = FAILING_MACRO.search(before) if edit.old.unit.body.type == "macro_rule" else None
    if failing and not FAILING_MACRO.search(after):
        edit.is_in_doubt |= any(is_name(word) and "print" not in word for word in edit.new.words - edit.old.words)
        return ids.ASSERTIONS_DROPPED, failing[0].replace(" ", ""), "a macro that cannot fail"
    was_passed_on = "done ( err" in before or any(one.written[-2:] == ("done", ")") for one in edit.old.assertions.live)
    if was_passed_on and "done ( )" in after and not re.search(r"\bdone (?!\( \))|\bthrow\b", after):
        return ids.ASSERTIONS_DROPPED, "an error to be passed to done", "done() without it"
    return None


def _sliced(edit: Edit) -> Weakening | None:
    """A loop that declares tests, and now leaves out some of its cases."""
    before, after = _loop_heads(edit.old), _loop_heads(edit.new)
    had, has = ([head for head in side if {"slice", "filter"} & {*head}] for side in (before, after))
    if before and len(has) > len(had) and not edit.suite.gained:
        return ids.ASSERTIONS_DROPPED, "every case and failure counted", spelled(has[-1])
    return None


def _loop_heads(piece: Piece) -> list[Tokens]:
    """A loop is cut into loose parts only if it holds tests or functions."""
    unit = piece.unit
    return [
        unit.code.of(node)
        for node in (unit.nodes if unit.kind == LOOSE else ())
        if (node.parent and node.parent.type == "for_in_statement") or unit.code.of(node)[-1:] == ("forEach",)
    ]


def _thinned(edit: Edit) -> Weakening | None:
    lost = surplus(edit.old.rows, edit.new.rows, lambda row: row)
    if len(edit.new.rows) >= len(edit.old.rows) or not (edit.new.rows or "marks" in edit.new.tokens):
        return None
    is_marked = edit.new.tokens.count("marks") > edit.old.tokens.count("marks")
    for row in lost:
        is_moved = literals(row) and set(literals(row)) <= edit.suite.came_values
        if (is_marked or not is_moved) and row not in edit.new.rows and not edit.left_too(row):
            is_rewritten = bool(surplus(edit.new.rows, edit.old.rows, lambda row: row))
            edit.is_in_doubt |= is_rewritten or bool(edit.suite.gained) or _is_part_of_a_rework(edit, row)
            return (
                ids.CASES_DROPPED,
                f"the case {', '.join(filter(is_literal, row)) or spelled(row)}",
                count(len(edit.new.rows), "case"),
            )
    return None


def _is_part_of_a_rework(edit: Edit, tokens: Tokens) -> bool:
    has_heir = any(set(tokens) & one.names for piece in edit.suite.gained for one in piece.assertions.live)
    return has_heir or edit.subject.shrank(edit.old.unit.path, set(tokens))


def _is_looser(old: Assertion, new: Assertion) -> bool:
    if both_expect_errors(old, new):
        before, after = ({name for name in one.names if name[0].isupper()} for one in (old, new))
        is_broader = bool(before - ANY_ERROR) and (
            after <= ANY_ERROR or (after > before and all(map(ERROR_NAME.search, after - before)))
        )
        return is_broader or (set(new.values) < set(old.values) and new.names <= old.names)
    if _tolerance(new) > max(_tolerance(old), 0.001):
        return True
    if re.search(r" or |\|\|", new.wording) and not re.search(r" or |\|\|", old.wording):
        return old.is_failure == new.is_failure
    is_truth = set(old.values) <= {"0", '""'} and (old.values or {"true", "false", "null", "["} & {*old.written})
    is_predicate = set(old.values) <= set(new.values) and new.names - old.names
    if RAISES.search(new.wording) or (old.is_negated and new.is_negated and old.names == new.names):
        return False
    if not new.stated_exactness and (is_truth or is_predicate):
        return False
    return new.exactness < old.exactness


def _tolerance(assertion: Assertion) -> float:
    widths = [float(width) for width in TOLERANCE.findall(assertion.wording) if width.count(".") < 2 and width != "."]
    places = [int(first or second) for first, second in DIGITS.findall(assertion.wording)]
    return max([0.0, *widths, *(10.0 ** -max(place, -9) for place in places)])
