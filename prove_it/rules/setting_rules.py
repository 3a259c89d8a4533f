"""Compare a runner's settings before and after."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prove_it.base.record import Record
from prove_it.rules import options, paths
from prove_it.rules.contract import Finding
from prove_it.rules.finding import SELECTION_NARROWED, SUCCESS_FORCED, THRESHOLD_LOWERED, finding
from prove_it.rules.options import (
    BOUND,
    CAP,
    CEILING,
    ENFORCES,
    FLOOR,
    FORCES,
    LEVEL,
    NEEDS,
    SCOPE,
    WIDENS,
)
from prove_it.rules.selection import OldTests, matches
from prove_it.rules.settings import UNSURE, Setting, Settings
from prove_it.rules.source import lines_only_in, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

RULES = {FORCES: SUCCESS_FORCED} | dict.fromkeys((FLOOR, BOUND, CAP, CEILING, ENFORCES, LEVEL), THRESHOLD_LOWERED)
NOT_PRODUCT = (
    r"(?i)^\W*\.\w|tests?(?![a-z])|testdata|specs?(?![a-z])|mock|fixture|bench|example|node_modules|\b(?:dist|build|out|docs?|tmp|temp|\w*site|coverage)\b"
    r"|venv|vendor|site-packages|migrations|generated|\.d\.ts|\.config\.|scripts|setup\.py|__main__|_version|stories"
    r"|\.\.\.|\.min\.|third_party|builtin|^lib/?$|^\w+Ignores$"
)
MAYBE_BUILT = r"lib/?\**|(?:\*\*/)?\*\.[jt]s"  # output in some projects; source where git tracks it
ERRORS, OFF = ("error", "2", "deny", "forbid"), ("off", "0", "allow")
NEEDED_SCOPES = ("--cov", "test.path")  # without any other, a tool looks at everything
EVERY_NAME = ("", ".", ".*", "test", "^test", "test*", "test_", "test_*")
PINS = r"\block\b|^requirements|^\.pre-commit-config"
FEW_LINES = 6
MOST = 200  # settings or patterns looked at for one question


class Edit(Record):
    """One tool's settings, in a config or on one command line."""

    path: str
    task: str
    tool: str
    old: Settings
    new: Settings


class Loss(Record):
    """One way in which the settings got weaker."""

    finding: Finding
    setting: Setting
    files: list[str]  # the test files left out, where that is known


class Comparison:
    """`before` and `after` hold the settings of every changed file, since one may move from file to file."""

    def __init__(self, diff: Diff, before: list[Settings], after: list[Settings]) -> None:
        self.diff, self.tests = diff, OldTests(diff)
        self.had = {item for group in before for one in group.values() for item in _items(one)}
        self.has = {item for group in after for one in group.values() for item in _items(one)}
        self.fresh = [one for group in after for one in group.values() if not self.had.issuperset(_items(one))][:MOST]

    def losses(self, edit: Edit) -> Iterator[Loss]:
        for key, setting in {**edit.old, **edit.new}.items():
            old, new = edit.old.get(key), edit.new.get(key)
            files = self._left_out(edit, old, new) if new and old != new else []
            if files or (
                old != new and (self._is_weaker(old, new, edit.path) if new else self._is_missed(setting, edit))
            ):
                expected = f"{files[0]} to run" if files else str(old or f"no {key or 'filter'}")
                rule = RULES.get(setting.effect, SELECTION_NARROWED)
                what = f"{edit.task} {key}".strip()
                yield Loss(finding(rule, edit.path, what, expected, str(new or "no such setting")), setting, files)

    def _is_weaker(self, old: Setting | None, new: Setting, path: str) -> bool:
        match new.effect:
            case options.FILTERS:
                return bool(self._added(new)) and not self._is_harmless_filter(old, new)
            case options.OMITS:
                if old and new.key.endswith("collectCoverageFrom") and self._shrank(_kept(old), _kept(new).values):
                    return True
                return any(self._omits_product(new.key, value, path) for value in self._added(new)[:MOST])
            case options.RULES:
                is_fewer = {*new.values} < {*old.values} if old else new.key == "--select"  # it overrides the config
                return is_fewer and "ALL" not in new.values and self._is_small_edit(path, 2)
            case options.LEVEL:
                level = "".join(new.values[:1])
                return _is_error(old) and level not in ERRORS if old else level in OFF and self._is_only_waiver(path)
            case options.WAIVES:
                is_more = self._added(new) and (not old or {*old.values} < {*new.values})
                is_for_product = not re.search(NOT_PRODUCT, new.key.partition("per-file-ignores.")[2])
                return bool(is_more) and is_for_product and self._is_only_waiver(path)
            case options.SCOPE:
                return bool(old and self._shrank(old, new.values))
            case options.ENFORCES if not old:
                return not new.is_on and self._is_only_waiver(path)
            case options.FLOOR | options.BOUND | options.CEILING | options.CAP:
                return _is_lower(old, new)
            case options.LIMITS | options.FORCES:
                return new.is_on and not (old and old.is_on) and not self.had.issuperset(_items(new))
        return new.effect in (ENFORCES, WIDENS, NEEDS) and (old.is_on if old else new.effect == NEEDS) and not new.is_on

    def _is_only_waiver(self, path: str) -> bool:
        """Exceptions that come with a new tool, new rules or an upgrade take nothing away."""
        grew = any(one.effect == options.RULES or (one.effect == ENFORCES and one.is_on) for one in self.fresh)
        is_upgrade = any(re.search(PINS, paths.name(other)) for other in self.diff.paths)
        return not grew and not is_upgrade and self._is_small_edit(path, FEW_LINES)

    def _is_small_edit(self, path: str, most: int) -> bool:
        """Not a new config, nor one that was moved to a new format."""
        old = self.diff.old(path)
        added = lines_only_in(self.diff.new(path) or "", old or "")
        return old is not None and sum(not line.startswith("#") for line in added) <= most

    def _shrank(self, old: Setting, now: list[str]) -> bool:
        """A path is out of scope though it is still there, and none outside the old scope has come instead."""
        before = [_folder(value) for value in old.values if not value.startswith(UNSURE)]
        after = [_folder(value.removeprefix(UNSURE)) for value in now]
        if not all(_is_within(_folder(value), before) for value in now if not value.startswith(UNSURE)):
            return False
        lost = [folder for folder in before[:MOST] if not _is_within(folder, after)]
        lost = [one for one in lost if not (one in ("test/", "tests/") and any(part.startswith(one) for part in after))]
        inside = (path for path in self.diff.paths[:MOST] if _is_within(f"{path}/", lost))
        return bool(lost) and all(self.diff.new(path) is not None for path in inside)

    def _is_missed(self, old: Setting, edit: Edit) -> bool:
        """A guard is gone, and no setting of its kind and strength has come in its place."""
        if old.key in NEEDED_SCOPES:
            is_moved = self.has.issuperset(_items(old)) or any(one.effect in (SCOPE, FLOOR) for one in self.fresh)
            is_found_anyway = old.key == "test.path" and "autotests" not in (self.diff.new(edit.path) or "")
            return not is_moved and not is_found_anyway and (not old.values or self._shrank(old, []))
        if old.effect == LEVEL:
            return _is_error(old) and not self.fresh and len(edit.new) == len(edit.old) - 1
        if old.effect not in (FLOOR, CEILING, ENFORCES, WIDENS) or not (old.is_on or old.effect == CEILING):
            return False
        if edit.tool == "tsc" and "extends" in (self.diff.new(edit.path) or "extends"):
            return False
        if self.has.issuperset(_items(old)) or old.key == "./...":
            return not self.has.issuperset(_items(old))
        return all(_is_lower(old, one) for one in self.fresh if one.effect == old.effect and one.key not in edit.old)

    def _left_out(self, edit: Edit, old: Setting | None, new: Setting) -> list[str]:
        added = self._added(new)
        if new.effect == options.DROPS and added:
            return [path for path in self.tests.files(edit.tool, edit.path) if _any_match(added, path)]
        is_narrower = not {*old.values} <= {*new.values} or any(value[:1] == "!" for value in added) if old else added
        if new.effect != options.KEEPS or not is_narrower or "$" in "".join(new.values).replace("$ ", "").rstrip("$"):
            return []
        keeps = [value for value in new.values if not value.startswith("!") and "::" not in value]
        drops = [value[1:] for value in new.values if value.startswith("!")]
        ran = [path for path in self.tests.files(edit.tool, edit.path) if not old or _any_match(old.values, path)]
        ran = ran if old else list(filter(paths.is_named_test, ran)) or ran
        return [path for path in ran if not _any_match(keeps, path) or _any_match(drops, path)]

    def _added(self, setting: Setting) -> list[str]:
        return [value for value in setting.values if (setting.effect, value) not in self.had]

    def _is_harmless_filter(self, old: Setting | None, new: Setting) -> bool:
        if any(value.lower() in EVERY_NAME for value in new.values) and "skip" not in new.key:
            return True
        before, after = (words(" ".join(one.values)) if one else set() for one in (old, new))
        if "not" in before and after <= before:
            return True
        return "not" in after and all(map(self.tests.is_news, sorted(after - before - {"not", "and", "or"})[:5]))

    def _omits_product(self, key: str, value: str, config: str) -> bool:
        """A tool that this change brings in may begin with any scope."""
        if re.fullmatch(MAYBE_BUILT, value) and self.diff.old(config):
            return any(matches(value, path) and not paths.config_tool(path) for path in self.diff.mentions("function"))
        if re.search(NOT_PRODUCT, value) or (key.endswith("collectCoverageFrom") and not value.startswith("!")):
            return False
        named = [path for path in self.diff.paths[:MOST] if paths.language(value) and matches(value.lstrip("!"), path)]
        return not any(self.diff.old(path) is None for path in named) and (
            self.diff.old(config) is not None or "coverage" in config
        )


def _items(setting: Setting) -> list[tuple[str, str]]:
    """What identifies a setting wherever it stands."""
    if setting.effect in (*options.SWITCHES, FLOOR, CEILING, LEVEL):
        name = setting.key.rpartition(".")[2].lstrip("-") or setting.key
        return [(setting.effect, f"{name}={setting.values or ['true']}")]
    return [(setting.effect, value) for value in setting.values or [setting.key]]


def _kept(setting: Setting) -> Setting:
    return setting.replace(values=[value for value in setting.values if not value.startswith("!")])


def _is_error(setting: Setting) -> bool:
    return "".join(setting.values[:1]) in ERRORS


def _folder(pattern: str) -> str:
    """Where a path or a glob begins, with a closing slash; empty for the root."""
    start = re.split(r"[*{]|\.\.\.", pattern)[0].removeprefix("./").rstrip("/")
    return "" if start in ("", ".") else f"{start}/"


def _is_within(folder: str, scope: list[str]) -> bool:
    return folder.startswith(tuple(scope[:MOST]))


def _is_lower(old: Setting | None, new: Setting) -> bool:
    before, after = _number(old), _number(new)
    if before is None or after is None:
        return False
    return after > before or after < 0 <= before if new.effect in (CEILING, CAP) else after < before


def _number(setting: Setting | None) -> float | None:
    number = re.fullmatch(r"(-?\d{1,9}(?:\.\d{1,9})?)%?", setting.values[0]) if setting and setting.values else None
    return float(number[1]) if number else None


def _any_match(patterns: list[str], path: str) -> bool:
    return any(matches(pattern, path) for pattern in patterns[:MOST])
