"""The scripts and task files that verify.sh runs, directly or through others."""

from __future__ import annotations

from prove_it.rules import paths, programs, shell
from prove_it.rules.tasks import tasks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

TASK_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile", "justfile", "Justfile", "Taskfile.yml"),
    "npm": ("package.json",),
    "nox": ("noxfile.py",),
    "tox": ("tox.ini", "tox.toml"),
}
PRODUCT_FOLDERS = {"src", "bin", "lib"}
MOST = 30


def reached(commands: str, diff: Diff) -> set[str]:
    found: set[str] = set()
    tried: set[str] = set()
    waiting = shell.steps(commands)
    while waiting and len(tried) < MOST:
        for path in set(_run_by(programs.call(waiting.pop()), diff)) - tried:
            tried.add(path)
            if text := diff.old(path) or diff.new(path):
                found.add(path)
                waiting += [step for steps in tasks(path, text).values() for step in steps]
    return {path for path in found if not paths.is_named_test(path)}


def _run_by(call: programs.Call, diff: Diff) -> list[str]:
    runner = call.program.partition(" ")[0]
    if usual := TASK_FILES.get(runner):
        included = [path for path in diff.paths if runner == "make" and paths.is_makefile(path)]
        return [usual[0], *included, *(path for path in diff.paths if path.rpartition("/")[2] in usual)]
    tail = "/".join(part for part in call.program.split("/") if part.strip(".") and "$" not in part)
    if not ("/" in call.program or "." in tail or tail in diff.paths) or not _is_check(tail, call):
        return []
    return [path for path in diff.paths if f"/{path}".endswith(f"/{tail}")] or [tail]


def _is_check(path: str, call: programs.Call) -> bool:
    """Not the product, which a check may run to look at its output."""
    if paths.is_check_name(path) or not paths.TOOL_FOLDERS.isdisjoint(paths.folders(path)):
        return True
    return paths.is_shell(path) and call.step.after != "|" and PRODUCT_FOLDERS.isdisjoint(paths.folders(path)[:1])
