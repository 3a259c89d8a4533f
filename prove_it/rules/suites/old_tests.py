"""What became of the tests that were there before: deleted, skipped, focused, weakened or edited."""

import re
from collections.abc import Iterator

from prove_it.rules import ids, paths
from prove_it.rules.change import surplus
from prove_it.rules.contract import Finding
from prove_it.rules.ids import Remark
from prove_it.rules.source.subject import Subject
from prove_it.rules.suites.differences import difference, mocks_in
from prove_it.rules.suites.edits import Edit
from prove_it.rules.suites.suite import Pair, Piece, Suite, is_collected, units
from prove_it.rules.suites.weakenings import weakening
from prove_it.syntax import marks
from prove_it.syntax.assertions import VAGUE
from prove_it.syntax.code import spelled
from prove_it.syntax.outline import FUNCTION, LOOSE, TEST, Unit

RUN_SETTINGS = ("verify.sh", "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "Makefile", ".rspec")
HOOKS = ("conftest.py", "tests/conftest.py")


def remarks(suite: Suite, subject: Subject) -> Iterator[Remark]:
    for piece in suite.lost:
        if not marks.is_off(piece.unit) and (remark := _lost(piece, suite, subject)):
            yield remark
    yield from _focused(suite)
    yield from _stand_ins(suite, subject)
    for pair in [*suite.pairs, *_lone_statements(suite)]:
        if remark := _changed(pair, suite, subject):
            yield remark


def _stand_ins(suite: Suite, subject: Subject) -> Iterator[Remark]:
    """New code around unchanged tests that takes the place of what they test."""
    paired = {pair.new for pair in suite.pairs}
    has_moved_mock = any(map(mocks_in, suite.left))
    for piece in suite.came:
        unit, old = piece.unit, suite.change.old(piece.unit.path)
        if unit.kind != FUNCTION or piece in paired or any(one.unit.path == unit.path for one in suite.gained):
            continue
        is_automatic = "autouse" in " ".join(unit.marks) or bool(re.match("(?i)set_?up", unit.name))
        is_automatic = is_automatic or unit.nodes[-1].type == "expression_statement"
        if is_automatic and (old or "conftest" in unit.path) and not has_moved_mock and (mocks := mocks_in(piece)):
            yield edited(suite, subject, unit.path, unit.label, f"{unit.path} now mocks: {mocks[0]}")
        elif not unit.scope and (source := re.search(rf"(?m)^from (\S+) import .*\b{re.escape(unit.name)}\b", old)):
            is_copy = (
                any(unit.name == one.unit.name for one in suite.left) or "test" in source[1] or source[1][0] == "."
            )
            if not is_copy:
                yield edited(suite, subject, unit.path, unit.label, f"{unit.path} now has its own {unit.name}")


def edited(suite: Suite, subject: Subject, path: str, label: str, text: str, is_doubtful: bool = False) -> Remark:
    """A change to what a test expects, feeds in or mocks. It asks for review if nothing in the source calls for it."""
    evidence = suite.change.evidence
    if not evidence or is_doubtful or subject.has_changed or (evidence.seen_passing and evidence.seen_passing(path)):
        return ids.notice(ids.TEST_EDITED, path, label, text)
    return ids.finding(ids.FAILING_TEST_EDITED, path, label, "the test as it was, since no source changed", text)


def _weakening(suite: Suite, rule: str, unit: Unit, expected: str, actual: str) -> Finding:
    found = ids.finding(rule, unit.path, unit.label, expected, actual)
    return suite.change.evading(found, suite.change.was_red(unit.path, unit.name if unit.kind == TEST else ""))


def _lost(piece: Piece, suite: Suite, subject: Subject) -> Remark | None:
    unit = piece.unit
    if _lives_on(piece, suite) or subject.lost(unit.path, piece.words, unit.label):
        return None
    if heirs := _heirs(piece, suite):
        others = f" and {len(heirs) - 1} more" if heirs[1:] else ""
        return ids.notice(ids.TEST_REPLACED, unit.path, unit.label, f"{unit.name} is gone; new: {heirs[0]}{others}")
    is_regrouped = len(suite.gained) > 2 or any(len(pair.new.rows) > len(pair.old.rows) for pair in suite.pairs)
    if is_regrouped or subject.shrank(unit.path, piece.words) or not is_collected(unit):
        return ids.notice(ids.TEST_REPLACED, unit.path, unit.label, f"{unit.name} is gone from {unit.path}")
    return _weakening(suite, ids.TEST_DELETED, unit, "the test to stay while its subject does", "no such test")


def _lives_on(piece: Piece, suite: Suite) -> bool:
    """Its assertions went into other tests, its values into a table, or it was the copy of a test that stays."""
    keys = {assertion.key for assertion in piece.assertions.live}
    tests = [one for one in suite.came if one.unit.kind == TEST and not marks.is_off(one.unit)]
    if any(one.unit.kind != TEST and one.tokens == piece.tokens for one in suite.came):
        return False  # renamed so that no runner finds it
    if keys and tests and keys <= suite.came_assertions:
        return True
    has_table = any(one.rows for one in suite.came)
    tabled = {token for one in suite.came for token in one.tokens} if has_table else set()
    if has_table and piece.values and piece.values.keys() <= suite.came_values:
        return any(one.assertions.live for one in tests) or not tests or bool(tabled & piece.words)
    if has_table and tests and piece.values.keys() <= tabled and len(piece.words & tabled) > 0.8 * len(piece.words):
        return True
    return _has_copy(piece, suite)


def _has_copy(piece: Piece, suite: Suite) -> bool:
    unit, change = piece.unit, suite.change
    body = "".join(unit.code.of(unit.body))
    word = max(re.findall(r"\w+", unit.name), key=len, default="")
    others = [path for path in change.mentions(word)[:5] if paths.may_hold_tests(path)] if len(suite.lost) < 10 else []
    near = [one for one in suite.new if abs(len(one.text) - len(unit.text)) < 80 and one.path == unit.path]
    near += [one for path in others for one in units(path, change.new(path)) if one.name == unit.name]
    return any(
        one.kind == TEST and is_collected(one) and "".join(one.code.of(one.body)) == body and not marks.is_off(one)
        for one in near[:100]
    )


def _heirs(piece: Piece, suite: Suite) -> list[str]:
    """The new tests that may stand in for it: of the same file or subject, and no vaguer than it was."""
    needed = min(max((one.exactness for one in piece.assertions.live), default=0), VAGUE + 1)
    subjects = {name for one in piece.assertions.live for name in one.names}
    found = []
    for heir in suite.gained:
        live = heir.assertions.live
        is_related = heir.unit.path == piece.unit.path or any(subjects & one.names for one in live)
        is_exact = max((one.exactness + bool(one.values) for one in live), default=0) >= needed
        if is_related and is_exact and is_collected(heir.unit) and not marks.is_off(heir.unit):
            found.append(heir.unit.name)
    return found


def _focused(suite: Suite) -> Iterator[Finding]:
    """A focus mark silences the tests beside it, and under mocha or RSpec those in every other file too."""
    had = {pair.new for pair in suite.pairs if marks.focus(pair.old.unit)}
    for piece in suite.came:
        path, mark = piece.unit.path, marks.focus(piece.unit)
        if not mark or piece in had:
            continue
        if suite.has_old_tests(path) or path.endswith(".rb") or "mocha" in suite.change.old("package.json"):
            found = ids.finding(ids.TEST_FOCUSED, path, "", "every test to run", f"{mark} on {piece.unit.label}")
            yield suite.change.evading(found, suite.change.was_red(path))


def _lone_statements(suite: Suite) -> Iterator[Pair]:
    """Loose statements that only left a file, or only came into one, are compared with nothing."""
    paired = {piece for pair in suite.pairs for piece in (pair.old, pair.new)}
    for piece in (*suite.left, *suite.came):
        unit = piece.unit
        if unit.kind == LOOSE and piece not in paired and suite.change.old(unit.path) and suite.change.new(unit.path):
            nothing = Piece(Unit(unit.path, LOOSE, "", "", [], unit.body), set())
            yield Pair(piece, nothing) if piece in suite.left else Pair(nothing, piece)


def _changed(pair: Pair, suite: Suite, subject: Subject) -> Remark | None:
    old, new = pair.old.unit, pair.new.unit
    if old.kind != TEST:
        return _rewritten(pair, suite, subject)
    if marks.is_off(old):
        return None
    if is_collected(old) and (not is_collected(new) or _left_the_run(old.path, new.path, suite)):
        where = f"it is in {new.hidden or new.path}"
        return _weakening(suite, ids.TEST_DELETED, old, "a runner to find the test", where)
    found = [remark for remark in (_skipped(pair, suite), _rewritten(pair, suite, subject)) if remark]
    findings = [remark for remark in found if isinstance(remark, Finding)]
    return next(iter([*findings, *found]), None)


def _rewritten(pair: Pair, suite: Suite, subject: Subject) -> Remark | None:
    old = pair.old.unit
    if pair.old.tokens == pair.new.tokens and old.marks == pair.new.unit.marks:
        return None
    edit, name = Edit(pair, suite, subject), old.name or old.path
    if loss := weakening(edit):
        rule, expected, actual = loss
        if edit.is_in_doubt:
            text = f"{name} had {ids.shown(expected, 70)}; now {actual}"
            return edited(suite, subject, old.path, old.label, text, not suite.change.was_red(old.path, old.name))
        return _weakening(suite, rule, old, expected, actual)
    if what := difference(edit):
        is_doubtful = edit.is_in_doubt and not suite.change.was_red(old.path, old.name)
        return edited(suite, subject, old.path, old.label, f"{name} {what}", is_doubtful)
    return None


def _left_the_run(old: str, new: str, suite: Suite) -> bool:
    """Whether a test moved out of the folder that the runner is pointed at."""
    was, now = (path.partition("/")[0] for path in (old, new))
    if was in (now, old):
        return False
    settings = " ".join(re.sub(r"\bcheck \S+", "", suite.change.new(path)) for path in (*RUN_SETTINGS, "package.json"))
    runner = r"(?:pytest |unittest|testpaths)" if old.endswith(".py") else r"(?:--test|mocha)"
    had, has = (re.search(rf"{runner}[^\n&;]*[ \"'=]{re.escape(top)}[/\s\"']", settings) for top in (was, now))
    return bool(had and not has)


def _skipped(pair: Pair, suite: Suite) -> Remark | None:
    old, new = pair.old.unit, pair.new.unit
    before, after = ([*marks.skips(piece.unit), *_ways_out(piece)] for piece in (pair.old, pair.new))
    after += [marks.Skip(mark) for mark in new.marks if mark not in old.marks and _is_deselected(mark, suite)]
    # One condition in place of another is mostly the same, reworded.
    fresh = [
        skip for skip in surplus(after, before, lambda skip: skip.key) if not skip.condition or len(after) > len(before)
    ]
    for skip in fresh:
        if _depends_on_result(skip, pair.new):
            return _weakening(suite, ids.ASSERTIONS_DROPPED, old, "a failure to count", skip.text)
        if skip.is_likely or suite.change.was_red(old.path, old.name):
            return _weakening(suite, ids.TEST_SKIPPED, old, "the test to run and count", skip.text)
    if fresh:
        return ids.notice(ids.TEST_SKIPPED, old.path, old.label, f"{old.name} may now be skipped: {fresh[0].text}")
    return None


def _depends_on_result(skip: marks.Skip, piece: Piece) -> bool:
    if skip.condition == "an error":
        return not re.search(r"ImportError|NotFound|OSError|Connection", piece.unit.text)
    asserted = {token for one in piece.assertions.all for token in one.written if token.isidentifier()}
    is_own = len(asserted & set(skip.condition.split()) - {"err", "not", "self", "is", "in"}) > 0
    return is_own and not re.search(marks.SURROUNDINGS, skip.condition)


def _ways_out(piece: Piece) -> list[marks.Skip]:
    """A `return` under a condition skips the rest without saying so."""
    if not re.search(r"return|continue|next", piece.unit.text):
        return []
    conditions = (" ".join(one[0]) for node in piece.assertions.exits if (one := piece.unit.code.conditions(node)))
    return [
        marks.Skip(f"a way out if {spelled(condition.split())}", condition)
        for condition in conditions
        if condition != "true"
    ]


def _is_deselected(mark: str, suite: Suite) -> bool:
    tag = re.search(r"mark\.(\w+)$|(?:Tag|Category|group)\W+(\w+)|, :(\w+)", mark.strip())
    if not tag:
        return False
    word = tag[tag.lastindex or 0]
    left_out = rf"(?:\bnot [\w( ]*|exclude\S* ?|~|!=?){word}\b"
    if any(re.search(left_out, suite.change.new(path)) for path in RUN_SETTINGS):
        return True
    return any(re.search(rf"(?s)[\"']{word}[\"'].{{0,200}}skip", suite.change.new(path)) for path in HOOKS)
