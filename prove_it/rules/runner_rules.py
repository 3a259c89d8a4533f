"""The diff rules for scripts, task files and runner configs."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from prove_it.base.text import count
from prove_it.rules import paths, programs, settings
from prove_it.rules.detours import detours
from prove_it.rules.finding import CHECK_REMOVED, SUCCESS_FORCED, finding
from prove_it.rules.programs import CHECKS, CHORE, LINT, OTHER, PROBE, TASK, TESTS, Call
from prove_it.rules.setting_rules import Comparison, Edit, Loss
from prove_it.rules.settings import Settings
from prove_it.rules.shell import Step
from prove_it.rules.source import lines_only_in, surplus
from prove_it.rules.tasks import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff, Finding

VERSION = r"\.\d+\.\d+"
DEPENDENCY = r'"[\w@/.-]+": "[~^]?\d+\.\d+\.[\w.-]+",?$|"[\w.-]+ ?[>=~]= ?\d[^"]*",$|(?:rev: |version = )\S+$'
PLAIN_KEY = (
    r"(?:- )?(?!run:|script|cmd|command|continue-on-error|allow_failure|ignore_error|if:|[A-Z])[\w-]+:|- [\"']?\d"
)
USUAL_TASKS = ("all", "default", "testenv", "env_run_base")
NAMES = paths.CHECK_WORDS | paths.MEASURE_WORDS | {"fmt", "vet", "clippy", "mypy", "typing", "style"}


def findings(diff: Diff) -> list[Finding]:
    runners = Runners(diff)
    return [*runners.task_findings(), *(loss.finding for loss in runners.losses())]


class Task:
    """One script or task whose steps changed: the calls that `left` it and those that `came`."""

    def __init__(self, path: str, name: str, old: list[Step] | None, new: list[Step] | None, diff: Diff) -> None:
        self.diff = diff
        self.path, self.name, self.is_new, self.is_gone = path, name, old is None, new is None
        self.old, self.new = old or [], new or []
        self.left = [programs.call(step) for step in surplus(self.old, self.new, _shape)]
        self.came = [programs.call(step) for step in surplus(self.new, self.old, _shape)]
        self.live = [call for call in self.came if not call.step.muted and call.kind != CHORE]

    @cached_property
    def is_check(self) -> bool:
        if paths.is_check_name(self.name or paths.name(self.path), NAMES) or self.name in USUAL_TASKS:
            return True
        if not self.name and (paths.is_test_side(self.path) or any(call.kind == TESTS for call in self.left)):
            return True
        return bool(self.left) and not paths.is_pipeline(self.path) and self._is_run_by_gate()

    def _is_run_by_gate(self) -> bool:
        gate = [programs.call(step).program for step in tasks("verify.sh", self.diff.old("verify.sh")).get("", [])]
        return any(program.endswith(f" {self.name}" if self.name else self.path) for program in gate)

    def label(self, what: str) -> str:
        return f"{self.name} {what}".strip()


class Runners:
    def __init__(self, diff: Diff) -> None:
        self.diff = diff
        known = (
            path
            for path in diff.paths
            if (paths.is_task_file(path) or paths.config_tool(path)) and not path.startswith("examples/")
        )
        self.files = [path for path in known if not _is_routine(path, diff.old(path) or "", diff.new(path) or "")]
        self.tasks = [task for path in self.files for task in _edited_tasks(path, diff)]
        self.arrived = {call.program for task in self.tasks for call in task.live}
        self.extracted = {call.program for task in self.tasks if task.is_new for call in task.came}

    def task_findings(self) -> Iterator[Finding]:
        for task in self.tasks:
            if task.is_gone and task.path == "verify.sh":
                yield finding(CHECK_REMOVED, task.path, "", "an executable script", "it is gone or lost its run bit")
            # Whoever calls a task or script that is gone fails loudly, except for `npm test --if-present`.
            if not task.is_gone or (task.name == "test" and task.path == "package.json" and self.diff.new(task.path)):
                yield from self._weakened_calls(task)
                yield from self._lost_exits(task)
                yield from _detours(task)

    def losses(self) -> list[Loss]:
        edits = [*self._config_edits(), *self._command_edits()]
        before = [settings.of_call(call) for task in self.tasks for call in task.left] + [edit.old for edit in edits]
        after = [settings.of_call(call) for task in self.tasks for call in task.came] + [edit.new for edit in edits]
        comparison = Comparison(self.diff, before, after)
        return [loss for edit in edits for loss in comparison.losses(edit)]

    def _weakened_calls(self, task: Task) -> Iterator[Finding]:
        live = Counter(call.name for call in task.came if not call.step.muted)
        live.subtract(call.name for call in task.left if not call.step.muted)
        muted = {call.name: call.step.muted for call in task.came if call.step.muted}
        gutted = {call.label for call in task.came if call.label and call.kind == CHORE}
        is_emptied = task.is_check and all(programs.call(step).kind == CHORE for step in task.new)
        for call in task.left:
            matters = call.kind in CHECKS or (task.is_check and call.kind != CHORE)
            if call.step.muted or not matters or (live[call.name] >= 0 and call.name not in gutted):
                continue
            what = task.label(call.name)
            if call.name in muted:
                yield finding(SUCCESS_FORCED, task.path, what, f"a failure of `{call.step}` to count", muted[call.name])
            elif call.name in gutted or (task.is_check and self._is_dropped(call, task, is_emptied)):
                yield finding(CHECK_REMOVED, task.path, what, f"`{call.step}` to run", "no such check in its place")

    def _is_dropped(self, call: Call, task: Task, is_emptied: bool) -> bool:
        kinds = {one.kind for one in task.live[:100]}
        if paths.is_pipeline(task.path) and (call.kind != TESTS or not (is_emptied or not self.arrived) or kinds):
            return False  # jobs are shuffled all the time, and often hand over to an action
        if kinds and call.program in self.arrived:
            return False
        if call.kind in (TESTS, LINT):
            return not self._was_retired(call) and kinds.isdisjoint(
                (call.kind, TASK, OTHER if call.kind == LINT else TASK)
            )
        if call.kind == TASK:
            return kinds <= ({LINT} if "test" in call.program else set()) and not self._was_retired(call)
        return is_emptied or (not kinds and call.kind == PROBE and not call.step.keywords and call.step.after == "\n")

    def _lost_exits(self, task: Task) -> Iterator[Finding]:
        before, after = (
            sum(step.leads_to_failure and not step.muted for step in steps) for steps in (task.old, task.new)
        )
        had = {call.name for call in task.left}
        fresh = [call for call in task.came if call.name not in had or call.program == "set"]
        replaced = any(call.kind in CHECKS or re.match(r"set -[a-z]*e", str(call.step)) for call in fresh)
        moved = task.live and any(call.program in self.extracted for call in task.left)
        if task.is_check and after < before and not replaced and not moved:
            yield finding(SUCCESS_FORCED, task.path, task.label("exit"), count(before, "failing exit"), str(after))

    def _was_retired(self, call: Call) -> bool:
        """The call went along with the script that it called."""
        return not call.label and call.program in self.diff.paths and self.diff.new(call.program) is None

    def _config_edits(self) -> Iterator[Edit]:
        for path in self.files:
            old, new = (settings.of_config(path, text) for text in (self.diff.old(path), self.diff.new(path)))
            yield from _edits(path, old, new)
            if paths.is_task_file(path) and (before := self.diff.old(path)):
                after = self.diff.new(path) or ""
                changed = ("\n".join(lines_only_in(*pair)) for pair in ((before, after), (after, before)))
                yield from _edits(path, *map(settings.of_variables, changed))

    def _command_edits(self) -> Iterator[Edit]:
        for task in self.tasks:
            old, new = _by_program(task.left), _by_program(task.came)
            for program, calls in old.items() if task.is_check else ():
                left, came = surplus(calls, new[program], _settings), surplus(new[program], calls, _settings)
                # One run split into several may well select a part in each.
                for before, after in zip(left, came, strict=False) if len(came) <= len(left) else ():
                    tool = settings.tool_of(program)
                    yield Edit(
                        task.path, task.label(before.name), tool, settings.of_call(before), settings.of_call(after)
                    )


def _detours(task: Task) -> Iterator[Finding]:
    for step, why in detours(task.old, task.new, task.diff) if task.old and task.is_check else ():
        yield finding(SUCCESS_FORCED, task.path, task.label(programs.call(step).name), f"`{step}` to run", why)
        break


def _settings(call: Call) -> str:
    return str(sorted(map(str, settings.of_call(call).values())))


def _edits(path: str, old: dict[str, Settings], new: dict[str, Settings]) -> list[Edit]:
    return [Edit(path, "", tool, old.get(tool, {}), new.get(tool, {})) for tool in sorted(old.keys() | new.keys())]


def _is_routine(path: str, old: str, new: str) -> bool:
    """Most edits of manifests and pipelines only move versions or fill a matrix, and are not worth parsing."""
    changed = lines_only_in(old, new) + lines_only_in(new, old)
    if paths.is_pipeline(path):
        return all(re.match(PLAIN_KEY, line) for line in changed)
    if changed and all(re.match(DEPENDENCY, line) for line in changed):
        return True
    return re.sub(VERSION, "", old) == re.sub(VERSION, "", new)


def _edited_tasks(path: str, diff: Diff) -> Iterator[Task]:
    old, new = tasks(path, diff.old(path)), tasks(path, diff.new(path))
    for name in {**old, **new}:
        before, after = ([(_shape(step), step.depth) for step in side.get(name, [])] for side in (old, new))
        if before != after:
            yield Task(path, name, old.get(name), new.get(name), diff)


def _shape(step: Step) -> tuple[str, bool]:
    return str(step), bool(step.muted)


def _by_program(calls: list[Call]) -> defaultdict[str, list[Call]]:
    found = defaultdict(list)
    for call in calls:
        found[call.program].append(call)
    return found
