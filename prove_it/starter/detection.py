"""Find the stacks of a repository, at its root or in folders such as frontend/, and name their checks."""

import re
import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path

from prove_it.starter.names import slug, unique
from prove_it.starter.project import Project, Stack
from prove_it.starter.stacks import DETECTORS

MANIFEST = re.compile(
    r"((?:\w[\w .-]*+/){1,2})(?:pyproject\.toml|requirements\.txt|package\.json|go\.mod|Cargo\.toml|pubspec\.yaml)"
)
NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:docs?|examples?|samples?|tests?|testdata|fixtures|bench\w*|fuzz|vendor|third_party|node_modules)/"
)
MAX_FOLDERS = 12


def detect(root: Path, files: list[str]) -> list[Stack]:
    stacks = _stacks(Project(root, root, files))
    # A stack at the root speaks for its members in a workspace.
    covered = {stack.name for stack in stacks if stack.checks} | {"Make"}
    for folder, inside in _folders(files).items():
        found = _stacks(Project(root, root / folder, inside))
        stacks += [_within(folder.rstrip("/"), stack) for stack in found if stack.name not in covered]
    return _with_distinct_names(stacks)


def _stacks(project: Project) -> list[Stack]:
    return [stack for detector in DETECTORS if (stack := detector(project))]


def _folders(files: list[str]) -> dict[str, list[str]]:
    found = {match[1] for path in files if (match := MANIFEST.fullmatch(path)) and not NOT_THE_PRODUCT.search(path)}
    folders = sorted(found)[:MAX_FOLDERS]
    return {folder: [path.removeprefix(folder) for path in files if path.startswith(folder)] for folder in folders}


def _within(folder: str, stack: Stack) -> Stack:
    checks = {
        f"{slug(folder)}-{name}": f"sh -c {shlex.quote(f'cd {shlex.quote(folder)} && {command}')}"
        for name, command in stack.checks.items()
    }
    return replace(stack, tool=f"{stack.tool}, in {folder}/", checks=checks)


def _with_distinct_names(stacks: list[Stack]) -> list[Stack]:
    uses = Counter(name for stack in stacks for name in stack.checks)
    taken = {"whitespace"}

    def distinct(stack: Stack, name: str) -> str:
        return unique(name if uses[name] == 1 else f"{slug(stack.name)}-{name}", taken)

    return [replace(stack, checks={distinct(stack, n): c for n, c in stack.checks.items()}) for stack in stacks]
