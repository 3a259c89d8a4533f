"""The named tasks of a script, Makefile, manifest or pipeline, as steps."""

import re
from collections.abc import Iterator
from functools import lru_cache

from prove_it.rules import paths
from prove_it.syntax import documents
from prove_it.syntax.code import Code, is_literal
from prove_it.syntax.outline import outline
from prove_it.syntax.steps import ShellStep, masking, steps
from prove_it.syntax.trees import text as text_of

Tasks = dict[str, list[ShellStep]]  # a script is one task, named ""

SCRIPT_KEY = r"(?:scripts|tasks|tool\.(?:poe\.tasks|pdm\.scripts|taskipy\.tasks|hatch\.envs\.[\w-]+\.scripts))\.(.+)"
TOX_KEY = r"(?:tool\.tox\.)?((?:testenv|env_run_base|env\.).*)\.commands"
JUST_PARAMETERS = r"""(?m)^(@?[\w-]++) (?>(?:[^:"'\n]|"[^"\n]*+"|'[^'\n]*+')*):(?!=)"""
COMMAND_KEYS = ("run", "script", "cmds", "cmd", "command")
SWITCHES = {"continue-on-error": "true", "allow_failure": "true", "ignore_error": "true", "if": "false"}
FAILING_EXIT = re.compile(
    r"(?:exit|Exit|SystemExit) \( (?!0 \)|\))|exitCode = [1-9]|\b(?:raise|throw|assert)\b|return 1\b"
    r"|check = true|check_call"
)

_steps = lru_cache(1024)(steps)  # most lines of a file stay as they were


@lru_cache(64)
def tasks(path: str, text: str) -> Tasks:
    """Raises Unparsable."""
    try:
        return _tasks(path, text) if text and paths.is_task_file(path) else {}
    except RecursionError as error:
        raise documents.Unparsable("it is nested too deeply") from error


def _tasks(path: str, text: str) -> Tasks:
    if paths.name(path).endswith("justfile"):
        return _make(re.sub(JUST_PARAMETERS, r"\1:", text))
    if paths.is_makefile(path):
        return _make(text)
    if paths.is_shell(path):
        is_other_language = re.match(r"#!(?!.*sh\b)", text)
        return {} if is_other_language else {"": steps(text)}
    if paths.is_pipeline(path):
        found: Tasks = {}
        for job, step in _pipeline(documents.load(path, text), "", "", documents.flatten(path, text)):
            found.setdefault(job, []).append(step)
        return found
    if paths.name(path) in paths.MANIFESTS:
        return _manifest(path, text)
    return _nox(path, text) if paths.name(path) == "noxfile.py" else _program(path, text)


def _make(text: str) -> Tasks:
    text = text.replace("\r\n", "\n").replace("\\\n", " ")
    variables = {"MAKE": "make", **dict(re.findall(r"(?m)^(?:export )?(\w+)[ \t]*[:?+]{0,2}=[ \t]*(.{0,300})", text))}
    one_shell = ".ONESHELL" in text and "-e" not in variables.get(".SHELLFLAGS", "")
    recipes: list[tuple[str, list[str]]] = []
    found: Tasks = {}
    recipe: list[str] = []
    is_off = False  # under the `ifdef` of a variable that the file never sets
    for line in text.split("\n"):
        for _ in range(2 if "$" in line else 0):
            line = re.sub(r"\$[({](\w+)[)}]", lambda use: variables.get(use[1], use[0]), line[:4000])
        if line.startswith(("ifdef ", "else", "endif")):
            is_off = line.startswith("ifdef ") and line[6:].strip() not in (*variables, "CI")
        elif line[:1] in ("\t", " "):
            recipe.append(f"false && {line.strip().lstrip('@')}" if is_off else line.strip())
        elif rule := re.match(r"@?([^\s:=#][^:=#]*)::?(?![:=])([^#;=]*)(?:;(.*)|#.*)?$", line):
            recipe = [rule[3] or ""]
            for target in rule[1].split()[:20]:
                found.setdefault(target, []).extend(ShellStep(("make", needed)) for needed in rule[2].split()[:100])
                recipes.append((target, recipe))
    for target, lines in {target: lines for target, lines in recipes if any(lines)}.items():  # the last recipe wins
        found[target] += [step for line in (["\n".join(lines)] if one_shell else lines) for step in _recipe_line(line)]
    for step in found.pop(".PHONY", []):
        found.setdefault(step.words[-1], [])
    why, targets = _ignored_errors(found, variables)
    return found | {target: masking(found.get(target, []), why) for target in targets}


def _recipe_line(line: str) -> list[ShellStep]:
    command = line.lstrip("@+- ")
    found = _steps(command.replace("$$", "$")) if command else []
    return masking(found, "its line starts with -") if "-" in line[: len(line) - len(command)] else found


def _ignored_errors(found: Tasks, variables: dict[str, str]) -> tuple[str, list[str]]:
    if re.search(r"(?:^|\s)(?:-[a-z]{0,5}[in]\b|--ignore-errors|--dry-run)", variables.get("MAKEFLAGS", "")):
        return f"MAKEFLAGS has {variables['MAKEFLAGS']}", list(found)
    if variables.get("SHELL", "").strip().endswith("true"):
        return f"SHELL is {variables['SHELL']}", list(found)
    if ".IGNORE" in found:
        return ".IGNORE", [step.words[1] for step in found[".IGNORE"] if step.words[1:]] or list(found)
    return "", []


def _manifest(path: str, text: str) -> Tasks:
    found: Tasks = {}
    flat = documents.flatten(path, text)
    for key, values in flat.items():
        if match := re.fullmatch(SCRIPT_KEY, key):
            found[match[1]] = [step for value in values for step in _steps(value)]
        elif match := re.fullmatch(TOX_KEY, key):
            script = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", "\n".join(values).replace("\\\n", " "))
            lines = [re.sub(r"^[\w,!-]+: ", "", line) for line in script.split("\n")]
            is_ignored = "true" in "".join(flat.get(key.removesuffix("commands") + "ignore_outcome", [])).lower()
            found[match[1]] = masking(
                [step for line in lines for step in _recipe_line(line)], "ignore_outcome" * is_ignored
            )
    return found


def _pipeline(node: object, job: str, why: str, flat: documents.Flat) -> Iterator[tuple[str, ShellStep]]:
    """`continue-on-error` belongs to one step, or else to its job. Having `flat` shows that the file is finite."""
    if isinstance(node, list):
        for item in node:
            yield from _pipeline(item, job, why, flat)
    if not isinstance(node, dict):
        return
    for switch, value in SWITCHES.items():
        said = node.get(switch)
        if isinstance(said, str) and said.lower() in (value, f"${{{{ {value} }}}}"):
            why = f"{switch}: {value}"
    for key, value in node.items():
        lines = value if isinstance(value, list) else [value]
        if key in COMMAND_KEYS and (script := "\n".join(line for line in lines if isinstance(line, str))):
            script = re.sub(r"\$\{\{.*?\}\}", "$EXPRESSION", script)
            yield from ((job, step) for step in masking(_steps(script, True), why))
        yield from _pipeline(value, job or ("" if key in ("jobs", "tasks") else str(key)), why, flat)


def _nox(path: str, text: str) -> Tasks:
    found: Tasks = {}
    for unit in outline(path, text).units:
        code = unit.code
        for call in (call for call in code.nodes["call"] if code.callee(call) == "session.run"):
            if words := tuple(token.strip('"') for token in code.of(call) if token[0] == '"'):
                found.setdefault(unit.name, []).append(
                    ShellStep(words, "success_codes" * ("success_codes" in text_of(call)))
                )
    return found


def _program(path: str, text: str) -> Tasks:
    """The ways in which a check that is written in a programming language can fail."""
    code = " ".join(
        '"' if is_literal(token) and token[0] == '"' else token
        for token in Code(path, [outline(path, text).root]).tokens
    )
    return {"": [ShellStep(("exit", "1")) for _ in FAILING_EXIT.finditer(code)]}
