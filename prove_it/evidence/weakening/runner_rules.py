"""The diff rules for scripts, task files and runner configs."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from prove_it.evidence.weakening import paths, programs, settings
from prove_it.evidence.weakening.finding import CHECK_REMOVED, SELECTION_NARROWED, SUCCESS_FORCED, finding
from prove_it.evidence.weakening.programs import CHECKS, CHORE, LINT, PROBE, TASK, TESTS, Call
from prove_it.evidence.weakening.selection import OldTests
from prove_it.evidence.weakening.setting_rules import Comparison, Loss
from prove_it.evidence.weakening.settings import Setting, Settings
from prove_it.evidence.weakening.tasks import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.evidence.contract import Diff, Finding

Calls = dict[tuple[str, str], list[Call]]  # by file and task


def findings(diff: Diff) -> list[Finding]:
    runners = Runners(diff)
    return [*runners.task_findings(), *(found for found, _ in runners.setting_findings())]


class Runners:
    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        self.files = [path for path in diff.paths if paths.is_task_file(path) or paths.config_tool(path)]
        self.old = self._calls({path: diff.old(path) for path in self.files})
        self.new = self._calls({path: diff.new(path) for path in self.files})
        self.edited = [place for place, calls in self.old.items() if _shape(calls) != _shape(self.new.get(place, []))]
        self.fresh = {place: _only_in(calls, self.old.get(place, [])) for place, calls in self.new.items()}
        self.arrived = {call.program for calls in self.fresh.values() for call in calls if not call.step.muted}

    def task_findings(self) -> Iterator[Finding]:
        for place in self.edited:
            # Whoever calls a task or script that is gone fails loudly, except for `npm test --if-present`.
            if place in self.new or (
                place[1] == "test" and paths.name(place[0]) == "package.json" and self.diff.new(place[0])
            ):
                yield from self._weakened(place)

    def setting_findings(self) -> Iterator[tuple[Finding, Loss]]:
        sides = [*self._config_sides(), *self._command_sides()]
        sides = [side for side in sides if side[3] != side[4]]
        before, after = ([one for side in sides for one in side[index].values()] for index in (3, 4))  # type: ignore[attr-defined]
        after += self._settings_of([call for calls in self.fresh.values() for call in calls])
        before += self._settings_of([call for place in self.edited for call in self.old[place]])
        comparison = Comparison(OldTests(self.diff), before, after)
        for path, task, tool, old, new in sides:
            for loss in comparison.losses(tool, old, new):
                what = " ".join(filter(None, (task, loss.setting.key)))
                yield finding(loss.rule, path, what, loss.expected, loss.actual), loss

    def _weakened(self, place: tuple[str, str]) -> Iterator[Finding]:
        path, task = place
        old, new = self.old[place], self.new.get(place, [])
        is_check = _is_check(place)
        live = Counter(call.label or call.program for call in new if not call.step.muted)
        muted = {call.label or call.program: call for call in _only_in(new, old) if call.step.muted}
        live.subtract(call.label or call.program for call in old if not call.step.muted)
        for call in _only_in(old, new):
            name = call.label or call.program
            if call.step.muted or not (call.kind in CHECKS or (is_check and call.kind != CHORE)):
                continue
            what = " ".join(filter(None, (task, name)))
            if live[name] < 0 and name in muted and (call.kind in CHECKS or "set -e" not in muted[name].step.muted):
                yield finding(
                    SUCCESS_FORCED, path, what, f"a failure of `{call.step}` to count", muted[name].step.muted
                )
            elif (live[name] < 0 or call.label) and is_check and self._is_gone(call, place):
                yield finding(
                    CHECK_REMOVED, path, what, f"`{call.step}` to run", "no such command, and none in its place"
                )
        exits = [sum(call.step.fails and not call.step.muted for call in calls) for calls in (old, new)]
        replaced = any(call.kind in CHECKS or call.step.words[0] == "set" for call in self.fresh.get(place, []))
        if is_check and exits[1] < exits[0] and not replaced and not self._moved_out(place):
            yield finding(SUCCESS_FORCED, path, f"{task} exit".strip(), f"{exits[0]} failing exit(s)", str(exits[1]))

    def _is_gone(self, call: Call, place: tuple[str, str]) -> bool:
        fresh = [one for one in self.fresh.get(place, []) if not one.step.muted and one.kind != CHORE]
        if call.program in self.arrived and call.kind in CHECKS and (fresh or self._moved_out(place)):
            return False
        if call.kind in (TESTS, LINT):
            return not any(
                one.kind in (call.kind, TASK) or (one.kind, call.kind) == (programs.OTHER, LINT) for one in fresh
            )
        if call.kind == TASK:
            return not fresh and not self._was_retired(call)
        left = [one for one in self.new.get(place, []) if one.kind != CHORE]
        return not fresh and (not left or (call.kind == PROBE and not call.step.keywords and call.step.after == "\n"))

    def _moved_out(self, place: tuple[str, str]) -> bool:
        """Whether a task or script that this change added holds the commands which left this one."""
        left = {call.program for call in _only_in(self.old[place], self.new.get(place, []))}
        return bool(self.fresh.get(place)) and any(
            call.program in left for other, calls in self.fresh.items() if other not in self.old for call in calls
        )

    def _was_retired(self, call: Call) -> bool:
        """The call went along with the script that it called."""
        return call.program in self.diff.paths and self.diff.new(call.program) is None and not call.label

    def _config_sides(self) -> Iterator[tuple[str, str, str, Settings, Settings]]:
        for path in self.files:
            old, new = (settings.of_config(path, text) for text in (self.diff.old(path), self.diff.new(path)))
            for tool in sorted(old.keys() | new.keys()):
                yield path, "", tool, old.get(tool, {}), new.get(tool, {})

    def _command_sides(self) -> Iterator[tuple[str, str, str, Settings, Settings]]:
        for place in self.edited:
            if not _is_check(place):
                continue
            old, new = _by_name(_only_in(self.old[place], self.new.get(place, []))), _by_name(self.fresh.get(place, []))
            for name, calls in old.items():
                # One run split into several may well select a part in each.
                for before, after in zip(calls, new[name], strict=False) if len(new[name]) <= len(calls) else ():
                    if tool := settings.tool_of(before.program):
                        sides = (settings.of_arguments(tool, call.arguments) for call in (before, after))
                        yield place[0], f"{place[1]} {before.program}".strip(), tool, next(sides), next(sides)

    @staticmethod
    def _settings_of(calls: list[Call]) -> list[Setting]:
        return [
            one
            for call in calls
            for one in settings.of_arguments(settings.tool_of(call.program), call.arguments).values()
        ]

    @staticmethod
    def _calls(texts: dict[str, str | None]) -> Calls:
        return {
            (path, task): [programs.call(step) for step in steps]
            for path, text in texts.items()
            for task, steps in tasks(path, text).items()
        }


def _is_check(place: tuple[str, str]) -> bool:
    path, task = place
    if task:
        return paths.is_check_name(task) or task in ("all", "default", "coverage", "cov", "testenv", "env_run_base")
    return paths.is_check_name(paths.name(path)) or paths.is_test_side(path)


def _shape(calls: list[Call]) -> list[tuple[str, bool]]:
    return [(str(call.step), bool(call.step.muted)) for call in calls]


def _only_in(these: list[Call], those: list[Call]) -> list[Call]:
    spare = Counter(_shape(those))
    found = []
    for call, key in zip(these, _shape(these), strict=True):
        spare[key] -= 1
        if spare[key] < 0:
            found.append(call)
    return found


def _by_name(calls: list[Call]) -> defaultdict[str, list[Call]]:
    found = defaultdict(list)
    for call in calls:
        found[call.program].append(call)
    return found
