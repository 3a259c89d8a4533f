"""The shell text behind a task runner's call, such as `make TARGET`, as far as a plain reading shows it."""

from __future__ import annotations

import os
import re
from itertools import pairwise, takewhile

from prove_it.base.builtin import loads
from prove_it.base.files import read_or_empty

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
UNKNOWN = "?"  # stands for commands that cannot be told
_FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd", "--directory")
_OTHER_FILE = r"-[cdfgt]|--(?:conf|root|(?:just|nox|rake|task)?file|working-dir)"
_RAKE_LIBRARIES = {"Rake::TestTask": "test", "Minitest::TestTask": "test", "RSpec::Core::RakeTask": "spec"}
_RAKE_LIBRARIES |= {"RuboCop::RakeTask": "rubocop"}
_RAKE_TOOLS = {"test": "minitest test-unit", "spec": "rspec", "rubocop": "rubocop"}
_TOX_SETTING = (
    r"(?:tool\.tox\.)?(?:testenv|env_run_base|testenv:(.+)|env\.(.+))\.(commands(?:_pre)?|ignore_errors|base)"
)
_TOX_UNCLEAR = r"(?i)fail_fast *= *true|replace *= *.ref\b.*\bcommands"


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
    given = [word for before, word in pairwise(words) if before in _FOLDER_OPTIONS]
    return os.path.join(folder, *given[:1])


def package_scripts(path: str) -> dict[str, str]:
    try:
        scripts = loads(read_or_empty(path).decode("utf-8-sig"))["scripts"]
        return {name: text for name, text in scripts.items() if isinstance(text, str)}
    except (ValueError, LookupError, TypeError, AttributeError):
        return {}


def _text(folder: str, *names: str) -> str:
    """Of the first of those files that is there."""
    found = next(filter(None, (read_or_empty(os.path.join(folder, name)) for name in names)), b"")
    return os.fsdecode(found).replace("\r\n", "\n").replace("\\\n", " ")


def _data(folder: str, *names: str) -> Any:
    from prove_it.syntax.documents import load

    return load(names[0], _text(folder, *names)) or {}


def _operands(words: list[str]) -> list[str]:
    return [
        word
        for before, word in pairwise(takewhile("--".__ne__, words))
        if re.fullmatch(r"\w[\w:./-]*", word) and before not in (*_FOLDER_OPTIONS, "-f") and not word.isdigit()
    ]


def _names_other_file(words: list[str]) -> bool:
    return any(re.match(_OTHER_FILE, word) for word in takewhile("--".__ne__, words))


def _package_script(words: list[str], folder: str) -> list[str]:
    name = next((word for word in _operands(words) if word not in ("run", "run-script")), "")
    scripts = package_scripts(f"{folder}/package.json")
    if name not in scripts or words[:2] == ["bun", "test"]:
        return []
    return ["\n".join(scripts.get(stage + name, "") for stage in ("pre", "", "post"))]


def _run_all(words: list[str], _: str) -> list[str]:
    names = [word for word in words[1:] if not word.startswith("-")]
    if "*" in "".join(names):
        return [UNKNOWN]
    return ["\n".join(f"npm run {name}" for name in names)]


def _make(words: list[str], folder: str) -> list[str]:
    """Each target's prerequisites, as calls of make, and then its own lines."""
    from glob import glob

    def included(line: re.Match[str]) -> str:
        return "\n".join(_text(folder, name) for each in line[1].split() for name in glob(each, root_dir=folder))

    given = [word for before, word in pairwise(words) if before == "-f"][:1]
    text = re.sub(r"(?m)^-?include (.*)", included, _text(folder, *(given or MAKEFILES)))
    values: dict[str, str] = {"MAKE": "make", **dict(re.findall(r"(?m)^(\w+) *[:?]?= *(.*)", text))}
    text = re.sub(r"\$[({](\w+)[)}]", lambda found: values.get(found[1], str(found[1])), text)
    rules = re.findall(r"(?m)^(\w[^:=\n]*)::?(?!=)([^;#\n]*);?(.*)((?:\n(?:\t.*|#.*|))*)", text)
    targets = _operands(words) or re.findall(r"(?m)^\.DEFAULT_GOAL *:?= *(\S+)", text) or rules[0][0].split()[:1]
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


def _just(words: list[str], folder: str) -> list[str]:
    text = _text(folder, "justfile", "Justfile", ".justfile")
    values = {name: value for name, _, value in re.findall(r"""(?m)^(?:export )?([\w-]+) *:= *(["'])(.*)\2""", text)}
    text = re.sub(r"\{\{ *([\w-]+) *\}\}", lambda found: values.get(found[1], str(found[1])), text)
    rule = r"""(?m)^@?([\w-]++)((?:[^:"'\n]|"[^"\n]*+"|'[^'\n]*+')*+):(?!=)([^#\n]*).*((?:\n(?:[ \t].*|$))*)"""
    recipes = {name: parts for name, *parts in re.findall(rule, text)}
    default = re.findall(r"(?m)^\[.*\bdefault\b.*\n(?:[\[#].*\n)*@?([\w-]+)", text) or list(recipes)[:1]
    recipes |= {new: ["*", old, ""] for new, old in re.findall(r"(?m)^alias +([\w-]+) *:= *(\S+)", text)}
    if _names_other_file(list(takewhile(lambda word: word not in recipes, words))):
        return [UNKNOWN]
    lines, takes_arguments = [], False
    for name in _operands(words) or default or [UNKNOWN]:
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


def _tox(words: list[str], folder: str) -> list[str]:
    """Without -e, any environment may have run."""
    from prove_it.syntax.documents import flatten

    environments: dict[str, dict[str, str]] = {}
    for file in ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"):
        text = _text(folder, file)
        for key, values in flatten(file, text).items():
            if found := re.fullmatch(_TOX_SETTING, key):
                environments.setdefault(found[1] or found[2] or "", {})[found[3]] = "\n".join(values)
        if environments:
            break
    if not environments or _names_other_file(words) or re.search(_TOX_UNCLEAR, text):
        return [UNKNOWN]
    chosen = ",".join(re.findall(r" -e ?(\S+)", " ".join(takewhile("--".__ne__, words))))
    names = list(environments)
    if re.fullmatch(r"[\w.,-]+", chosen) and chosen != "ALL":
        names = [*chosen.split(","), *(name for name in environments if "{" in name)]
    return [text for name in names for text in _tox_texts(environments.get("", {}) | environments.get(name, {}))]


def _tox_texts(settings: dict[str, str]) -> list[str]:
    text = f"{settings.get('commands_pre', '')}\n{settings.get('commands', '')}"
    if "base" in settings or re.search(r"(?m)^\{\[", text):  # the commands of another section
        return [UNKNOWN]
    text = re.sub(r"(?m)^(?:[\w{},!.-]+: +)?(?:[-!] *)?", "", text)
    if settings.get("ignore_errors", "").lower() == "true":
        return text.split("\n")
    return [text]


def _nox(words: list[str], folder: str) -> list[str]:
    """A session is a program, so only the commands that it runs one after the other, whatever happens, are known."""
    import ast

    text = _text(folder, "noxfile.py")
    if _names_other_file(words) or "-x" in words or re.search(r"stop.on.first.error", " ".join([text, *words])):
        return [UNKNOWN]
    sessions = {}
    for function in ast.parse(text).body:
        if isinstance(function, ast.FunctionDef) and "session" in "".join(map(ast.unparse, function.decorator_list)):
            sessions[function.name] = "\n".join(_nox_line(ast.unparse(statement)) for statement in function.body)
    chosen = [name.partition("-")[0] for name in _operands(words)]
    if not chosen or not set(chosen) <= set(sessions):
        chosen = list(sessions)
    return [sessions[name] for name in chosen] or [UNKNOWN]


def _nox_line(statement: str) -> str:
    if re.match(r"\w+\.run(?:_install|_always)?\(", statement):
        return " ".join(re.findall(r"'([\w./=-]+)'", statement)) or "command"
    # Any other call may run commands, unless it is known to prepare them.
    if re.search(r"(?<!install)(?<!\.log)(?<!\.skip)(?<!chdir)(?<!\.get)(?<!\bPath)(?<!\bstr)(?<=\w)\(", statement):
        return UNKNOWN
    return ""


def _rake(words: list[str], folder: str) -> list[str]:
    """A Rakefile is a program, so only the tasks of known libraries, and those that just name others, are known."""
    from glob import glob

    files = ["Rakefile", *glob("rakelib/*.rake", root_dir=folder), *glob("lib/tasks/*.rake", root_dir=folder)]
    text = re.sub(r"(?m)(?:^|[ \t])#(?!\{).*", "", "\n".join(_text(folder, name) for name in files))
    lines = []
    for name in _operands(words) or ["default"]:
        if _names_other_file(words) or re.search(rf"Task\[\W{re.escape(name)}\W", text):
            return [UNKNOWN]
        lines += _rake_lines(name, text) or [UNKNOWN]
    return ["\n".join(lines)]


def _rake_lines(name: str, text: str) -> list[str]:
    lines = []
    for rest in re.findall(rf"""\btask[( ] *[:"']?{re.escape(name)}(?![\w-]|:\w)((?:.*[,\[]\n)*.*)""", text):
        if re.search(r"\bdo\b|\{", rest):
            return [UNKNOWN]
        lines += [f"rake {needed}" for needed in re.findall(r"(?<![%\w])\w[\w:-]*", rest)]
    for library, own in re.findall(r"""([\w:]+Task)\.(?:new|create)\b(?:[( ] *[:"']?(?!do\b)(\w+))?""", text):
        if library in _RAKE_LIBRARIES and name == (own or _RAKE_LIBRARIES[library]):
            lines.append(_RAKE_TOOLS[_RAKE_LIBRARIES[library]])
    return lines


def _entry(entry: Any, table: dict[str, Any], callers: tuple[str, ...] = (), in_list: bool = False) -> str:
    """The commands of a task that is written as data: text, a list of steps, or a table that holds either."""
    if isinstance(entry, list):
        return "\n".join(_entry(step, table, callers, True) for step in entry)
    if isinstance(entry, dict):
        needed = entry.get("deps", [])
        if len(needed) > 1:  # they may run at once, and then none of them is the last
            needed = needed * 2
        named = [*needed, *(entry[key] for key in ("task", "ref") if key in entry)]
        own = [entry[key] for key in ("cmd", "cmds", "shell", "sequence", "composite") if key in entry]
        if "for" in entry or not (named or own):
            return UNKNOWN
        return "\n".join(_entry(part, table, callers) for part in [named, *own])
    name = entry.lstrip("@- ").partition(" ")[0]
    if name in table and name not in callers and (in_list or entry.startswith("@")):
        return _entry(table[name], table, (*callers, name))
    return str(entry).lstrip("@- ")


def _listed(name: str, table: dict[str, Any]) -> str:
    """With the tasks that some runners put before and after it."""
    before, after = ([stage + name] * (stage + name in table) for stage in ("pre_", "post_"))
    return "\n".join(_entry(table[each], table, (each,)) for each in [*before, name, *after])


def _tool_table(folder: str, *keys: str) -> Any:
    table = _data(folder, "pyproject.toml")
    for key in ("tool", *keys):
        table = table.get(key, {})
    return table


def _task(words: list[str], folder: str) -> list[str]:
    """Task and taskipy share their program's name."""
    if _names_other_file(words):
        return [UNKNOWN]
    files = [f"{name}.{kind}" for name in ("Taskfile", "taskfile", "Taskfile.dist") for kind in ("yml", "yaml")]
    if table := _data(folder, *files).get("tasks"):
        return ["\n".join(_listed(name, table) for name in _operands(words) or ["default"])]
    return [_listed(_operands(words)[0], _tool_table(folder, "taskipy", "tasks"))]


def _poe(words: list[str], folder: str) -> list[str]:
    return [_listed(_operands(words)[0], _tool_table(folder, "poe", "tasks"))]


def _script(words: list[str], table: dict[str, Any]) -> list[str]:
    """These programs also have commands of their own, and start tools."""
    names = [word for word in _operands(words) if word not in ("run", "run-script")]
    return [_listed(name, table) for name in names[:1] if name in table]


def _hatch(words: list[str], folder: str) -> list[str]:
    """The environment may be named in several ways, so the script of each one counts."""
    words = [word.rpartition(":")[2] for word in words[words.index("run") :]] if "run" in words else []
    environments = _tool_table(folder, "hatch", "envs") | _data(folder, "hatch.toml").get("envs", {})
    return [text for each in environments.values() for text in _script(words, each.get("scripts", {}))]


_READERS: dict[str, Callable[[list[str], str], list[str]]] = {
    **dict.fromkeys(PACKAGE_MANAGERS, _package_script),
    **dict.fromkeys(("run-s", "npm-run-all"), _run_all),
    **dict.fromkeys(("make", "gmake"), _make),
    "just": _just,
    "tox": _tox,
    "nox": _nox,
    "rake": _rake,
    "task": _task,
    "poe": _poe,
    "hatch": _hatch,
    "pdm": lambda words, folder: _script(words, _tool_table(folder, "pdm", "scripts")),
    "composer": lambda words, folder: _script(words, _data(folder, "composer.json").get("scripts", {})),
    **dict.fromkeys(("invoke", "inv", "doit", "mage"), lambda *_: [UNKNOWN]),  # their tasks are programs
}
