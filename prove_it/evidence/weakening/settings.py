"""Read the options that matter from a command line, a config file or a script's variables."""

from __future__ import annotations

import re

from prove_it.base.record import Record
from prove_it.evidence.weakening import paths, shell
from prove_it.evidence.weakening.documents import flatten
from prove_it.evidence.weakening.options import (
    BOUND,
    EFFECTS,
    FLOOR,
    FORCES,
    LEVEL,
    SWITCHES,
    TOOLS,
    WIDENS,
    ZERO_IS_ON,
)
from prove_it.evidence.weakening.programs import Call

# Options that are known to take no value, so that the next word is an operand.
BARE = r"-[qvxs]+|-r[aAfEs]|--(?:|verbose|quiet|silent|ci|coverage|runInBand|run|bail|exit|check-leaks|release|locked)"
SUBCOMMANDS = ("run", "watch", "discover")
NO_OP = ("true", "/bin/true", "/usr/bin/true", "echo", ":")
INHERITED_OPTIONS = {"PYTEST_ADDOPTS": "pytest", "GOFLAGS": "go test"}
MINIMUM = (
    r"(?im)\b((?:min|[a-z_]{0,20}(?:threshold|fail_under|cov))[a-z_]{0,30}) ?[:?]?= ?[\"']?(?:\$\{\w+:-)?([\d.]+)\b"
)
COMPARED = r"(?i)(cov|total|pct|percent)[^\n<>]{0,40}? (-lt|-ge|<|>=) ?[\"']?([\d.]+)\b"
SECTION = r"(?:tool[.:])?(pytest|coverage|jest|mocha|nyc|c8|mypy|ruff)[.:](?!overrides)"


class Setting(Record):
    key: str
    effect: str
    values: list[str]

    @property
    def is_on(self) -> bool:
        value = self.values[0].lower() if self.values else "true"
        return value == "0" if self.key.endswith(ZERO_IS_ON) else value not in ("false", "0", "no", "off")

    def __str__(self) -> str:
        return f"{self.key} {' '.join(self.values)}".strip()


Settings = dict[str, Setting]


def tool_of(program: str) -> str:
    tools = [TOOLS.get(name, name) for name in (program, program.partition(" ")[0])]
    return next((tool for tool in tools if tool in EFFECTS and tool != "cargo"), "")


def of_call(call: Call) -> Settings:
    return of_arguments("nyc", call.measuring) | of_arguments(tool_of(call.program), call.arguments)


def of_variables(text: str | None) -> dict[str, Settings]:
    """By tool: options that a script passes through the environment, and minimums that it checks by itself."""
    text = text or ""
    numbers = re.findall(MINIMUM, text) + [(f"{name} {sign}", at) for name, sign, at in re.findall(COMPARED, text)]
    found = {"": {key: Setting(key, BOUND, [number]) for key, number in numbers if "version" not in key.lower()}}
    for variable, tool in INHERITED_OPTIONS.items():
        for value in re.findall(rf"{variable} ?[:+?]?[=:] ?(\"[^\"\n]*|'[^'\n]*|[^\n]*)", text.replace('\\"', "'")):
            found.setdefault(tool, {}).update(of_arguments(tool, _split_options([value.lstrip("\"'")])))
    return found


def of_arguments(tool: str, arguments: list[str]) -> Settings:
    effects = EFFECTS.get(tool, {})
    found: Settings = {}
    waiting = ""  # the option that the next word belongs to
    for word in arguments:
        if tool == "go test" and word.startswith(".") and waiting not in found:
            found[word] = Setting(word, WIDENS, [])
        elif word.startswith("-"):
            key, equals, value = word.partition("=")
            effect = effects.get(key.lstrip("-").rpartition("thresholds.")[2]) if key != "--" else None
            if effect:
                found.setdefault(key, Setting(key, effect, [])).values += [value] if equals else []
            waiting = "" if equals or effect in SWITCHES or re.fullmatch(BARE, word) else key
        elif waiting:
            if waiting in found:
                found[waiting].values.append(word)
            waiting = ""
        elif "" in effects and word not in SUBCOMMANDS and not word.startswith(("$", "{")):
            operand = word.replace(".", "/") if tool == "unittest" and not word.endswith(".py") else word
            is_one_folder = tool == "mocha" and "--recursive" not in arguments and not re.search(r"[*.]", word[2:])
            operand = f"{operand.rstrip('/')}/*" if is_one_folder else operand
            found.setdefault("", Setting("", effects[""], [])).values.append(operand)
    return found


def of_config(path: str, text: str | None) -> dict[str, Settings]:
    """By tool."""
    own_tool = paths.config_tool(path)
    if not text or not own_tool or "fuzz" in paths.folders(path):
        return {}
    if paths.name(path) == "mocha.opts":
        return {own_tool: of_arguments(own_tool, text.split())}
    found: dict[str, Settings] = {}
    for key, values in flatten(path, text).items():
        section = re.match(SECTION, key) if own_tool == "shared" else None
        tool = TOOLS.get(section[1], section[1]) if section else own_tool
        last = key.rpartition(".")[2]
        if tool == "pytest" and last == "addopts":
            found.setdefault(tool, {}).update(of_arguments(tool, _split_options(values)))
        elif last and (effect := _effect(tool, key, last, values)):
            listed = " ".join(values).replace(",", " ").split() if tool in ("pytest", "coverage") else values
            found.setdefault(tool, {})[key] = Setting(key, effect, listed)
    return found


def _split_options(values: list[str]) -> list[str]:
    """Lines of options, or a list of single words such as ["-m", "not slow"]."""
    found: list[str] = []
    for value in values:
        is_one_word = found[-1:] in (["-k"], ["-m"]) and not value.startswith(("'", '"'))
        found += [value] if is_one_word else [word for step in shell.steps(value) for word in step.words]
    return found


def _effect(tool: str, key: str, last: str, values: list[str]) -> str | None:
    effects = EFFECTS.get(tool, {})
    if tool == "cargo" and last == "runner":
        return FORCES if values[:1] and values[0] in NO_OP else None
    if tool == "eslint" and key.startswith("rules."):
        return LEVEL
    if tool == "vitest" and ".coverage." in f".{key}":
        return effects.get(f"coverage.{last}") or (FLOOR if effects.get(last) == FLOOR else None)
    if tool == "vitest" and not f".{key}".endswith(f".test.{last}"):
        return None
    if (tool == "mypy" and "mypy-" in key) or (
        tool == "cargo" and key.startswith(("bench.", "example.", "features.", "profile.test"))
    ):
        return None
    return effects.get(last)
