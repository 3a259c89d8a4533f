"""Tasks that are written as data: those of Task, taskipy, poe, pdm, hatch and Composer."""

from __future__ import annotations

from prove_it.run.tasks.words import UNKNOWN, data_of, names_other_file, operands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def of_task(words: list[str], folder: str) -> list[str]:
    """Task and taskipy share their program's name."""
    if names_other_file(words):
        return [UNKNOWN]
    files = [f"{name}.{kind}" for name in ("Taskfile", "taskfile", "Taskfile.dist") for kind in ("yml", "yaml")]
    if table := data_of(folder, *files).get("tasks"):
        return ["\n".join(_listed(name, table) for name in operands(words) or ["default"])]
    return [_listed(operands(words)[0], tool_table(folder, "taskipy", "tasks"))]


def of_poe(words: list[str], folder: str) -> list[str]:
    return [_listed(operands(words)[0], tool_table(folder, "poe", "tasks"))]


def of_script(words: list[str], table: dict[str, Any]) -> list[str]:
    """These programs also have commands of their own, and start tools."""
    names = [word for word in operands(words) if word not in ("run", "run-script")]
    return [_listed(name, table) for name in names[:1] if name in table]


def of_hatch(words: list[str], folder: str) -> list[str]:
    """The environment may be named in several ways, so the script of each one counts."""
    words = [word.rpartition(":")[2] for word in words[words.index("run") :]] if "run" in words else []
    environments = tool_table(folder, "hatch", "envs") | data_of(folder, "hatch.toml").get("envs", {})
    return [text for each in environments.values() for text in of_script(words, each.get("scripts", {}))]


def tool_table(folder: str, *keys: str) -> Any:
    table = data_of(folder, "pyproject.toml")
    for key in ("tool", *keys):
        table = table.get(key, {})
    return table


def _listed(name: str, table: dict[str, Any]) -> str:
    """With the tasks that some runners put before and after it."""
    before, after = ([stage + name] * (stage + name in table) for stage in ("pre_", "post_"))
    return "\n".join(_entry(table[each], table, (each,)) for each in [*before, name, *after])


def _entry(entry: Any, table: dict[str, Any], callers: tuple[str, ...] = (), in_list: bool = False) -> str:
    """The commands of a task that is written as data: text, a list of steps, or a table that holds either."""
    if isinstance(entry, list):
        return "\n".join(_entry(step, table, callers, True) for step in entry)
    if isinstance(entry, dict):
        needed = entry.get("deps", [])
        if len(needed) > 1:  # they may run at once, and then none of them is the last
            needed = needed * 2
        named = [*needed, *(entry[key] for key in ("task", "ref") if key in entry)]
        own = [entry[key] for key in ("cmd", "cmds", "shell", "sequence", "composite") if key in entry]
        if "for" in entry or not (named or own):
            return UNKNOWN
        return "\n".join(_entry(part, table, callers) for part in [named, *own])
    name = entry.lstrip("@- ").partition(" ")[0]
    if name in table and name not in callers and (in_list or entry.startswith("@")):
        return _entry(table[name], table, (*callers, name))
    return str(entry).lstrip("@- ")
