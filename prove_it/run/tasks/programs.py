"""The environments of tox, the sessions of nox and the tasks of rake."""

from __future__ import annotations

import re
from itertools import takewhile

from prove_it.run.tasks.words import UNKNOWN, names_other_file, operands, text_of

_RAKE_LIBRARIES = {"Rake::TestTask": "test", "Minitest::TestTask": "test", "RSpec::Core::RakeTask": "spec"}
_RAKE_LIBRARIES |= {"RuboCop::RakeTask": "rubocop"}
_RAKE_TOOLS = {"test": "minitest test-unit", "spec": "rspec", "rubocop": "rubocop"}
_TOX_SETTING = (
    r"(?:tool\.tox\.)?(?:testenv|env_run_base|testenv:(.+)|env\.(.+))\.(commands(?:_pre)?|ignore_errors|base)"
)
_TOX_UNCLEAR = r"(?i)fail_fast *= *true|replace *= *.ref\b.*\bcommands"


def of_tox(words: list[str], folder: str) -> list[str]:
    """Without -e, any environment may have run."""
    from prove_it.syntax.documents import flatten

    environments: dict[str, dict[str, str]] = {}
    for file in ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml"):
        text = text_of(folder, file)
        for key, values in flatten(file, text).items():
            if found := re.fullmatch(_TOX_SETTING, key):
                environments.setdefault(found[1] or found[2] or "", {})[found[3]] = "\n".join(values)
        if environments:
            break
    if not environments or names_other_file(words) or re.search(_TOX_UNCLEAR, text):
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


def of_nox(words: list[str], folder: str) -> list[str]:
    """A session is a program, so only the commands that it runs one after the other, whatever happens, are known."""
    import ast

    text = text_of(folder, "noxfile.py")
    if names_other_file(words) or "-x" in words or re.search(r"stop.on.first.error", " ".join([text, *words])):
        return [UNKNOWN]
    sessions = {}
    for function in ast.parse(text).body:
        if isinstance(function, ast.FunctionDef) and "session" in "".join(map(ast.unparse, function.decorator_list)):
            sessions[function.name] = "\n".join(_nox_line(ast.unparse(statement)) for statement in function.body)
    chosen = [name.partition("-")[0] for name in operands(words)]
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


def of_rake(words: list[str], folder: str) -> list[str]:
    """A Rakefile is a program, so only the tasks of known libraries, and those that just name others, are known."""
    from glob import glob

    files = ["Rakefile", *glob("rakelib/*.rake", root_dir=folder), *glob("lib/tasks/*.rake", root_dir=folder)]
    text = re.sub(r"(?m)(?:^|[ \t])#(?!\{).*", "", "\n".join(text_of(folder, name) for name in files))
    lines = []
    for name in operands(words) or ["default"]:
        if names_other_file(words) or re.search(rf"Task\[\W{re.escape(name)}\W", text):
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
