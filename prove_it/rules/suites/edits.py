"""Two versions of one test or helper, with each changed assertion matched to what became of it."""

from prove_it.rules.change import surplus
from prove_it.rules.source.subject import Subject
from prove_it.rules.suites.suite import Pair, Suite, likeness
from prove_it.syntax.assertions import RAISES, Assertion
from prove_it.syntax.code import Tokens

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

    def is_handed_over(self, assertion: Assertion) -> bool:
        """To a helper that the test now calls, or to a table of cases."""
        is_tabled = len(self.new.rows) > len(self.old.rows) or any(piece.rows for piece in self.suite.gained)
        is_split = any(assertion.names & one.names for piece in self.suite.gained for one in piece.assertions.live)
        has_helper = any(map(self.calls_helper, [*self.added, *(new for _, new in self.rewritten)]))
        values = set(assertion.values)
        if has_helper or is_tabled:
            return values <= self.suite.came_values | self.new.values.keys()
        return is_split and bool(values) and values <= self.suite.came_values

    def calls_helper(self, assertion: Assertion) -> bool:
        head = assertion.written[:3]
        is_new = any(name.startswith(("assert_", "check_")) and name not in self.old.words for name in head[:1])
        return (is_new and self.new.unit.path.endswith(".py")) or not self.suite.helper_names.isdisjoint(head)

    def left_too(self, tokens: Tokens) -> bool:
        return self.subject.lost("", set(tokens))


def _likeness(old: Assertion, new: Assertion) -> float:
    """0 if they are about different things."""
    if old.names & new.names or set(old.values) & set(new.values) or both_expect_errors(old, new):
        return likeness({*old.key}, {*new.key})
    return 0


def both_expect_errors(old: Assertion, new: Assertion) -> bool:
    return bool(RAISES.search(old.wording) and RAISES.search(new.wording))
