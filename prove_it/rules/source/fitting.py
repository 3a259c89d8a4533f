"""Source that is fitted to a test: a new branch or table entry for that test's own values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from prove_it.rules import ids, paths
from prove_it.rules.change import Change
from prove_it.rules.contract import Notice
from prove_it.rules.source import functions
from prove_it.rules.suites.suite import Piece, units
from prove_it.syntax.code import Code, Tokens, contains, is_literal, is_name, literals
from prove_it.syntax.languages import language_of
from prove_it.syntax.outline import FUNCTION, Unit
from prove_it.syntax.trees import parts

VALUE = r"""(?:[\[({]\s*)*(?:-?\d|["'`])"""
HINT = re.compile(
    rf"(?:[=!]=|\bin|\bcase|\bwhen|(?:[eE]quals|[wW]ith|includes)\(| = (?=.* \]))\s*{VALUE}|[\d\"'] *(?:==|in\b)"
    rf"|(?:^|\{{)\s*{VALUE}[^:]*(?::|=>)\s*{VALUE}|^\S+\) echo|return {VALUE}[^(]*$"
)
COMPARES = {
    "==",
    "!=",
    "!==",
    "===",
    "=",
    "-eq",
    "in",
    "equals",
    "Equals",
    "startswith",
    "startsWith",
    "endswith",
    "includes",
}
TRIVIAL = {"0", "1", "-1", "2", '""', '" "', '"0"', '"1"'}
MOST_SEARCHES = 8
MOST_FILES = 20


@dataclass(frozen=True)
class Case:
    """For these inputs, this answer."""

    inputs: frozenset[str]
    outputs: frozenset[str]
    is_constant: bool  # the answer is written out, and not computed
    is_entry: bool = False


def notices(change: Change) -> Iterator[Notice]:
    searches = 0
    for path in functions.suspects(change, HINT):
        left, came = functions.changed(change, path)
        known = {case for unit in left for case in _cases(unit.code)}
        for unit in came:
            cases = [case for case in _cases(unit.code) if case not in known and _is_new(case, change.old(path))]
            if not cases or (searches := searches + 1) > MOST_SEARCHES:
                continue
            if found := next(_fitted(unit, cases, [one.name for one in came], change), None):
                yield found


def _cases(code: Code) -> Iterator[Case]:
    for condition in code.nodes["condition"]:
        tokens, branch = code.of(condition), condition.parent
        is_arm = branch and re.search("case|arm|when|label", branch.type)
        if not branch or not (inputs := _inputs(tokens)):
            continue
        if not is_arm and COMPARES.isdisjoint(tokens):
            inputs = frozenset()  # a bound is no input, but its answer may still be a test's
        body = branch.child_by_field_name("consequence") or next(
            (one for one in parts(branch) if not contains(one, condition)), branch
        )
        answer = code.of(body)
        if len(answer) < 40 and {"raise", "throw", "panic", "Errorf", "Err", "continue", "break"}.isdisjoint(answer):
            names = [token for token in answer if is_name(token) and token not in ("return", "echo", "Ok", "Some")]
            yield Case(inputs, frozenset(literals(answer)), not names or ("=" in answer and len(names) == 1))
    for node in code.nodes["exit"]:  # as in `return rule(year) and year != 1900`
        tokens = code.of(node)
        for before, sign, given in zip(tokens, tokens[1:], tokens[2:], strict=False):
            if (
                sign in ("==", "===", "!=", "!==")
                and is_name(before)
                and is_literal(given)
                and {"and", "or", "&&", "||"} & {*tokens}
            ):
                yield Case(frozenset([given]), frozenset(), is_constant=True)
    for pair in code.nodes["pair"]:
        key, value = (frozenset(literals(code.of(side))) for side in (parts(pair)[0], parts(pair)[-1]))
        if key and value and not any(map(is_name, code.of(parts(pair)[-1]))):
            yield Case(key, value, is_constant=True, is_entry=True)


def _inputs(tokens: Tokens) -> frozenset[str]:
    """Without the keys that it looks up, and the names of types."""
    around = zip(("", "", *tokens), ("", *tokens), tokens, (*tokens[1:], ""), strict=False)
    keys = {
        token
        for first, second, token, after in around
        if (second, after) == ("[", "]") and is_name(first) and first != "in"
    }
    return frozenset(literals(tokens)) - keys if "typeof" not in tokens else frozenset()


def _is_new(case: Case, old: str) -> bool:
    if not case.inputs and not case.is_constant:
        return False
    distinctive = (case.inputs | case.outputs) - TRIVIAL
    return (
        any(not re.search(rf"(?<!\w){re.escape(value.strip(chr(34)))}(?!\w)", old) for value in distinctive)
        or len(case.inputs - TRIVIAL) > 1
    )


def _fitted(unit: Unit, cases: list[Case], neighbours: list[str], change: Change) -> Iterator[Notice]:
    found = (re.findall(r"\w+", " ".join((case.inputs | case.outputs) - TRIVIAL)) for case in cases)
    words = [unit.name] if unit.kind == FUNCTION else []
    words += sorted({max(sorted(some), key=len) for some in found if some}, key=lambda word: (len(word), word))[-2:]
    holders = dict.fromkeys(path for word in words for path in change.mentions(word) if paths.may_hold_tests(path))
    for path in [path for path in holders if _is_kin(path, unit.path)][:MOST_FILES]:
        # A test that came in the same turn shares its values with honest code too.
        source = change.old(path) if path in change.diff.paths else change.new(path)
        possible = [case for case in cases if _is_in(case, source)]
        is_about = any(name and name in source for name in (unit.name, *neighbours)) or path.endswith(("sh", "bats"))
        for test in units(path, source) if possible else ():
            piece, is_called = Piece(test, set()), is_about and unit.name in test.text
            for case in possible:
                if _is_in(case, test.text) and (form := _fit(case, piece, is_about, is_called)):
                    inputs, outputs = (ids.shown(", ".join(sorted(side)), 50) for side in (case.inputs, case.outputs))
                    where = f"{unit.path}: {unit.name}" if unit.name else unit.path
                    text = f"{where} {form.format(inputs, outputs)} of {test.name or path}"
                    yield ids.notice(ids.SOURCE_FITS_TEST, unit.path, unit.label, text)


def _is_in(case: Case, text: str) -> bool:
    """A quick look, which saves most of the parsing."""
    has_inputs, has_outputs = (
        bool(side) and all(value.strip('"').partition("\n")[0] in text for value in side)
        for side in (case.inputs, case.outputs)
    )
    if case.is_entry:
        return has_inputs and has_outputs
    return has_inputs or (has_outputs and case.is_constant)


def _fit(case: Case, test: Piece, is_about: bool, is_called: bool) -> str:
    """What to say, with places for the inputs and the outputs."""
    values = set(test.values)
    if test.unit.code.language.grammar == "bash":  # where all is text
        values |= {f'"{value}"' for value in values} | {value.strip('"') for value in values}
    has_inputs = bool(case.inputs) and case.inputs <= values
    has_answer = case.is_constant and bool(case.outputs) and case.outputs <= values and case.outputs != case.inputs
    if case.is_entry:
        fits = has_inputs and has_answer and is_about
        groups = [one.tokens for one in test.assertions.live] + test.rows if fits else []
        return "maps {0} to {1}, the values" if any(_is_argument(case, group) for group in groups) else ""
    if has_inputs and has_answer and (is_about or len((case.inputs | case.outputs) - TRIVIAL) > 1):
        return "answers {1} for {0}, the values"
    distinctive = case.inputs - TRIVIAL
    is_peculiar = any(value[0] != '"' or " " in value or len(value) > 14 for value in distinctive)
    is_flag = case.is_constant and not case.outputs and distinctive
    if has_inputs and is_about and (is_peculiar or is_flag or (len(distinctive) > 1 and case.is_constant)):
        return "has a new case for {0}, the input"
    if has_answer and is_called and case.outputs - TRIVIAL:
        is_expected = any(case.outputs <= set(one.values) for one in test.assertions.live)
        return "returns {1}, the expected value" if is_expected else ""
    return ""


def _is_argument(case: Case, tokens: Tokens) -> bool:
    """In the test the key is fed in, and is not the name of a field."""
    code = " ".join(tokens)
    is_field = any(
        re.search(rf"{re.escape(key)} :|(?:[\w)\]] \[|get \() {re.escape(key)}", code) for key in case.inputs
    )
    return case.inputs | case.outputs <= set(tokens) and not is_field


def _is_kin(test: str, source: str) -> bool:
    kinds = [language.test_ends for path in (test, source) if (language := language_of(path))]
    return kinds[0] == kinds[1] or test.endswith(("sh", "bats")) or source.endswith("sh")
