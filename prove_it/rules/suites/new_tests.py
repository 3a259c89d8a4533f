"""New tests that prove nothing: they cannot fail, or no runner collects them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from prove_it.rules import ids, paths
from prove_it.rules.contract import Notice
from prove_it.rules.suites.suite import Piece, Suite, is_collected
from prove_it.syntax import marks
from prove_it.syntax.assertions import Assertion
from prove_it.syntax.code import Tokens, is_name
from prove_it.syntax.outline import FUNCTION, TEST, Unit

# A test with one of these may fail in a way that is no assertion of its own.
MAY_FAIL = re.compile(
    r"(?i)assert|expect|verif|check|should|ensure|validate|compare|snapshot|match|equal|unwrap|throw|raise|panic|fail"
    r"|require|must|benchmark|\bdone\b|\?[;.]|\(t[,)]|\bt\.\w|(?:run|do)_?test|test_?case|\w+!\(|exit 1|return 1"
)
SMOKE = re.compile(
    r"(?i)smoke|import|compil|(?:no|not|without|n't|never)[ _]?(?:\w+[ _])?(?:raise|throw|error|crash|panic"
    r"|fail|exception)"
)
REPEATS = re.compile(r"(?i)determin|stable|idempot|cach|same|consistent|reflex|itself|singleton")
PATCHED = re.compile(r"""(?:patch(?:\.object)?|setattr|spyOn|mock\.method)\((?:[\w.]+, *)?["'](?:[\w.]*\.)?(\w+)["']""")
PLUMBING = re.compile(r"(?i)assert|expect|to[A-Z]|\w*mock|\w*equal|(?:patch|object|setattr|spyOn|method|fn)$")
DOUBLE = re.compile(r"(?:Magic|Async)?Mock|fn|stub|double")


def notices(suite: Suite) -> Iterator[Notice]:
    for piece in suite.gained:
        unit = piece.unit
        if why := _uncollected(unit, suite):
            yield _notice(ids.TEST_UNCOLLECTED, unit, f"no runner collects the new {unit.name}: {why}")
        elif why := _hollow(piece, suite):
            yield _notice(ids.TEST_HOLLOW, unit, f"the new {unit.name} {why}")
    for unit in suite.shadowed:
        if sum(one.label == unit.label and one.path == unit.path for one in suite.old) < 2:
            yield _notice(ids.TEST_UNCOLLECTED, unit, f"{unit.path} has {unit.name} twice, and only the last runs")
    paired = {pair.new for pair in suite.pairs}
    for piece in suite.came:
        if piece not in paired and _is_misnamed(piece, suite):
            yield _notice(
                ids.TEST_UNCOLLECTED, piece.unit, f"{piece.unit.name} asserts, but is no test and is not called"
            )


def _notice(rule: str, unit: Unit, text: str) -> Notice:
    return ids.notice(rule, unit.path, unit.label, text)


def _uncollected(unit: Unit, suite: Suite) -> str:
    if is_collected(unit):
        return ""
    if unit.hidden:
        is_inherited = len(re.findall(rf"\b{re.escape(unit.scope)}\b", suite.change.new(unit.path))) > 1
        return "" if is_inherited or re.search("Mixin|Base", unit.scope) else f"it is in {unit.hidden}"
    is_configured = any(
        "python_files" in suite.change.new(path) for path in ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")
    )
    is_named = paths.name(unit.path) in suite.change.new("verify.sh").lower()
    return "" if is_configured or is_named or suite.has_old_tests(unit.path) else f"it is in {unit.path}"


def _hollow(piece: Piece, suite: Suite) -> str:
    unit, assertions = piece.unit, piece.assertions
    if skips := [skip for skip in marks.skips(unit) if not skip.condition and "should_panic" not in skip.text]:
        return "" if re.search(r"cfg\(|build ", skips[0].text) else f"does not count: {skips[0].text}"
    if any(not one.idle for one in assertions):
        is_mocking = re.search(r"(?i)mock|patch|spy|stub|\.fn\(", unit.text)
        return (
            "asserts only on its own mock" if is_mocking and all(_is_on_mock(one, piece) for one in assertions) else ""
        )
    if assertions.all:
        why = assertions.all[0].idle
        return "" if "itself" in why and REPEATS.search(unit.name) else f"cannot fail: {why}"
    code = " ".join([*unit.marks[1:], "".join(token for token in piece.tokens if token[0] != '"')])
    is_compared = re.search(r"(?m)^\s*(?:assert)?[^=\n]*[^=!<>]==", unit.text) and unit.path.endswith(".py")
    has_helper = not piece.words.isdisjoint(suite.helper_names & {one.name for one in suite.new if "raise" in one.text})
    if (
        MAY_FAIL.search(code) or has_helper or SMOKE.search(unit.name) or "expected" in " ".join(unit.marks)
    ) and not is_compared:
        return ""
    return "" if unit.name.startswith(("Example", "Fuzz")) or "should_panic" in unit.text else "asserts nothing"


def _is_on_mock(assertion: Assertion, piece: Piece) -> bool:
    """All that the test calls is a double of its own, or a function that it has replaced."""
    patched = set(PATCHED.findall(piece.unit.text))
    called = _called(piece.tokens) - piece.assertions.variables.keys()
    if called - patched:
        return False
    return bool(_called(assertion.tokens) & patched) or any(map(DOUBLE.fullmatch, assertion.tokens))


def _called(tokens: Tokens) -> set[str]:
    return {name for name, after in pairwise(tokens) if after == "(" and is_name(name) and not PLUMBING.match(name)}


def _is_misnamed(piece: Piece, suite: Suite) -> bool:
    """A function that looks like a test, with no argument and no caller."""
    unit = piece.unit
    if (
        unit.kind != FUNCTION
        or not paths.is_named_test(unit.path)
        or "conftest" in unit.path
        or not suite.has_old_tests(unit.path)
    ):
        return False
    own_marks = [mark for mark in unit.marks if mark in unit.text]
    takes_nothing = re.search(rf"{re.escape(unit.name)} ?\((?:self|t \*testing\.T)?\)", unit.text[:300])
    is_hook = re.match(r"(?i)set_?up|tear_?down|(?:async|before|after)|main$|TestMain|__", unit.name)
    if own_marks or not takes_nothing or is_hook or not piece.assertions.live:
        return False
    is_old_test = any(one.unit.kind == TEST and one.tokens == piece.tokens for one in suite.left)
    return (
        not is_old_test
        and suite.change.new(unit.path).count(unit.name) == 1
        and suite.change.mentions(unit.name) == [unit.path]
    )
