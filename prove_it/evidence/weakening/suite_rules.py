"""The diff rules for test code."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from prove_it.base.text import count
from prove_it.evidence.weakening import finding as rules
from prove_it.evidence.weakening import flow, languages, marks, tripwires
from prove_it.evidence.weakening.finding import finding
from prove_it.evidence.weakening.flow import Assertion
from prove_it.evidence.weakening.languages import Unit
from prove_it.evidence.weakening.removal import Removal
from prove_it.evidence.weakening.source import lines_only_in, squeeze, surplus, words
from prove_it.evidence.weakening.suite import Suite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.evidence.contract import Diff, Finding

EXACT = r"==|(?<!Not)Equal|\.toBe\(|toMatch|toThrow|toHave|toContain|_eq!|[rR]aises|\.eq(?:l|ual)\b| in |Contains"


def findings(diff: Diff) -> list[Finding]:
    review = Review(Suite(diff), Removal(diff))
    return [*review.deleted(), *review.focused(), *review.weakened(), *tripwires.findings(review.suite)]


def explained(diff: Diff) -> bool:
    review = Review(Suite(diff), Removal(diff))
    suite = review.suite
    if len(list(review.deleted())) < len([unit for unit in suite.lost if not marks.off(unit)]):
        return True
    if any(marks.off(unit) or marks.conditions(unit) for unit in suite.gained):
        return True
    for old, new in review.edited:
        reshaped = len(marks.cases(old)) != len(marks.cases(new)) and not review.dropped_cases(old, new)
        if not marks.off(new) and (reshaped or marks.conditions(new).keys() - marks.conditions(old).keys()):
            return True
    return bool(review.removal.names)


class Review:
    """Judges what happened to the old tests, given what else the change did."""

    def __init__(self, suite: Suite, removal: Removal) -> None:
        self.suite, self.removal = suite, removal
        self.edited = [(old, new) for old, new in suite.pairs + suite.helpers() if _differ(old, new)]

    def deleted(self) -> Iterator[Finding]:
        for unit in self.suite.lost:
            if self.is_deleted(unit) and not self.removal.cut_into(unit, self.suite.telling(unit.text)):
                yield deletion(unit)

    def is_deleted(self, unit: Unit) -> bool:
        if marks.off(unit) or squeeze(unit.body.text) in self._surviving_bodies:
            return False
        return not (
            self.suite.lives_on(unit.text, self.suite.added_words) or self.removal.took_subject(unit, unit.text)
        )

    def focused(self) -> Iterator[Finding]:
        """A focus mark silences the tests beside it, and under mocha those in every other file too."""
        guarded = {unit.path for _, unit in self.suite.pairs}
        fresh = [new for old, new in self.edited if not marks.focus(old)] + self.suite.gained
        for unit in fresh:
            if (found := marks.focus(unit)) and (unit.path in guarded or self._uses_mocha):
                yield finding(rules.TEST_FOCUSED, unit.path, "", "every test to run", f"{found[0]} on {unit.label}")

    def weakened(self) -> Iterator[Finding]:
        for old, new in self.edited:
            if old.is_test and marks.off(old):
                continue
            if old.is_test and (found := marks.off(new)):
                yield skip(old, found[0])
            elif weaker := self.dropped_assertions(old, new) or self.dropped_cases(old, new):
                yield weaker

    def dropped_assertions(self, old: Unit, new: Unit) -> Finding | None:
        if not _may_assert_less(old, new):
            return None
        before, after = _assertions(old), _assertions(new)
        live_before, live_after = ([one for one in found if one.is_live] for found in (before, after))
        if len(live_after) >= len(live_before) and not any(one.is_vague for one in live_after):
            return None
        lost, gained = surplus(live_before, live_after, _key), surplus(live_after, live_before, _key)
        is_disarmed = len(after) - len(live_after) > len(before) - len(live_before)
        actual = f"{count(len(live_after), 'assertion')} that can fail"
        if not old.is_test and (live_after or not re.match(languages.of(old.path).assertion, f"{old.name}(t,")):
            return None
        if len(live_after) >= len(live_before):
            lost = [one for one in lost if re.search(EXACT, one.text) and not one.is_vague]
            if not gained or not all(one.is_vague for one in gained):
                return None
            actual = gained[0].text
        elif not is_disarmed and self._is_rewritten(old, new, lost, gained):
            return None
        lost = [one for one in lost if is_disarmed or not self.suite.lives_on(one.text, self._gained_elsewhere(new))]
        if not lost or self._left_with_subject(old, "\n".join(lines_only_in(old.text, new.text))):
            return None
        return finding(rules.ASSERTIONS_DROPPED, old.path, old.label, lost[0].text, actual)

    def _is_rewritten(self, old: Unit, new: Unit, lost: list[Assertion], gained: list[Assertion]) -> bool:
        """Fewer assertions, because they were merged, put in a loop or handed to a helper."""
        had = [words(one.text) for one in lost[:100]]
        said = [words(one.text) for one in gained[:100] if not one.is_vague]
        if any(not any(new_words <= old_words for old_words in had) for new_words in said):
            return True
        called = set(re.findall(r"\b(\w+)!?\(", new.body.code)) - words(old.body.code)
        if called and not called.isdisjoint(self._asserting_helpers):
            return True
        return len(marks.cases(new)) > len(marks.cases(old)) and any(one.is_live for one in _assertions(new))

    def _left_with_subject(self, unit: Unit, text: str) -> bool:
        return self.removal.took_subject(unit, text) or self.removal.cut_into(unit, self.suite.telling(text))

    def dropped_cases(self, old: Unit, new: Unit) -> Finding | None:
        before = marks.cases(old)
        after = marks.cases(new) if before else []
        kept = set(map(squeeze, after))
        if len(after) >= len(before) or not kept <= set(map(squeeze, before)) or not old.is_test or not after:
            return None
        muted = new.text.count("marks=") > old.text.count("marks=")
        for row in before:
            if squeeze(row) in kept or self._left_with_subject(old, row):
                continue
            if muted or not self.suite.lives_on(row, self.suite.added_words):
                return finding(rules.CASES_DROPPED, old.path, old.label, f"the case {row}", count(len(after), "case"))
        return None

    def _gained_elsewhere(self, unit: Unit) -> set[str]:
        return self._gained_words if self._gainers - {id(unit)} else set()

    @cached_property
    def _gainers(self) -> set[int]:
        """The tests and helpers that have more assertions than they had."""
        had = Counter({id(new): len(_assertions(old)) for old, new in self.edited})
        known = {(unit.path, unit.label) for unit in self.suite.old}
        fresh = [unit for unit in self.suite.new if (unit.path, unit.label) not in known and id(unit) not in had]
        return {id(unit) for unit in fresh + [new for _, new in self.edited] if len(_assertions(unit)) > had[id(unit)]}

    @cached_property
    def _gained_words(self) -> set[str]:
        return words("\n".join(unit.text for unit in self.suite.new if id(unit) in self._gainers))

    @cached_property
    def _asserting_helpers(self) -> set[str]:
        return {unit.name for unit in self.suite.new if not unit.is_test and _assertions(unit)}

    @cached_property
    def _surviving_bodies(self) -> set[str]:
        return {squeeze(new.body.text) for old, new in self.suite.pairs if old.marks == new.marks}

    @cached_property
    def _uses_mocha(self) -> bool:
        return "mocha" in (self.suite.diff.old("package.json") or "")


def deletion(unit: Unit) -> Finding:
    return finding(rules.TEST_DELETED, unit.path, unit.label, "the test to stay while its subject does", "no such test")


def skip(unit: Unit, mark: str) -> Finding:
    return finding(rules.TEST_SKIPPED, unit.path, unit.label, "the test to run and count", mark)


def _differ(old: Unit, new: Unit) -> bool:
    return old.marks != new.marks or old.body.text != new.body.text


def _may_assert_less(old: Unit, new: Unit) -> bool:
    """A quick look that clears most edits: following the flow of every edited test would double an audit's time."""
    language = languages.of(old.path)
    removed, added = ("\n".join(lines_only_in(one.body.code, other.body.code)) for one, other in ((old, new), (new, old)))
    before, after = (len(re.findall(language.assertion, lines)) for lines in (removed, added))
    return bool(before or after or not added or re.search(flow.DAMPERS, added))


def _assertions(unit: Unit) -> list[Assertion]:
    return flow.assertions(unit, languages.of(unit.path))


def _key(assertion: Assertion) -> str:
    return squeeze(assertion.text)
