"""The shell text behind a task runner's call, such as `make TARGET`, as far as a plain reading shows it."""

from __future__ import annotations

import os
from itertools import pairwise

from prove_it.base.builtin import loads
from prove_it.base.files import read_or_empty
from prove_it.run.tasks import programs, recipes, tables
from prove_it.run.tasks.words import FOLDER_OPTIONS, UNKNOWN, data_of, operands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")


def texts_of(words: list[str], folder: str) -> list[str]:
    """One for each part that runs even if another fails, as tox's environments do. Empty if it is no task."""
    reader = _READERS.get(os.path.basename(words[0]))
    if not reader:
        return []
    try:
        return reader(words, folder)
    except (ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError, ImportError, OSError):
        return [UNKNOWN]  # no such task, a file of an unforeseen shape, or no parser for it


def folder_of(words: list[str], folder: str) -> str:
    given = [word for before, word in pairwise(words) if before in FOLDER_OPTIONS]
    return os.path.join(folder, *given[:1])


def package_scripts(path: str) -> dict[str, str]:
    try:
        scripts = loads(read_or_empty(path).decode("utf-8-sig"))["scripts"]
        return {name: text for name, text in scripts.items() if isinstance(text, str)}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def of_package_script(words: list[str], folder: str) -> list[str]:
    name = next((word for word in operands(words) if word not in ("run", "run-script")), "")
    scripts = package_scripts(f"{folder}/package.json")
    if name not in scripts or words[:2] == ["bun", "test"]:
        return []
    return ["\n".join(scripts.get(stage + name, "") for stage in ("pre", "", "post"))]


def of_run_all(words: list[str], _: str) -> list[str]:
    names = [word for word in words[1:] if not word.startswith("-")]
    if "*" in "".join(names):
        return [UNKNOWN]
    return ["\n".join(f"npm run {name}" for name in names)]


_READERS: dict[str, Callable[[list[str], str], list[str]]] = {
    **dict.fromkeys(PACKAGE_MANAGERS, of_package_script),
    **dict.fromkeys(("run-s", "npm-run-all"), of_run_all),
    **dict.fromkeys(("make", "gmake"), recipes.of_make),
    "just": recipes.of_just,
    "tox": programs.of_tox,
    "nox": programs.of_nox,
    "rake": programs.of_rake,
    "task": tables.of_task,
    "poe": tables.of_poe,
    "hatch": tables.of_hatch,
    "pdm": lambda words, folder: tables.of_script(words, tables.tool_table(folder, "pdm", "scripts")),
    "composer": lambda words, folder: tables.of_script(words, data_of(folder, "composer.json").get("scripts", {})),
    **dict.fromkeys(("invoke", "inv", "doit", "mage"), lambda *_: [UNKNOWN]),  # their tasks are programs
}
