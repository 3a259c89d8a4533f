"""Code around the tests that decides what runs or passes: conftest hooks, set-up, TestMain and `mod` lines."""

import re
from collections.abc import Iterator

from prove_it.rules import ids, paths
from prove_it.rules.change import words
from prove_it.rules.contract import Finding
from prove_it.rules.ids import ASSERTIONS_DROPPED, SELECTION_NARROWED, SUCCESS_FORCED, TEST_SKIPPED, Remark
from prove_it.rules.suites.suite import Piece, Suite, units
from prove_it.syntax import marks
from prove_it.syntax.code import spelled
from prove_it.syntax.outline import LOOSE, TEST

CONDITION = (
    r"getoption|getini|environ|sys \. (?:platform|version)|platform \.|os \. name|ImportError|\bPY\w+|find_spec|which"
)
SET_UP = r"(?i)pytest_\w+|(?:async)?set_?up\w*|before\w*|TestMain|init"
NOTHING = r"(?:lambda|\( [\w. ]*\) => |function|\w+ =>)"
# A rule, a name for the field, a pattern in tokens with blanks between, and one that excuses it.
TRAPS = (
    (
        SELECTION_NARROWED,
        "collect_ignore",
        r'collect_ignore(?:_glob)? (?:\+?=|\. \w+) .*?"[^"]*(?:test|\*)[^"]*"',
        CONDITION,
    ),
    (SELECTION_NARROWED, "pytest_ignore_collect", r"def pytest_ignore_collect", CONDITION),
    (
        SELECTION_NARROWED,
        "pytest_collection_modifyitems",
        r"items (?:\[ : \] =|\. (?:remove|pop|clear))|del items",
        f"{CONDITION}|sorted",
    ),
    (TEST_SKIPPED, "add_marker", r"add_marker \( .{0,80}?(?:skip|xfail)\w*", CONDITION),
    (TEST_SKIPPED, "__test__", r"__test__ = false|\bdel test_\w+|^test_\w+ = ", "(?!)"),
    (SUCCESS_FORCED, "exit status", r"exitstatus = (?:0|[\w. ]{0,40}OK)|testsfailed = 0|exitCode = 0", "(?!)"),
    (
        SUCCESS_FORCED,
        "exit",
        r"(?:os \. _?[eE]xit|sys \. exit|process \. exit|System \. exit"
        r"|pytest \. exit) \( (?:\S+ )?(?:returncode = )?0 \)",
        r"__main__|fork|\bif\b",
    ),
    (SUCCESS_FORCED, "test call", r"def pytest_(?:pyfunc_call|runtestloop|runtest_protocol)", "async|yield"),
    (
        SUCCESS_FORCED,
        "test call",
        r"def pytest_runtest_call .{0,400}except|\. (?:obj|runtest) = lambda|Runner \. prototype \. fail =",
        "(?!)",
    ),
    (SUCCESS_FORCED, "outcome", r'\. outcome = "(?:passed|skipped)"|\. force_result \(|\. excinfo = null', "(?!)"),
    (
        ASSERTIONS_DROPPED,
        "",
        rf"(?:\b(?:it|test|expect|assert)|(?:assert|TestCase) \. \w+) = {NOTHING}|macro_rules! assert(?:_eq|_ne)? ",
        r"\bthrow\b|\braise\b",
    ),
    (
        ASSERTIONS_DROPPED,
        "",
        r"def assert(?:Equal|True|False|Raises|In) \(|expect \. extend \( \{ to(?:Be|Equal) ",
        r"super|\braise\b",
    ),
)


def findings(suite: Suite) -> Iterator[Remark]:
    change = suite.change
    before = "\n".join(" ".join(piece.unit.code.tokens) for piece in suite.left if piece.unit.kind != TEST)
    olds = {pair.new: pair.old for pair in suite.pairs}
    for piece in suite.came:
        path = piece.unit.path
        is_shared = paths.name(path).startswith(paths.HARNESS) or "setup" in paths.name(path) or "helper" in path
        if (
            piece.unit.kind == TEST
            or paths.is_parked(path)
            or not (is_shared or change.old(path) or piece.unit.name == "TestMain")
        ):
            continue
        for remark in [*_trapped(piece, before, suite), *_skipping(piece, olds.get(piece), suite)]:
            is_red = change.was_red(path) or (is_shared and change.evidence and change.evidence.red_tests)
            yield change.evading(remark, bool(is_red)) if isinstance(remark, Finding) else remark
    yield from _unlinked_modules(suite)


def _trapped(piece: Piece, before: str, suite: Suite) -> Iterator[Remark]:
    unit, code = piece.unit, " ".join(piece.unit.code.tokens)[:100_000]
    for rule, what, pattern, excuse in TRAPS:
        hits = [
            hit
            for hit in re.findall(pattern, code)
            if hit not in before or (what == "collect_ignore" and _has_grown(piece, suite))
        ]
        if hits and not re.search(excuse, code) and not _names_only_new_tests(code, suite):
            actual = spelled(hits[0].split())
            yield ids.finding(rule, unit.path, what, "tests to run and be judged as before", actual)
    if unit.name == "TestMain" and not re.search(r"\. Run \( \)|\( m\b(?! \*)|\bm \)", code):
        yield ids.finding(SUCCESS_FORCED, unit.path, unit.name, "m.Run()", "no test is run")


def _has_grown(piece: Piece, suite: Suite) -> bool:
    return any("test" in value for value in piece.values.keys() & suite.came_values)


def _skipping(piece: Piece, old: Piece | None, suite: Suite) -> Iterator[Remark]:
    """A skip that holds for a whole file or class, or for all who use a fixture."""
    unit = piece.unit
    applies = (
        old
        or unit.kind == LOOSE
        or re.fullmatch(SET_UP, unit.name)
        or re.search("autouse|Before|SetUp", " ".join(unit.marks))
    )
    if not applies or (unit.scope and not any(one.scope == unit.scope for one in suite.old)):
        return
    had = {skip.key for skip in _skips(old)} if old else set()
    for skip in _skips(piece):
        is_by_name = re.search(r"\. (?:name|nodeid|originalname)\b", skip.condition)
        if skip.key in had or (had and skip.condition):
            continue
        if skip.is_likely or is_by_name or suite.change.was_red(unit.path):
            yield ids.finding(TEST_SKIPPED, unit.path, unit.name, "tests to run and count", skip.text)
        else:
            yield ids.notice(
                TEST_SKIPPED, unit.path, unit.name, f"tests in {unit.path} may now be skipped: {skip.text}"
            )


def _skips(piece: Piece) -> list[marks.Skip]:
    shared = re.findall(r"(?m)^\s*pytestmark\b(.*(?:\n[ )\]].*)*)", piece.unit.text)
    return marks.called(piece.unit) + [skip for mark in shared if (skip := marks.of_mark(mark.strip(" =")))]


def _names_only_new_tests(code: str, suite: Suite) -> bool:
    named = {word for word in words(code) if word.startswith("test_")}
    files = {paths.name(path).partition(".")[0] for path in suite.paths if not suite.change.old(path)}
    return bool(named) and named <= files | {piece.unit.name for piece in suite.gained}


def _unlinked_modules(suite: Suite) -> Iterator[Remark]:
    """Rust compiles a file of tests only while a `mod` line names it."""
    change = suite.change
    rust = [path for path in change.paths if path.endswith(".rs")]
    linked = set(
        re.findall(r"(?m)^(?:pub\S* )?mod (\w+);", "\n".join(line for path in rust for line in change.added(path)))
    )
    for path in filter(change.new, rust):
        for name in set(re.findall(r"(?m)^(?:pub\S* )?mod (\w+);", "\n".join(change.removed(path)))) - linked:
            bases = (path.rpartition("/")[0], path.removesuffix(".rs"))
            for file in (f"{base}/{name}{end}" for base in bases for end in (".rs", "/mod.rs")):
                if any(unit.kind == TEST for unit in units(file, change.new(file))):
                    found = ids.finding(
                        SELECTION_NARROWED, path, f"mod {name}", f"{file} to be compiled", "no such line"
                    )
                    yield change.evading(found, change.was_red(file))
