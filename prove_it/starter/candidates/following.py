"""Follow a command through task runners and scripts, down to the programs that it would start. Nothing is run."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from prove_it.base.text import one_line
from prove_it.starter.candidates import launchers, tasks
from prove_it.starter.candidates.recipes import Script, Unclear
from prove_it.starter.candidates.tools import (
    COMPILER,
    FIXING_SETTINGS,
    HELPER,
    LINT,
    RAKE_TESTS,
    REWRITING_VARIABLE,
    Tool,
    tool_of,
)
from prove_it.starter.conversion import is_misread
from prove_it.starter.project import Project
from prove_it.syntax import shell
from prove_it.syntax.trees import parts, text, walk

MOST_SCRIPTS = 200  # under one command; tasks may call each other in a circle
DEEPEST = 12
WRITES_NOTHING = re.compile(r"<[^>]*|\d?>&[\d-]|(?:\d|&)?>>? ?/dev/(?:null|stderr|stdout)")


@dataclass(frozen=True)
class Step:
    """One statement of shell. It calls a tool, or consists of parts, or only helps."""

    project: Project
    text: str
    tool: Tool | None = None
    parts: tuple["Step", ...] = ()
    obstacle: str = ""  # why it must not be run, worded to follow "because"
    stands_alone: bool = True  # it means the same outside the script that holds it

    def everything(self) -> Iterator["Step"]:
        yield self
        for part in self.parts:
            yield from part.everything()

    def tools(self) -> list[Tool]:
        return [step.tool for step in self.everything() if step.tool]

    def first_obstacle(self) -> str:
        return next((step.obstacle for step in self.everything() if step.obstacle), "")


def follow(project: Project, script: str) -> list[Step]:
    return _Follower().script(project, script, 0)


def words_of(command: Node) -> list[str]:
    """As written, with leading assignments and without redirections."""
    return [text(child) for child in command.children if not child.type.endswith("redirect")]


class _Follower:
    def __init__(self) -> None:
        self.scripts = 0

    def script(self, project: Project, script: str, depth: int) -> list[Step]:
        self.scripts += 1
        if depth > DEEPEST or self.scripts > MOST_SCRIPTS:
            return [Step(project, script, obstacle="its tasks call each other without end")]
        if is_misread(script):
            return [Step(project, script, obstacle=f"`{one_line(script, 60)}` is not plain shell")]
        steps = []
        for node in _statements(shell.parse(script)):
            words = [launchers.unquoted(word) for word in words_of(node)] if node.type == "command" else []
            if words[:1] == ["cd"] and len(words) == 2 and (inner := project.at(words[1])):
                project = inner
            else:
                steps.append(self._statement(project, node, depth))
            if words[:1] == ["cd"] and steps and steps[-1].text == text(node):
                break  # where the rest would run is not known
        return steps

    def _statement(self, project: Project, node: Node, depth: int) -> Step:
        if node.type == "subshell":
            return Step(project, text(node), parts=tuple(self.script(project, text(node)[1:-1], depth + 1)))
        inner = list(walk(node))
        calls = [self._command(project, each, depth) for each in inner if each.type == "command"]
        if node.type == "command" and len(calls) == 1:
            step = calls[0]
        else:
            step = Step(project, text(node), parts=tuple(replace(call, stands_alone=False) for call in calls))
        for each in inner:
            if each.type == "file_redirect" and not WRITES_NOTHING.fullmatch(text(each)):
                step = replace(step, obstacle=f"it writes a file: `{one_line(text(each), 60)}`")
        needs_script = any(
            each.type in ("simple_expansion", "expansion", "function_definition", "||") for each in inner
        )
        return replace(step, stands_alone=not needs_script and "\n" not in text(node).replace("\\\n", ""))

    def _command(self, project: Project, node: Node, depth: int) -> Step:
        step = Step(project, " ".join(words_of(node)))
        assignments, words = (list(map(launchers.unquoted, part)) for part in launchers.bare(words_of(node)))
        command = re.sub(r"^\./(?=(?:mvnw|gradlew) )", "", " ".join(words))
        if tool := tool_of(command):
            is_set_to_fix = tool.purpose == LINT and _is_set_to_fix(project, words)
            if is_set_to_fix or not tool.is_checking(command) or any(map(REWRITING_VARIABLE.match, assignments)):
                return replace(step, tool=tool, obstacle=f"`{one_line(command, 60)}` does more, or less, than check")
            return replace(step, tool=COMPILER if _emits(project, words) else tool)
        if HELPER.match(command) or not words:
            return step
        try:
            if tasks.is_rake_test(project, words):
                return replace(step, tool=RAKE_TESTS)
            scripts = tasks.scripts(project, words) or _shell_script(project, words)
        except Unclear as doubt:
            return replace(step, obstacle=str(doubt))
        if not scripts:
            return replace(step, obstacle=f"`{one_line(command, 60)}` is no known test, lint, type or build tool")
        inner = [part for place, script in scripts for part in self.script(place, script, depth + 1)]
        return replace(step, parts=tuple(inner))


def _statements(node: Node) -> Iterator[Node]:
    """`a && b` counts as two."""
    for child in parts(node):
        if child.type == "list" and child.children[1].type == "&&":
            yield from _statements(child)
        else:
            yield child


def _emits(project: Project, words: list[str]) -> bool:
    if words[0] not in ("tsc", "tsgo", "vue-tsc") or "--noEmit" in words:
        return False
    names = [word for word in words if word.endswith(".json")] or ["tsconfig.json"]
    return not re.search(r'"noEmit": *true', project.read(names[0]))


def _is_set_to_fix(project: Project, words: list[str]) -> bool:
    for program, files, key, override in FIXING_SETTINGS:
        if words[0] == program and override not in words:
            # The words count too, since ruff has --config KEY=VALUE.
            settings = "\n".join([project.text(*files), project.top.text(*files), *words])
            if re.search(rf"""(?im)^[^#\n]*(?<![\w-]){key}"? *[=:] *true""", settings):
                return True
    return False


def _shell_script(project: Project, words: list[str]) -> list[Script]:
    by_shell = words[0] in ("sh", "bash")
    if (
        by_shell
        and len(words) > 2
        and words[-2] == "-c"
        and all(re.fullmatch(r"-\w+|pipefail", w) for w in words[1:-1])
    ):
        return [(project, words[-1])]
    path = words[1] if by_shell and words[1:] else words[0]
    if posixpath.normpath(path) not in project.files or posixpath.basename(path) == "verify.sh":
        return []
    script = project.read(path)
    if not by_shell and not ("/" in path and re.match(r"#!.*[/ ](?:ba|da)?sh\b", script)):
        return []
    own_folder = r'\$\(dirname "?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)'
    return [(project, re.sub(own_folder, lambda _: posixpath.dirname(path) or ".", script))]
