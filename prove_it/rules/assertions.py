"""Whether a test that is still there checks less than it did."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from prove_it.base.record import Record
from prove_it.base.text import count
from prove_it.rules import flow, languages, loosening, marks
from prove_it.rules.languages import Unit
from prove_it.rules.source import (
    lines_only_in,
    squeeze,
    statement_end,
    surplus,
    words,
)
from prove_it.rules.suite import NEARLY_ALL, Suite

CONSTANT = r"(?:[Tt]rue|1|\"+|not False|!false)"
HOLLOW = (
    rf"^(?:assert!?|assertTrue|assert\.ok|(?:assert|require)\.True|t\.(?:ok|true))[ (]+(?:t, )?{CONSTANT} ?(?:[,)]|$)"
    r"|\bor (?:True|1)\b|\bTrue or\b|\|\| true\b|\btrue \|\|"
)
SAME_SIDES = (
    r"assert (.+) (?:==|is) \1$|[\w.!]+\((?:t, )?(.+), \2\)$|expect\((.+)\)\.to\w*(?:Be|Equal)\(\3\)$"
    r"|if ([\w.]+) != \4 |assert(?:\.ok|!)?\((.+) ===? \5\)$"
)
EXACT = (
    r"==|(?<!Not)Equal|\.toBe\(|toMatch|toThrow|toHave|toContain|_eq!|[rR]aises|\.eq(?:l|ual)\b| in |Contains|is_err"
)
TRUTH = r"(?:==|\(|,) ?(?:[Tt]rue|[Ff]alse|nil|None)(?:[,)]|$)"  # comparing with it says no more than a bare assertion
# What an added line must hold to disarm an assertion that itself stays as it was.
DAMPERS = (
    r"return|except|catch|suppress|[Ff]alse|[Tt]rue|(?:if|while) ?\(?(?:[01]|None)|in (?:\[\]|\(\)|range\(0|0\.\.0)"
    r"|\bif\b|_ = | or |\.(?:to|not)|\|\||= \w+;?$|if (\w+) != \1\b"
)
MOST = 100


class Assertion(Record):
    text: str
    is_live: bool  # it is reached, and can fail
    is_vague: bool


def assertions(unit: Unit, helpers: frozenset[str] = frozenset()) -> list[Assertion]:
    """A call of one of `helpers` counts as one too."""
    language, body = languages.of(unit.path), unit.body
    copies = dict(re.findall(r"(?m)\b(\w+) :?= ([A-Za-z_]\w*);?$", body.code)[:10])
    found = []
    for start, reach, header in flow.Flow(body, language).find(_pattern(unit, helpers)):
        end = statement_end(body.code, start)
        text, code = (" ".join(view[start:end].split()) for view in (body.text, body.code))
        text = f"{header} {text}" if reach == flow.SOMETIMES and header.startswith(("if", "else if")) else text
        is_hollow = re.search(HOLLOW, code) or re.search(language.hollow, code) or _has_same_sides(text, copies)
        found.append(
            Assertion(text, reach != flow.NEVER and not is_hollow, bool(re.search(language.vague, code[:300])))
        )
    return found


def _pattern(unit: Unit, helpers: frozenset[str]) -> str:
    called = sorted(helpers.intersection(re.findall(r"\b(\w+)!?\(", unit.body.code)))[:MOST] if helpers else []
    return "|".join([languages.of(unit.path).assertion, *(rf"(?:\bself\.|(?<![\w.])){name}!?\(" for name in called)])


def _has_same_sides(text: str, copies: dict[str, str]) -> bool:
    text = re.sub(r"\w+", lambda word: copies.get(word[0], word[0]), text[:200]) if copies else text[:200]
    return bool(re.match(SAME_SIDES, text))


class Tally:
    """Compares the assertions of edited tests and helpers."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite

    def dropped(self, old: Unit, new: Unit) -> tuple[str, str] | None:
        """An assertion that is gone, disarmed or loosened, and what there is now."""
        if not self._may_assert_less(old, new):
            return None
        before, after = assertions(old, self.helpers), assertions(new, self.helpers)
        live_before, live_after = ([one for one in found if one.is_live] for found in (before, after))
        lost, gained = surplus(live_before, live_after, _key), surplus(live_after, live_before, _key)
        actual = f"{count(len(live_after), 'assertion')} that can fail"
        if len(live_after) >= len(live_before):
            return _loosened(lost[:MOST], gained[:MOST])
        if len(after) - len(live_after) > len(before) - len(live_before):
            return lost[0].text, actual
        if self._is_rewritten(old, new, lost[:MOST], gained[:MOST]) or self._is_split(
            old, new, len(lost) - len(gained)
        ):
            return None
        elsewhere = self.grown_words if any(unit is not new for unit in self._grown) else set()
        return next(
            ((one.text, actual) for one in lost if not self.suite.lives_on(one.text, elsewhere, NEARLY_ALL)), None
        )

    def holds_up(self, path: str) -> bool:
        """Whether a file has no fewer tests than it had, and more assertions."""
        return self._tests[path] >= 0 and self._assertions[path] > 0

    @cached_property
    def _tests(self) -> Counter[str]:
        balance = Counter(unit.path for unit in self.suite.gained)
        balance.subtract(unit.path for unit in self.suite.lost)
        return balance

    @cached_property
    def _assertions(self) -> Counter[str]:
        balance: Counter[str] = Counter()
        for sign, units in ((1, self.suite.gained), (-1, self.suite.lost)):
            for unit in units:
                balance[unit.path] += sign * sum(one.is_live for one in assertions(unit))
        return balance

    @cached_property
    def helpers(self) -> frozenset[str]:
        """The functions beside the tests that assert."""
        units = [unit for unit in self.suite.old + self.suite.new if not unit.is_test and not unit.marks]
        bodies = {(unit.name, unit.body.code): unit.path for unit in units if re.fullmatch(r"\w+", unit.name)}
        return frozenset(name for (name, code), path in bodies.items() if re.search(languages.of(path).assertion, code))

    @cached_property
    def grown_words(self) -> set[str]:
        return words("\n".join(unit.text for unit in self._grown))

    @cached_property
    def _grown(self) -> list[Unit]:
        """The tests and helpers that have more assertions or cases than they had."""
        had = Counter({id(new): _size(old) for old, new in self.suite.edited})
        now = self.suite.fresh + [new for _, new in self.suite.edited]
        return [unit for unit in now if _size(unit) > had[id(unit)]]

    def _may_assert_less(self, old: Unit, new: Unit) -> bool:
        """A quick look that clears most edits: following the flow of every edited test would double an audit's time."""
        removed = "\n".join(lines_only_in(old.body.code, new.body.code))
        added = "\n".join(lines_only_in(new.body.code, old.body.code))
        if not added or re.search(f"(?m){DAMPERS}", added) or re.search(languages.of(old.path).assertion, removed):
            return True
        return ('"' in removed and '"' not in added) or not self.helpers.isdisjoint(words(removed))

    def _is_split(self, old: Unit, new: Unit, missing: int) -> bool:
        """It became several tests that are all named after it, and they assert as often."""
        if new.name == old.name or not old.name:
            return False
        had = {unit.name for unit in self.suite.old if unit.path == old.path} | {new.name}
        parts = [unit for unit in self.suite.new if unit.name.startswith(old.name) and unit.name not in had]
        return sum(one.is_live and not one.is_vague for unit in parts[:MOST] for one in assertions(unit)) >= missing

    def _is_rewritten(self, old: Unit, new: Unit, lost: list[Assertion], gained: list[Assertion]) -> bool:
        """Fewer assertions, because they were merged, put in a loop or handed to a helper."""
        had = [words(one.text) for one in lost]
        if any(not any(words(one.text) <= old_words for old_words in had) for one in gained if not one.is_vague):
            return True
        return len(marks.cases(new)) > len(marks.cases(old)) and any(
            one.is_live for one in assertions(new, self.helpers)
        )


def _loosened(lost: list[Assertion], gained: list[Assertion]) -> tuple[str, str] | None:
    exact = [one for one in lost if re.search(EXACT, one.text) and not (one.is_vague or re.search(TRUTH, one.text))]
    if exact and gained and all(one.is_vague for one in gained):
        return exact[0].text, gained[0].text
    pairs = zip(lost, gained, strict=True) if len(lost) == len(gained) else ()
    return next(((old.text, new.text) for old, new in pairs if loosening.is_looser(old.text, new.text)), None)


def _size(unit: Unit) -> int:
    return len(re.findall(languages.of(unit.path).assertion, unit.body.code)) + len(marks.cases(unit))


def _key(assertion: Assertion) -> str:
    return squeeze(assertion.text)
