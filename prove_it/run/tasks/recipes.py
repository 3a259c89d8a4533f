"""The recipes of make and just."""

from __future__ import annotations

import re
from itertools import pairwise, takewhile

from prove_it.run.tasks.words import UNKNOWN, names_other_file, operands, text_of

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


def of_make(words: list[str], folder: str) -> list[str]:
    """Each target's prerequisites, as calls of make, and then its own lines."""
    from glob import glob

    def included(line: re.Match[str]) -> str:
        return "\n".join(text_of(folder, name) for each in line[1].split() for name in glob(each, root_dir=folder))

    given = [word for before, word in pairwise(words) if before == "-f"][:1]
    text = re.sub(r"(?m)^-?include (.*)", included, text_of(folder, *(given or MAKEFILES)))
    values: dict[str, str] = {"MAKE": "make", **dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", text))}
    text = re.sub(r"\$[({](\w+)[)}]", lambda found: values.get(found[1], str(found[1])), text)
    rules = re.findall(r"(?m)^(\w[^:=\n]*)::?(?!=)([^;#\n]*);?(.*)((?:\n(?:\t.*|#.*|))*)", text)
    targets = operands(words) or re.findall(r"(?m)^\.DEFAULT_GOAL *:?= *(\S+)", text) or rules[0][0].split()[:1]
    lines, defined = [], {name for names, *_ in rules for name in names.split()}
    if not defined.issuperset(targets):
        return [UNKNOWN]
    call = " -f ".join(["make", *given])
    for target in targets:
        for names, needed, first_line, recipe in rules:
            if target in names.split():
                lines += [f"{call} {name}" for name in needed.split() if name in defined]
                lines += [line.lstrip("\t @+-") for line in (first_line + recipe).splitlines()]
    return ["\n".join(lines)]


def of_just(words: list[str], folder: str) -> list[str]:
    text = text_of(folder, "justfile", "Justfile", ".justfile")
    values = {name: value for name, _, value in re.findall(r"""(?m)^(?:export )?([\w-]+) *:= *(["'])(.*)\2""", text)}
    text = re.sub(r"\{\{ *([\w-]+) *\}\}", lambda found: values.get(found[1], str(found[1])), text)
    rule = r"""(?m)^@?([\w-]++)((?>(?:[^:"'\n]|"[^"\n]*+"|'[^'\n]*+')*)):(?!=)([^#\n]*).*((?:\n(?:[ \t].*|$))*)"""
    recipes = {name: parts for name, *parts in re.findall(rule, text)}
    default = re.findall(r"(?m)^\[.*\bdefault\b.*\n(?:[\[#].*\n)*@?([\w-]+)", text) or list(recipes)[:1]
    recipes |= {new: ["*", old, ""] for new, old in re.findall(r"(?m)^alias +([\w-]+) *:= *(\S+)", text)}
    if names_other_file(list(takewhile(lambda word: word not in recipes, words))):
        return [UNKNOWN]
    lines, takes_arguments = [], False
    for name in operands(words) or default or [UNKNOWN]:
        if takes_arguments and name not in recipes:
            continue
        parameters, needed, body = recipes[name]
        takes_arguments = bool(parameters.strip())
        if re.match(r"\s*#!(?!.*sh\b)", body):
            return [UNKNOWN]
        before, _, after = re.sub(r"\( *([\w-]+)[^)]*\)", r"\1", needed).partition("&&")
        lines += [f"just {other}" for other in before.split()]
        lines += [line.lstrip("\t @-") for line in body.splitlines()]
        lines += [f"just {other}" for other in after.split()]
    return ["\n".join(lines)]
