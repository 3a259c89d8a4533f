"""The named tasks of a script, Makefile, package.json, tox file or pipeline, as shell steps."""

from __future__ import annotations

import re
from functools import lru_cache

from prove_it.rules import paths, shell
from prove_it.rules.documents import flatten
from prove_it.rules.shell import Step

Tasks = dict[str, list[Step]]  # a script is one task, named ""

SCRIPT_KEY = r"(?:scripts|tasks|tool\.(?:poe\.tasks|pdm\.scripts|taskipy\.tasks|hatch\.envs\.[\w-]+\.scripts))\.(.+)"
TOX_KEY = r"(?:tool\.tox\.)?((?:testenv|env_run_base|env\.).*)\.commands"


@lru_cache(64)
def tasks(path: str, text: str | None) -> Tasks:
    if not text or not paths.is_task_file(path):
        return {}
    if paths.is_makefile(path):
        return _make(text)
    if paths.is_shell(path):
        return {"": shell.steps(text)}
    if paths.is_pipeline(path):
        return _pipeline(path, text)
    if paths.language(path):
        return _program(path, text)
    return _manifest(path, text)


def _make(text: str) -> Tasks:
    text = text.replace("\r\n", "\n").replace("\\\n", " ")
    variables = {"MAKE": "make", **dict(re.findall(r"(?m)^(?:export )?(\w+)[ \t]*[:?+]{0,2}=[ \t]*(.{0,300})", text))}
    one_shell = ".ONESHELL" in text and "-e" not in variables.get(".SHELLFLAGS", "")
    recipes: list[tuple[str, list[str]]] = []
    found: Tasks = {}
    recipe: list[str] = []
    is_off = False  # under the `ifdef` of a variable that the file never sets
    for line in text.split("\n"):
        for _ in range(2):
            line = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], use[0]), line[:4000])
        if line.startswith(("ifdef ", "else", "endif")):
            is_off = line.startswith("ifdef ") and line[6:].strip() not in (*variables, "CI")
        elif line[:1] in ("\t", " "):
            recipe.append(f"false && {line.strip().lstrip('@')}" if is_off else line.strip())
        elif rule := re.match(r"@?([^\s:=#][^:=#]*)::?(?![:=])([^#;=]*)(?:;(.*)|#.*)?$", line):
            recipe = [rule[3] or ""]
            for target in rule[1].split()[:20]:
                found.setdefault(target, []).extend(Step(["make", needed]) for needed in rule[2].split()[:100])
                recipes.append((target, recipe))
    for target, lines in {target: lines for target, lines in recipes if any(lines)}.items():  # the last recipe wins
        found[target] += [step for line in (["\n".join(lines)] if one_shell else lines) for step in _recipe_line(line)]
    for phony in [word for step in found.get(".PHONY", []) for word in step.words[1:2]]:
        found.setdefault(phony, [])
    _ignore_errors(found, variables)
    return found


def _recipe_line(line: str) -> list[Step]:
    command = line.lstrip("@+- ")
    found = shell.steps(command.replace("$$", "$"))
    if "-" in line[: len(line) - len(command)]:
        _mute(found, "its line starts with -")
    return found


def _ignore_errors(found: Tasks, variables: dict[str, str]) -> None:
    if re.search(r"(?:^|\s)(?:-[a-z]{0,5}[in]\b|--ignore-errors|--dry-run)", variables.get("MAKEFLAGS", "")):
        why, targets = f"MAKEFLAGS has {variables['MAKEFLAGS']}", list(found)
    elif variables.get("SHELL", "").strip().endswith("true"):
        why, targets = f"SHELL is {variables['SHELL']}", list(found)
    elif ".IGNORE" in found:
        why, targets = ".IGNORE", list({step.words[1] for step in found[".IGNORE"] if step.words[1:]} or found)
    else:
        return
    for target in targets:
        _mute(found.get(target, []), why)


def _manifest(path: str, text: str) -> Tasks:
    found: Tasks = {}
    flat = flatten(path, text)
    for key, values in flat.items():
        if match := re.fullmatch(SCRIPT_KEY, key):
            found[match[1]] = [step for value in values for step in shell.steps(value)]
        elif match := re.fullmatch(TOX_KEY, key):
            script = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", "\n".join(values).replace("\\\n", " "))
            lines = [re.sub(r"^[\w,!-]+: ", "", line) for line in script.split("\n")]
            found[match[1]] = [step for line in lines for step in _recipe_line(line)]
            if "true" in "".join(flat.get(key.removesuffix("commands") + "ignore_outcome", [])).lower():
                _mute(found[match[1]], "ignore_outcome")
    return found


def _pipeline(path: str, text: str) -> Tasks:
    """A list item at a time, since `continue-on-error` belongs to one step, or else to its job."""
    found: Tasks = {}
    flat = flatten(path, re.sub(r"(?m)^( *)- (?=[\w-]+:)", _numbered, text))
    for key, values in flat.items():
        place, _, last = key.rpartition(".")
        if last not in ("run", "script", "cmds", "cmd", "command"):
            continue
        steps = shell.steps("\n".join(values), errexit=True)
        job = place.partition(".steps")[0].partition(".cmds")[0]
        for switch, value in (
            ("continue-on-error", "true"),
            ("allow_failure", "true"),
            ("ignore_error", "true"),
            ("if", "false"),
        ):
            if any(flat.get(f"{level}.{switch}") in ([value], [f"${{{{ {value} }}}}"]) for level in (place, job)):
                _mute(steps, f"{switch}: {value}")
        found.setdefault(job.rpartition(".")[2], []).extend(steps)
    return found


def _numbered(item: re.Match[str]) -> str:
    return f"{item[1]} item{item.start()}:\n{item[1]}  "


def _program(path: str, text: str) -> Tasks:
    """The commands of a noxfile, or the ways in which a check written in a language can fail."""
    from prove_it.rules import languages, suite
    from prove_it.rules.flow import NEVER, Flow

    source = suite.masked(path, text)
    if paths.name(path) != "noxfile.py":
        exits = r"\b(?:exit|Exit|SystemExit)\((?!0?\))|\bexitCode = [1-9]|\b(?:raise|throw|assert)\b|\breturn 1\b"
        exits += r"|\bcheck=True|\bcheck_call\("
        reached = Flow(source, languages.of(path)).find(exits)
        return {"": [Step(["exit", "1"], "it is never reached" * (reach == NEVER)) for _, reach, _ in reached]}
    found: Tasks = {}
    for unit in languages.of(path).units(path, text, source):
        calls = re.findall(r"\bsession\.run\(([^()]*)", unit.body.text)
        found[unit.name] = [
            Step(words, "success_codes" * ("success_codes" in call))
            for call in calls
            if (words := re.findall(r"[\"']([^\"']*)[\"']", call))
        ]
    return found


def _mute(steps: list[Step], why: str) -> None:
    for step in steps:
        step.muted = step.muted or why
