"""The shell text behind `make TARGET` and `npm run SCRIPT`, as far as a plain reading shows it."""

from __future__ import annotations

import os
import re
from itertools import pairwise

from prove_it.base.builtin import loads
from prove_it.base.files import read_or_empty

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd")


def text_of(words: list[str], folder: str) -> str | None:
    """None if the command is no such task, or if its text cannot be found."""
    program, folder = os.path.basename(words[0]), folder_of(words, folder)
    operands = [
        word
        for before, word in pairwise(words)
        if re.fullmatch(r"\w[\w:./-]*", word) and before not in _FOLDER_OPTIONS and not word.isdigit()
    ]
    if program == "make":
        return _recipes(operands, folder)
    if program in ("run-s", "npm-run-all"):
        return "\n".join(f"npm run {word}" for word in words[1:] * (1 + ("*" in "".join(words))) if word[:1] != "-")
    if program not in PACKAGE_MANAGERS or words[:2] == ["bun", "test"]:
        return None
    name = next((word for word in operands if word not in ("run", "run-script")), "")
    scripts = package_scripts(f"{folder}/package.json")
    if name not in scripts:
        return None
    return "\n".join(scripts.get(stage + name, "") for stage in ("pre", "", "post"))


def folder_of(words: list[str], folder: str) -> str:
    given = [word for before, word in pairwise(words) if before in _FOLDER_OPTIONS]
    return os.path.join(folder, *given[:1])


def package_scripts(path: str) -> dict[str, str]:
    try:
        scripts = loads(read_or_empty(path).decode("utf-8-sig"))["scripts"]
        return {name: text for name, text in scripts.items() if isinstance(text, str)}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def _recipes(targets: list[str], folder: str) -> str | None:
    """Each target's prerequisites, as calls of make, and then its own lines."""
    text = os.fsdecode(next(filter(None, (read_or_empty(f"{folder}/{name}") for name in MAKEFILES)), b""))
    text = text.replace("\\\n", " ")
    values: dict[str, str] = {"MAKE": "make", **dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", text))}
    text = re.sub(r"\$[({](\w+)[)}]", lambda found: values.get(found[1], str(found[1])), text)
    rules = re.findall(r"(?m)^(\w[^:=\n]*)::?(?!=)([^;#\n]*);?(.*)((?:\n(?:\t.*|#.*|))*)", text)
    targets = targets or [names.split()[0] for names, *_ in rules[:1]]
    lines, defined = [], {name for names, *_ in rules for name in names.split()}
    for target in targets:
        for names, needed, first_line, recipe in rules:
            if target in names.split():
                lines += [f"make {name}" for name in needed.split() if name in defined]
                lines += [line.lstrip("\t @+-") for line in (first_line + recipe).splitlines()]
    return "\n".join(lines) if defined.issuperset(targets) and targets else None
