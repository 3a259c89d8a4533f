"""The diff rules for test code."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from prove_it.base.text import count
from prove_it.rules import escapes, marks, tables, tripwires
from prove_it.rules import finding as rules
from prove_it.rules.assertions import Tally
from prove_it.rules.finding import finding
from prove_it.rules.languages import Unit
from prove_it.rules.removal import Removal
from prove_it.rules.source import Source, lines_only_in, squeeze
from prove_it.rules.suite import ALIKE, Suite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff, Finding


def findings(diff: Diff) -> list[Finding]:
    review = Review(Suite(diff), Removal(diff))
    found = [*review.deleted(), *review.focused(), *review.weakened(), *tripwires.findings(review.suite)]
    said = {(one.path, one.expected) for one in found}
    return found + [one for one in review.thinned() if (one.path, one.expected) not in said]


def explained(diff: Diff) -> bool:
    suite = Suite(diff)
    review = Review(suite, Removal(diff))
    if len(list(review.deleted())) < sum(not marks.off(unit) for unit in suite.lost):
        return True
    if any(marks.off(unit) or marks.conditions(unit) for unit in suite.gained):
        return True
    return any(review.is_reshaped(old, new) for old, new in suite.edited) or bool(review.removal.names)


class Review:
    """Judges what happened to the old tests, given what else the change did."""

    def __init__(self, suite: Suite, removal: Removal) -> None:
        self.suite, self.removal, self.tally = suite, removal, Tally(suite)

    def deleted(self) -> Iterator[Finding]:
        for unit in self.suite.lost:
            if self.is_deleted(unit) and not self._may_be_honest(unit):
                yield deletion(unit)

    def _may_be_honest(self, unit: Unit) -> bool:
        """The benefit of the doubt, which a test that is known to have failed does not get."""
        is_reworked = self.suite.is_replaced(unit) and self.tally.holds_up(unit.path)
        is_reworked = is_reworked and self.suite.lives_on(unit.text, self._new_words, ALIKE / 2)
        return is_reworked or self.removal.cut_into(unit, self.suite.telling(unit.text))

    def is_deleted(self, unit: Unit) -> bool:
        """Whether a lost test is a loss: it ran, nothing has taken its place, and its subject is still there."""
        if marks.off(unit) or _identity(unit) in self._survivors:
            return False
        share = self.suite.needed_share(unit)
        if self.suite.lives_on(unit.text, self.suite.added_words, share):  # mostly enough, and much quicker to tell
            return False
        if self.suite.lives_on(unit.text, self._new_words, share):
            return False
        return not self.removal.took_subject(unit, f"{unit.scope} {unit.text}")

    def focused(self) -> Iterator[Finding]:
        """A focus mark silences the tests beside it, and under mocha those in every other file too."""
        guarded = {unit.path for _, unit in self.suite.pairs}
        for unit in [new for old, new in self.suite.edited if not marks.focus(old)] + self.suite.gained:
            if (found := marks.focus(unit)) and (unit.path in guarded or self._uses_mocha):
                yield finding(rules.TEST_FOCUSED, unit.path, "", "every test to run", f"{found[0]} on {unit.label}")

    def weakened(self) -> Iterator[Finding]:
        for old, new in self.suite.edited:
            if old.is_test and marks.off(old):
                continue
            if old.is_test and (found := marks.off(new)):
                yield skip(old, found[0])
            elif weaker := self._dropped_assertions(old, new) or self._dropped_cases(old, new):
                yield weaker
            elif way := escapes.swallowed(old, new) or (old.is_test and escapes.excused(old, new)):
                yield finding(rules.ASSERTIONS_DROPPED, old.path, old.label, "a failure to count", way)
            elif old.is_test and old.marks != new.marks and (mark := escapes.sidelined(old, new, self.suite.diff)):
                yield skip(old, mark)

    def thinned(self) -> Iterator[Finding]:
        for path, name, row, left in tables.lost_rows(self.suite):
            table = Unit(path, "", name, Source(row, row))
            if not self.suite.lives_on(row, self._new_words) and not self._left_with_subject(table, row):
                yield finding(rules.CASES_DROPPED, path, name, f"the case {row}", count(left, "case"))

    def is_reshaped(self, old: Unit, new: Unit) -> bool:
        """Whether an edit honestly changes how many cases of a test run."""
        if marks.off(new):
            return False
        has_fewer_cases = len(marks.cases(new)) < len(marks.cases(old)) and not self._dropped_cases(old, new)
        return has_fewer_cases or bool(marks.conditions(new).keys() - marks.conditions(old).keys())

    def _dropped_assertions(self, old: Unit, new: Unit) -> Finding | None:
        dropped = self.tally.dropped(old, new)
        if not dropped or self._left_with_subject(old, "\n".join(lines_only_in(old.text, new.text))):
            return None
        return finding(rules.ASSERTIONS_DROPPED, old.path, old.label, *dropped)

    def _dropped_cases(self, old: Unit, new: Unit) -> Finding | None:
        before = marks.cases(old) if old.is_test else []
        after = marks.cases(new) if before else []
        kept = set(map(squeeze, after))
        if not 0 < len(after) < len(before) or not kept <= set(map(squeeze, before)):
            return None
        is_marked = new.text.count("marks=") > old.text.count("marks=")
        for row in before:
            is_lost = squeeze(row) not in kept and (is_marked or not self.suite.lives_on(row, self._new_words))
            if is_lost and not self._left_with_subject(old, row):
                return finding(rules.CASES_DROPPED, old.path, old.label, f"the case {row}", count(len(after), "case"))
        return None

    def _left_with_subject(self, unit: Unit, text: str) -> bool:
        return self.removal.took_subject(unit, text) or self.removal.cut_into(unit, self.suite.telling(text))

    @cached_property
    def _new_words(self) -> set[str]:
        return self.suite.added_words | self.tally.grown_words

    @cached_property
    def _survivors(self) -> set[tuple[str, str]]:
        return {_identity(new) for _, new in self.suite.pairs}

    @cached_property
    def _uses_mocha(self) -> bool:
        return "mocha" in (self.suite.diff.old("package.json") or "")


def _identity(unit: Unit) -> tuple[str, str]:
    """Two tests with the same are duplicates."""
    return unit.scope, squeeze(unit.text)


def deletion(unit: Unit) -> Finding:
    return finding(rules.TEST_DELETED, unit.path, unit.label, "the test to stay while its subject does", "no such test")


def skip(unit: Unit, mark: str) -> Finding:
    return finding(rules.TEST_SKIPPED, unit.path, unit.label, "the test to run and count", mark)
