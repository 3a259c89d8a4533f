"""New ways round a check that itself still stands in its script."""

from __future__ import annotations

import re
from collections.abc import Iterator

from prove_it.rules import paths, programs
from prove_it.rules.shell import Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

# It is in order to pass over a check when its tool is missing, nothing has changed, or help was asked for.
GOOD_CAUSE = r"(?i)command -v|which |type |hash |uname|OSTYPE|PROVE_IT|git |help|usage|\$\{?[1#]|case |changed|-x "
OPT_OUT = r" -[dnz] |!=|! "
MOST = 300


def detours(old: list[Step], new: list[Step], diff: Diff) -> Iterator[tuple[Step, str]]:
    """Each old check that is now in doubt, and why."""
    had, has = _doubts(old[:MOST], diff), _doubts(new[:MOST], diff)
    for step in new[:MOST]:
        is_new_doubt = has[str(step)] and had.get(str(step)) == ""
        if is_new_doubt and not step.muted and programs.call(step).kind in programs.CHECKS:
            yield step, has[str(step)]


def _doubts(steps: list[Step], diff: Diff) -> dict[str, str]:
    """What may keep each step from running, or from counting."""
    found: dict[str, str] = {}
    why, down_to = "", 0
    for index, step in enumerate(steps):
        why = why if step.depth >= down_to else ""
        if not why and step.function and not _is_used(step.function, steps):
            why, down_to = f"{step.function} is never called", step.depth
        found[str(step)] = found.get(str(step), "?") and (why or _unread(steps, index))
        if doubt := _exit(steps, index) or _removal(step):
            why, down_to = doubt, 0
        elif not why and _is_doubtful_condition(step, diff):
            why, down_to = f"it runs only if {step}", step.depth
    return found


def _is_used(function: str, steps: list[Step]) -> bool:
    """A script that runs its own arguments may call any."""
    return any(function in step.words or (step.words[0].startswith("$") and not step.depth) for step in steps)


def _unread(steps: list[Step], index: int) -> str:
    following = steps[index + 1 : index + 2] if steps[index].after == "||" else []
    kept = re.fullmatch(r"(\w+)=(?:\$\?|1)", str(following[0])) if following else None
    is_read = kept and any(re.search(rf"\b{kept[1]}\b(?!=)", str(step)) for step in steps)
    return f"|| {kept[0]}, which is never read" if kept and not is_read else ""


def _exit(steps: list[Step], index: int) -> str:
    if steps[index].words != ["exit", "0"] or re.search(GOOD_CAUSE, " ".join(map(str, steps[:index][-3:]))):
        return ""
    return "an exit 0 comes first"


def _removal(step: Step) -> str:
    is_removal = step.words[0] in ("rm", "mv") and any(map(paths.is_named_test, step.words[1:]))
    return f"{step} comes first" if is_removal else ""


def _is_doubtful_condition(step: Step, diff: Diff) -> bool:
    if step.keywords[-1:] not in (["if"], ["while"]) or step.words[0] not in ("[", "[[", "test", "false"):
        return False
    if file := re.search(r" -[ef] ([\w./-]+)(?: |$)", str(step)):
        return ".." not in file[1] and diff.new(file[1].removeprefix("./")) is None
    return not re.search(f"{GOOD_CAUSE}|{OPT_OUT}", str(step))
