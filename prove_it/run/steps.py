"""Whether a red command stopped before its later steps, which known failures would then keep from ever running."""

from __future__ import annotations

import os
import re
import shlex
from itertools import pairwise

from prove_it import output
from prove_it.base.files import read_or_empty
from prove_it.output import go
from prove_it.output.contract import Reading
from prove_it.run import shell, tasks
from prove_it.run.tasks.words import UNKNOWN

LATER_STEPS = "it stops at this failure, so its later commands do not run; give each a `check` of its own"
FIRST_FAILURE = "it is told to stop at its first failure; take that option off"
NOT_FOLLOWED = "what it runs cannot be told, so later commands may not have run; give each tool a `check` of its own"
DEEPEST = 8
_KEYWORDS = {"if", "then", "elif", "else", "fi", "do", "while", "until", "!", "{", "}", "time", "exec", "env", "esac"}
# These check nothing, so it is no loss if they do not run.
_CHORES = {"echo", "printf", "cd", "pushd", "popd", "set", "export", "unset", "local", "readonly", "shift", "trap"}
_CHORES |= {"rm", "mkdir", "touch", "mv", "cp", "kill", "wait", "sleep", "exit", "return", "true", ":", "date"}
_CHORES |= {"case", "deactivate", "dirname", "pwd", "mktemp", "declare", "shopt"}
_QUIET = {"[", "[[", "test", "command", "type", "which", ".", "source"}  # they may fail, but name no failure
_SHELLS = {"sh", "bash", "dash", "zsh"}
_LAUNCHER = r"(?:^|/)(?:gradlew|mvnw|node_modules/.*|vendor/.*|\.?venv/.*)$"  # a tool's own shell script
# What stands before a program's name, as in `uv run --with tox-uv tox`.
_WRAPPER = r"uvx?|poetry|pdm|hatch|pipenv|pipx|bundle|npx|python[\d.]*|run|exec|env|timeout|nice|xvfb-run|\d+[smh]?"
_VALUED = r"--(?:with|from|(?:only-)?group|extra|python|project|directory|package)|-[puWX]"


def with_doubt(reading: Reading, text: str, folder: str, functions: dict[str, str]) -> Reading:
    """`text` is the shell text that failed. Its failures account for it only if they came from its last step."""
    tools = {failure.tool for failure in reading.failures}
    steps = Steps(functions, tools).of_text(text, folder, 0)
    if any(output.stops_early(" ".join(step)) for step in steps):
        return reading.replace(accounted=False, doubt=FIRST_FAILURE)
    if any(step[0] == UNKNOWN for step in steps):
        return reading.replace(accounted=False, doubt=NOT_FOLLOWED)
    linter_files = [_read(f"{folder}/.golangci.{kind}") for kind in ("yml", "yaml", "toml", "json")]
    if doubt := go.lint_doubt(reading.failures, "\n".join([*map(" ".join, steps), *linter_files])):
        return reading.replace(accounted=False, doubt=doubt)
    if len(steps) < 2:
        return reading
    *earlier, last = steps
    earlier = [step for step in earlier if step[0] not in _QUIET]
    if not earlier or (_names(last, tools) and not any(_names(step, tools) for step in earlier)):
        return reading
    return reading.replace(accounted=False, doubt=LATER_STEPS)


class Steps:
    """The commands that shell text comes down to, in order, through functions, scripts and task runners."""

    def __init__(self, functions: dict[str, str], tools: set[str]) -> None:
        self.functions = dict(functions)
        self.tools = tools  # those that named a failure

    def of_text(self, text: str, folder: str, depth: int) -> list[list[str]]:
        text, defined = shell.split_functions(shell.without_comments(text))
        self.functions |= defined
        steps: list[list[str]] = []
        loops: list[int] = []
        for words in _commands(text):
            if "do" in words[:1]:
                loops.append(len(steps))
            while words and (words[0] in _KEYWORDS or re.match(r"\w+=", words[0])):
                words = words[1:]
            if words[:1] == ["done"] and loops:
                steps += steps[loops.pop() :]  # its next round is a later step
            elif words[:1] == ["cd"] and os.path.isdir(os.path.join(folder, words[-1])):
                folder = os.path.join(folder, words[-1])
            elif words and words[0] not in (*_CHORES, "for"):
                steps += self._of_command(words, folder, depth + 1)
        return steps

    def _of_command(self, words: list[str], folder: str, depth: int) -> list[list[str]]:
        if depth > DEEPEST:
            return [[UNKNOWN]]
        inner_folder = tasks.folder_of(words, folder)
        texts = self._texts_behind(words, folder, inner_folder)
        unwrapped = _unwrapped(words)
        if not texts and unwrapped != words and unwrapped[0] not in self.functions:  # a program cannot call a function
            texts = self._texts_behind(unwrapped, folder, inner_folder)
        if not texts:
            return [words]
        if words[0] in (".", "source"):
            return self.of_text(texts[0], folder, depth)
        # Its arguments go to one of its steps, as in `npm test -- --bail`, or through "$@".
        passed_on = [word for word in words[1:] if word.startswith("--") and word != "--"]
        parts = [self.of_text(text.replace('"$@"', shlex.join(words[1:])), inner_folder, depth) for text in texts]
        return [[*step, *passed_on] for step in self._side_by_side([part for part in parts if part])]

    def _side_by_side(self, parts: list[list[list[str]]]) -> list[list[str]]:
        """Parts that do not stop each other share one last step, which names a tool only if it names them all."""
        steps = [step for part in parts for step in part]
        if len(parts) < 2 or any(step[0] == UNKNOWN for step in steps):
            return steps
        last = [word for part in parts for word in part[-1]]
        if not all(_names(last, {tool}) for tool in self.tools):
            last = ["-", *(word for word in last if word.startswith("-"))]
        return [*(step for part in parts for step in part[:-1]), last]

    def _texts_behind(self, words: list[str], folder: str, inner_folder: str) -> list[str]:
        text = self._script_behind(words, folder)
        if text is None:
            return tasks.texts_of(words, inner_folder)
        return [text]

    def _script_behind(self, words: list[str], folder: str) -> str | None:
        program = os.path.basename(words[0])
        operands = [word for word in words[1:] if not word.startswith("-") and word != "pipefail"]
        if words[0] in self.functions:
            return re.sub(r"(?s)^.*?(?:\(\)\s*[{(]|\{)", "(", self.functions[words[0]], count=1)
        if program in _SHELLS and operands and any(re.fullmatch(r"-[a-z]*c", word) for word in words):
            return operands[0]
        if any(re.search(_LAUNCHER, word) for word in words[:2]):
            return None
        if program in _SHELLS and operands:
            return _read(os.path.join(folder, operands[0])) or UNKNOWN
        if program in (".", "source") and operands:
            return _read(os.path.join(folder, operands[0])) or None
        if "/" in words[0] and re.match(r"#!.*\b(?:ba|da|z)?sh\b", text := _read(os.path.join(folder, words[0]))):
            return text
        return None


def _unwrapped(words: list[str]) -> list[str]:
    for at, (before, word) in enumerate(pairwise(["", *words])):
        is_wrapper = re.match(r"-|\w+=", word) or re.fullmatch(_WRAPPER, os.path.basename(word))
        if not is_wrapper and not re.fullmatch(_VALUED, before):
            return words[at:]
    return words


def _commands(text: str) -> list[list[str]]:
    """A pipeline is one command."""
    lexer = shlex.shlex(re.sub(r"\d?>&\d|&>|\|&", " ", text), posix=True, punctuation_chars="();&|\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("();&|\n") and word.strip() != "|":
                commands.append([])
            else:
                commands[-1].append(word)
    except ValueError:  # a quote is not closed, as in a here-document
        return [[UNKNOWN]]
    return commands


def _names(step: list[str], tools: set[str]) -> bool:
    """A tool's name may have several words, as `go test` has."""
    words = set(re.findall(r"[a-z]+", " ".join(map(os.path.basename, step)).lower()))
    return any(tool and words.issuperset(re.findall(r"[a-z]+", tool.lower())) for tool in tools)


def _read(path: str) -> str:
    readable = os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path) < 100_000
    return os.fsdecode(read_or_empty(path)) if readable else ""
