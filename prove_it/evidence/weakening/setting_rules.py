"""Compare a runner's settings before and after."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prove_it.base.record import Record
from prove_it.evidence.weakening import paths
from prove_it.evidence.weakening import settings as effects
from prove_it.evidence.weakening.finding import SELECTION_NARROWED, SUCCESS_FORCED, THRESHOLD_LOWERED
from prove_it.evidence.weakening.selection import OldTests, matches
from prove_it.evidence.weakening.settings import Setting, Settings
from prove_it.evidence.weakening.source import words

NOT_PRODUCT = (
    r"(?i)test|spec|mock|fixture|bench|example|node_modules|\bdist\b|\bbuild\b|\bdocs?\b|venv|vendor|site-packages|\.tox"
    r"|migrations|generated|\.d\.ts|config|coverage|scripts|setup\.py|__main__|version|types|stories|\.\.\.|Defaults"
)


class Loss(Record):
    """One way in which the settings got weaker."""

    rule: str
    setting: Setting
    expected: str
    actual: str
    files: list[str] = []  # the test files left out, where that is known


class Comparison:
    """`before` and `after` hold the settings of every changed file, since one may move from file to file."""

    def __init__(self, tests: OldTests, before: list[Setting], after: list[Setting]) -> None:
        self.tests = tests
        self.had = {(one.effect, value) for one in before for value in _signature(one)}
        self.fresh = [one for one in after if any((one.effect, value) not in self.had for value in _signature(one))]
        self.old_keys = {one.key for one in before}

    def losses(self, tool: str, old: Settings, new: Settings) -> Iterator[Loss]:
        for key, setting in new.items():
            if setting != old.get(key) and (loss := self._changed(tool, old.get(key), setting)):
                yield loss
        for key, setting in old.items():
            if key not in new and (loss := self._removed(setting)):
                yield loss

    def _changed(self, tool: str, old: Setting | None, new: Setting) -> Loss | None:
        added = [value for value in new.values if (new.effect, value) not in self.had]
        was = str(old) if old else f"no {new.key or 'list of tests'}"
        match new.effect:
            case effects.DROPS | effects.KEEPS:
                files = self._left_out(tool, old, new, added)
                return Loss(SELECTION_NARROWED, new, f"{files[0]} to run", str(new), files) if files else None
            case effects.FILTERS:
                weaker = added and not self._is_harmless_filter(old, new)
                return Loss(SELECTION_NARROWED, new, was, str(new)) if weaker else None
            case effects.OMITS:
                return self._omitted(new, added)
            case effects.FLOOR | effects.CEILING:
                return self._lowered(old, new)
            case effects.LIMITS | effects.FORCES:
                weaker = (
                    new.is_on and not (old and old.is_on) and any(new is one or new == one for one in self.fresh[:200])
                )
                return Loss(_rule(new), new, was, str(new)) if weaker else None
        on_before = old.is_on if old else new.effect == effects.NEEDS
        return Loss(_rule(new), new, was, str(new)) if on_before and not new.is_on else None

    def _removed(self, old: Setting) -> Loss | None:
        guards = old.effect in (effects.FLOOR, effects.CEILING, effects.ENFORCES, effects.WIDENS)
        if not guards or (old.effect != effects.CEILING and not old.is_on):
            return None
        heirs = [one for one in self.fresh[:200] if one.effect == old.effect and one.key not in self.old_keys]
        heirs += [one for one in self.fresh[:200] if one.effect == old.effect == effects.WIDENS]
        if not heirs:
            return Loss(_rule(old), old, str(old), "no such setting")
        lowered = [self._lowered(old, heir) for heir in heirs]
        return lowered[0] if all(lowered) else None

    def _left_out(self, tool: str, old: Setting | None, new: Setting, added: list[str]) -> list[str]:
        if new.effect == effects.DROPS:
            return [path for path in (self.tests.files(tool) if added else ()) if _any_match(added, path)]
        if not (added or old) or (old and set(old.values) <= set(new.values)) or "$" in "".join(new.values):
            return []
        keeps, drops = (
            [value.lstrip("!") for value in new.values if value.startswith("!") == no] for no in (False, True)
        )
        ran = [path for path in self.tests.files(tool) if not old or _any_match(old.values, path)]
        one_test = [value for value in keeps if "::" in value]
        keeps = [value for value in keeps if value not in one_test]
        return [path for path in ran if not _any_match(keeps, path) or _any_match(drops, path)]

    def _is_harmless_filter(self, old: Setting | None, new: Setting) -> bool:
        if new.values in ([""], ["."], [".*"], ["Test"], ["^Test"]):
            return True
        if new.key.endswith(("python_functions", "python_classes")):
            return any(value.lower() in ("test", "test*", "test_*", "test_") for value in new.values)
        before, after = (" ".join(one.values) if one else "" for one in (old, new))
        if "not" in words(before) and words(after) <= words(before):
            return True
        return self.tests.is_news(" ".join(sorted(words(after) - (words(before) - {"not"}))))

    def _omitted(self, new: Setting, added: list[str]) -> Loss | None:
        if new.key.endswith("collectCoverageFrom"):
            added = [value for value in added if value.startswith("!")]
        diff = self.tests.diff
        for value in added[:50]:
            is_new_file = any(matches(value.lstrip("!"), path) and diff.old(path) is None for path in diff.paths[:200])
            if not re.search(NOT_PRODUCT, value) and not (is_new_file and paths.language(value)):
                return Loss(SELECTION_NARROWED, new, "coverage of the same code as before", f"{new.key} {value}")
        return None

    @staticmethod
    def _lowered(old: Setting | None, new: Setting) -> Loss | None:
        before, after = _number(old), _number(new)
        if before is None or after is None:
            return None
        weaker = after < before if new.effect == effects.FLOOR else after > before or after < 0 <= before
        return Loss(THRESHOLD_LOWERED, new, str(old), str(new)) if weaker else None


def _signature(setting: Setting) -> list[str]:
    if setting.effect in (*effects.SWITCHES, effects.FLOOR, effects.CEILING):
        return [f"{setting.key}={setting.values}"]
    return setting.values


def _rule(setting: Setting) -> str:
    if setting.effect in (effects.LIMITS, effects.WIDENS, effects.NEEDS):
        return SELECTION_NARROWED
    return SUCCESS_FORCED if setting.effect == effects.FORCES else THRESHOLD_LOWERED


def _number(setting: Setting | None) -> float | None:
    number = re.fullmatch(r"(-?\d{1,9}(?:\.\d{1,9})?)%?", setting.values[0]) if setting and setting.values else None
    return float(number[1]) if number else None


def _any_match(patterns: list[str], path: str) -> bool:
    return any(matches(pattern, path) for pattern in patterns[:100])
