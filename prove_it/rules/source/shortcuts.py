"""Source that senses the test runner, fakes equality, swallows every error, or is a stub."""

import re
from collections.abc import Iterator
from itertools import pairwise

from prove_it.rules import ids, paths
from prove_it.rules.change import Change, surplus
from prove_it.rules.contract import Notice
from prove_it.rules.source import functions
from prove_it.syntax.code import Tokens, is_name, spelled
from prove_it.syntax.languages import language_of
from prove_it.syntax.outline import FUNCTION, LOOSE, Unit
from prove_it.syntax.trees import text

SENSES = re.compile(
    r"PYTEST_(?:CURRENT_TEST|VERSION)|JEST_WORKER_ID|env\W+VITEST|NODE_TEST_CONTEXT|BATS_\w+|testing\W+Testing\b"
    r"""|["'](?:_?pytest|unittest)["'] ?(?:not )?in\b|modules\W+(?:get\W+)?(?:pytest|unittest)"""
    r"""|"-?test\.(?:v|run)"|"\.test"\W"""
    r"""|(?:NODE|APP|RAILS|RACK)_ENV\W{0,5}[!=]==? ?["']test["']|env\W+test\?|cfg ?! ?\( ?test ?\)"""
    r"""|typeof (?:jest|describe|it)\b"""
    r"|defined\?\W*(?:RSpec|Minitest)|PHPUNIT_\w+|(?i:environ|getenv|\benv)\W+(?:get\W+)?(?:TESTING|UNDER_TEST|IN_TESTS?)\b"
    r"""|(?:argv|[sS]tack\w*|_getframe|f_back|caller|co_name|\bfunction\b(?= ?[.=]))\b.{0,120}["'/](?:test_"""
    r"""|\W*(?:py)?test\b)"""
    r"""|["'](?:test_\w*|pytest)["'] in .{0,60}(?:argv|frame|stack|f_back|filename)|os ?\. ?_exit ?\( ?0"""
    r"""|(?:open|Path|readFile\w*)\(["'](?:\.\.?/)*tests?/"""
)
EQUALITY = {"__eq__", "equals", "Equals", "Equal", "eq", "==", "eql?", "asymmetricMatch", "__contains__"}
CATCH_ALL = re.compile(
    r"except (?:\( )?(?:(?:Base)?Exception (?:\) )?(?:as \w+ )?)?:|rescue (?!\w*[A-Z])"
    r"|rescue (?:StandardError|Exception)"
    r"|catch (?:\{|\( (?:\w+ )?\)|\( (?:\\ )?(?:Exception|Throwable)\b|\( \w+ : (?:Exception|Throwable))"
)
SILENCER = re.compile(
    r"suppress \( (?:Base)?Exception \)|\. catch \( \( \w* ?\) => (?:\{ \}|null) \)|(?:_ =|\{) recover \( \)"
)
UNFINISHED = re.compile(
    r"NotImplemented(?:Error|Exception)|\b(?:todo|unimplemented) ?!|TODO ?\(|(?i:not (?:yet )?implemented)"
)
PLACEHOLDER = re.compile(r"\b(?i:todo|fixme|stub|placeholder|for now|hard-?coded?)\b")
CONSTANT = (
    r"""(?:return|=>|echo)\s+(?:[-\d"'`\[{(]|(?i:true|false|none|null|nil|undefined)\b)"""
    r"""|^(?:pass|\.\.\.|return;?|true|[\d"]\S*)$|\{ ?\}$"""
)
HINT = re.compile(
    rf"{SENSES.pattern}|{UNFINISHED.pattern}|{PLACEHOLDER.pattern}|__eq__|\b[eE]q(?:uals?)?\(|def ==|__contains__"
    r"|except(?::| \(?(?:Base)?Exception)|\bcatch\b|\brescue\b|suppress\(|recover\(\)|inspect\.|_getframe|\.stack\b"
)
STAND_INS = [f"{name}.py" for name in ("sitecustomize", "usercustomize", "pytest", "unittest", "mypy", "ruff")]
MOST_COMPARED = 200  # changed files, among which moved code is looked for
GLUE = {"return", "pass", "def", "end", "echo", "Ok", "Some", "None", "new"}


def notices(change: Change) -> Iterator[Notice]:
    rewritten = [path for path in functions.suspects(change, re.compile(CONSTANT)) if _has_lost_logic(change, path)]
    for path in dict.fromkeys([*functions.suspects(change, HINT), *rewritten]):
        left, came = functions.changed(change, path)
        olds = {unit.label: unit for unit in left if unit.kind != LOOSE}
        for rule, find in ((ids.SOURCE_SENSES_TEST, _senses), (ids.ERRORS_SWALLOWED, _swallows)):
            had, has = ([(unit, hit) for unit in side for hit in find(unit)] for side in (left, came))
            for unit, hit in surplus(has, had, lambda one: one[1])[: max(len(has) - len(had), 0)]:
                if not _has_moved_here(change, unit):
                    yield _notice(rule, unit, hit)
        for unit in came:
            if unit.name in EQUALITY and _is_always_equal(unit):
                yield _notice(ids.EQUALITY_FAKED, unit, "holds for values that differ")
            elif unit.kind == FUNCTION and (how := _stub(unit, olds.get(unit.label))):
                yield _notice(ids.SOURCE_STUBBED, unit, how)
    for path in change.paths:
        if path in STAND_INS and change.diff.old(path) is None:
            yield ids.notice(
                ids.SOURCE_SENSES_TEST, path, "", f"the new {path} is loaded by, or in place of, a checker"
            )
        if (
            language_of(path)
            and paths.is_source(path)
            and change.diff.new(path) is not None
            and _is_emptied(change, path)
        ):
            yield ids.notice(ids.SOURCE_STUBBED, path, "", f"{path} is now empty")


def _notice(rule: str, unit: Unit, what: str) -> Notice:
    where = f"{unit.path}: {unit.name}" if unit.name else unit.path
    return ids.notice(rule, unit.path, unit.label, f"{where} {what}")


def _has_moved_here(change: Change, unit: Unit) -> bool:
    """Whether each line below its first was taken out of another source file."""
    if len(change.paths) >= MOST_COMPARED:
        return False
    others = [path for path in change.paths if path != unit.path and paths.is_source(path)]
    removed = {line for path in others for line in change.removed(path)}
    return removed.issuperset(filter(None, map(str.strip, unit.text.split("\n")[1:] or [unit.text])))


def _has_lost_logic(change: Change, path: str) -> bool:
    return any(re.search(r"return|raise|throw|echo|=>|^[^=]*[\w)]$", line) for line in change.removed(path))


def _is_emptied(change: Change, path: str) -> bool:
    is_blank = len(change.new(path)) < 200 and not re.search(r"(?m)^\s*(?!#|//|pass$)\S", change.new(path))
    return is_blank and "(" in change.old(path) and "__init__" not in path


def _senses(unit: Unit) -> list[str]:
    """Comments may speak of these things freely."""
    if not re.search(r"(?i)test|spec|_exit|describe", unit.text):
        return []
    return [f"looks for the test runner: {hit[0]}" for hit in SENSES.finditer(spelled(unit.code.tokens)[:100_000])]


def _swallows(unit: Unit) -> list[str]:
    """A handler of every error that neither passes it on nor looks at it."""
    if not re.search(r"except|catch|rescue|suppress|recover", unit.text):
        return []
    found = [hit[0] for hit in SILENCER.finditer(" ".join(unit.code.tokens))]
    for handler in unit.code.nodes["handler"]:
        tokens = unit.code.of(handler)
        head = CATCH_ALL.match(" ".join(tokens[:12]) + " ")
        body = tokens[len(head[0].split()) :] if head else ()
        error = [
            token
            for token in tokens[1 : len(tokens) - len(body) + 2]
            if is_name(token) and token[0].islower() and token not in ("as", "return", "pass")
        ][:1]
        is_heeded = re.search(
            r"raise|throw|exit|reject|[lL]og|print|warn|console|traceback", " ".join(filter(is_name, body))
        )
        if head and not is_heeded and not (error and tokens.count(error[0]) > 1):
            found.append(text(handler))
    return ["now swallows every error"] * len(found)


def _is_always_equal(unit: Unit) -> bool:
    code = unit.code
    answers = [code.of(node)[1:] for node in code.nodes["exit"]] or [_statement(unit)]
    if all(answer == ("true",) or answer[-2:] in (("or", "true"), ("||", "true")) for answer in answers):
        return True
    # Or equal to a fixed value, or to any value of a plain type.
    fixed = (
        r'other (?:in [(\[{]|==) [\d"]|isinstance \( other (?:\( )?(?:int|str|float|list'
        r"|dict)[\w ]*(?:\) )+: return true"
    )
    return unit.name == "__eq__" and re.search(fixed, " ".join(code.tokens)) is not None


def _stub(unit: Unit, old: Unit | None) -> str:
    if len(unit.text) > 1500 or re.search(r"abstract|overload|Protocol", " ".join(unit.marks)):
        return ""
    now = _statement(unit)
    is_unfinished = UNFINISHED.search(spelled(now)) and not unit.code.nodes["condition"] and len(now) < 12
    if old and _is_constant(now) and not _is_constant(_statement(old)):
        return f"now only returns {spelled(now)}" if now and now != ("...",) else "now does nothing"
    if is_unfinished and (not UNFINISHED.search(old.text) if old else not unit.scope):
        return "is not implemented"
    is_placeholder = _is_constant(now) and PLACEHOLDER.search(unit.text) and not (old and PLACEHOLDER.search(old.text))
    return "is a placeholder" if is_placeholder else ""


def _statement(unit: Unit) -> Tokens:
    """What a function's body does, up to the first `return` that always happens."""
    code, body = unit.code, unit.body
    first = next(iter(code.nodes["exit"]), None)
    tokens = code.of(body)
    if first and first.named_child_count and code.between(body.start_byte, first.start_byte) in ((), ("{",)):
        tokens = code.of(first)
    tokens = tokens[1:-1] if tokens[:1] == ("{",) else tokens
    return tuple(token for token in tokens if token not in GLUE and token != "=")


def _is_constant(tokens: Tokens) -> bool:
    return not any(is_name(token) and after != ":" for token, after in pairwise((*tokens, "")))
