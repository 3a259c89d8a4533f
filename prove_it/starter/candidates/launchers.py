"""What stands before a tool's name: taking it off a command, and putting on what works from a hook."""

import re
import shlex
import shutil

from prove_it.starter import environment
from prove_it.starter.candidates.tools import Tool
from prove_it.starter.project import Project, mentions, table
from prove_it.starter.stacks import DART, NODE, PYTHON, RUBY

_VALUED = r"--(?:with|group|extra|only-group|python|from|include|source|omit|rcfile|reporter)|-[pre]"
_OPTIONS = rf"(?: (?:{_VALUED}) \S+| (?!-[mcy] |--(?:directory|project|package|script|call|workspace|yes))-\S*)*"
LAUNCHER = re.compile(
    rf"(?:(?:uv|poetry|pdm|pipenv|pipx) run|uvx|npx|bunx|(?:npm|pnpm|yarn|bundle|composer) exec|c8|nyc|xargs|cross-env"
    rf"|env|time|exec|fvm){_OPTIONS} |(?:coverage run{_OPTIONS}|python3(?: -[bBIuW]\S*| -X \S+)*) -m (?!unittest)"
    r"|php (?=(?:\./)?vendor/bin/)|\w+=\S* "
)
COVERED_UNITTEST = re.compile(rf"(?:coverage run{_OPTIONS}|python3(?: -[bBIuW]\S*| -X \S+)+) (?=-m unittest)")
# A program in one of these folders is the tool of that name, and no script of the project's.
INSTALLED = re.compile(
    r"(?:.*/)?(?:\.?v?env/bin|node_modules/\.bin|vendor/bin)/|(?:\./)?bin/(?=rails$|rspec$|rubocop$)"
)


def unquoted(word: str) -> str:
    try:
        return "".join(shlex.split(word))
    except ValueError:
        return word


def bare(words: list[str]) -> tuple[list[str], list[str]]:
    """A command's assignments, and its words from the tool's name on. All keep their quotes."""
    assignments: list[str] = []
    while words:
        program = re.sub(r"^python[\d.]*$", "python3", INSTALLED.sub("", words[0]))
        words = [program, *words[1:]]
        text = " ".join(word.replace(" ", "_") for word in words)
        if launcher := COVERED_UNITTEST.match(text):
            return assignments, ["python3", *words[launcher[0].count(" ") :]]
        if not (launcher := LAUNCHER.match(text)):
            break
        if re.match(r"\w+=", program):
            assignments.append(program)
        words = words[launcher[0].count(" ") :]
    return assignments, words


def launched(project: Project, tool: Tool, words: list[str], as_module: bool) -> list[str]:
    """The script puts the project's installed tools on PATH, so most need nothing before them."""
    if tool.stack == PYTHON:
        return _python(project, words, as_module)
    if tool.stack == RUBY and project.has("Gemfile.lock") and shutil.which("bundle"):
        return ["bundle", "exec", *words]
    if tool.stack == NODE and project.top.has(".pnp.cjs"):
        return ["yarn", *words]
    if tool.stack == DART and project.has(".fvmrc"):
        return ["fvm", *words]
    return words


def _python(project: Project, words: list[str], as_module: bool) -> list[str]:
    program = words[0]
    venvs = environment.venvs(project) or environment.venvs(project.top)
    manager = environment.python_manager(project) or environment.python_manager(project.top)
    is_installed = any((venv / "bin" / program).exists() for venv in venvs)
    if as_module and program != "python3":
        words = ["python3", "-m", *words]
    if is_installed or not manager:
        return words
    if manager != "uv":
        return [manager, "run", *words]
    return ["uv", "run", *_uv_options(project, program), *words]


def _uv_options(project: Project, program: str) -> list[str]:
    """`uv run` installs the dependencies and the `dev` group; anything else must be asked for."""
    data = project.data("pyproject.toml")
    groups, extras = table(data, "dependency-groups"), table(data, "project", "optional-dependencies")
    if mentions(str(groups.get("dev")), program):
        return []
    for option, sets in (("--group", groups), ("--extra", extras)):
        for name, needs in sets.items():
            if mentions(str(needs), program):
                return [option, shlex.quote(name)]
    return []
