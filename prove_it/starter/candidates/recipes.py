"""Read the recipes of make and just. Their own dry runs are no help: those run `$(shell ...)`, and more."""

import fnmatch
import re
from dataclasses import dataclass, field

from prove_it.starter.project import Project

Script = tuple[Project, str]  # where it runs, and its text

MAKEFILES, JUSTFILES = ("GNUmakefile", "makefile", "Makefile"), ("justfile", "Justfile", ".justfile")
MAKE_RULE = re.compile(r"([^\s:=#][^:=#]*?) *::?(?!=)([^;#]*)(?:;(.*)|#.*)?")
MAKE_VARIABLE = re.compile(r"(?:(?:export|override) +)?([\w.-]+)[ \t]*(::?=|[?+!]?=)[ \t]*([^#]*).*")
MAKE_IGNORED = re.compile(r"(?:#|ifn?eq|ifn?def|else|endif|(?:un)?export(?: [\w ]+)?$|$)")
MAKE_REFERENCE = re.compile(r"\$(?:\(([\w.-]+)\)|\{([\w.-]+)\})")
JUST_RULE = re.compile(r"@?([\w-]+)((?: +[^:]+)?):(?!=)([^#]*).*")
JUST_VARIABLE = re.compile(r"""(?:export +)?([\w-]+) *:= *(["'])([^"'`]*)\2 *""")
JUST_IGNORED = re.compile(r"#|alias |set (?:dotenv|positional|export|quiet|windows|shell.*sh\b)|$")
LONGEST = 20_000


class Unclear(Exception):
    """What a task would run cannot be told. The message is worded to follow "because"."""


@dataclass
class Recipes:
    name: str
    rules: dict[str, tuple[list[str], list[str]]] = field(default_factory=dict)  # prerequisites, and lines
    variables: dict[str, str] = field(default_factory=dict)
    always: list[str] = field(default_factory=list)  # commands that run whenever the file is read
    doubt: str = ""
    default: str = ""  # the recipe of a bare `just`, if not the first

    def add(self, target: str, prerequisites: list[str], lines: list[str]) -> None:
        before = self.rules.get(target, ([], []))
        self.rules[target] = ([*before[0], *prerequisites], [*before[1], *lines])

    def lines(self, project: Project, targets: list[str], seen: set[str]) -> list[str]:
        """Those of the targets, after those of all that they need."""
        if self.doubt:
            raise Unclear(f"{self.name} has a line that cannot be followed: `{self.doubt[:60]}`")
        found = []
        for target in (target for target in targets if target not in seen):
            seen.add(target)
            patterns = [name for name in self.rules if "%" in name and fnmatch.fnmatch(target, name.replace("%", "*"))]
            if target not in self.rules and (patterns or target not in project.files):
                raise Unclear(f"{self.name} has no plain rule for `{target}`")
            prerequisites, own = self.rules.get(target, ([], []))
            if patterns and not own:
                raise Unclear(f"{self.name} has no plain rule for `{target}`")
            found += [*self.lines(project, prerequisites, seen), *own]
        return found


def of_make(project: Project, arguments: list[str]) -> list[Script]:
    if arguments[:1] == ["-C"] and len(arguments) > 1 and (inner := project.at(arguments[1])):
        return of_make(inner, arguments[2:])
    targets = [word for word in arguments if not re.fullmatch(r"-[Bk]|-j\d*", word)]
    recipes = read_makefile(project)
    remade = [name for name in MAKEFILES if name in recipes.rules]  # make brings its own file up to date first
    lines = recipes.lines(project, [*remade, *(targets or _default_goals(recipes, project.read(recipes.name)))], set())
    if "PYTHONPATH" in recipes.variables:  # verify.sh exports it, so make hands on its own value
        lines.insert(0, "export PYTHONPATH=")
    return [(project, _shell_line(recipes, line)) for line in [*recipes.always, *lines, ":"]]


def _default_goals(recipes: Recipes, text: str) -> list[str]:
    """What a bare `make` may run. It ignores `.DEFAULT_GOAL ?=`, and a condition may skip the assignment."""
    named = _expanded(recipes, "$(.DEFAULT_GOAL)").split()
    if named and not re.search(r"(?m)\.DEFAULT_GOAL\s*\?=|^\s*ifn?(?:eq|def)\b", text):
        return named
    return [*named, *[name for name in recipes.rules if name[0] != "."][:1]]


def read_makefile(project: Project) -> Recipes:
    name = next((name for name in MAKEFILES if project.has(name)), "Makefile")
    recipes = Recipes(name, variables={"MAKE": "make", "CURDIR": ".", "PWD": ".", "RM": "rm -f"})
    targets: list[str] = []
    for line in re.sub(r"\\\n\s*", " ", project.read(name)).split("\n"):
        if line.startswith("\t") and targets:
            for target in targets:
                recipes.add(target, [], [line])
            continue
        line = line.strip()
        if not line.startswith("#"):
            recipes.always += re.findall(r"\$[({]shell\s(.*)[)}]", line)
        if re.match(
            r"[^#]*\$[({](?:eval|file|guile) |(?:SHELL\b(?!.*sh\b)|\.DEFAULT\b|\.ONESHELL|\.RECIPEPREFIX)", line
        ):
            recipes.doubt = line
        elif variable := MAKE_VARIABLE.fullmatch(line):
            _assign(recipes, *variable.groups())
        elif MAKE_IGNORED.match(line):
            continue
        elif (rule := MAKE_RULE.fullmatch(_expanded(recipes, line))) and "$" not in rule[1]:
            targets = rule[1].split()
            for target in targets:
                recipes.add(target, rule[2].replace("|", " ").split(), [rule[3]] if rule[3] else [])
        else:
            recipes.doubt = line
    return recipes


def _assign(recipes: Recipes, name: str, operator: str, value: str) -> None:
    before = recipes.variables.get(name)
    if operator == "!=":
        recipes.always.append(value)
        recipes.variables[name] = f"$(shell {value})"
    elif operator == "+=":
        recipes.variables[name] = f"{before or ''} {value}"
    elif before is None or before == value:
        recipes.variables[name] = value.strip()
    else:  # which one holds depends on a condition
        recipes.variables[name] = f"$(either {name})"


def _expanded(recipes: Recipes, line: str) -> str:
    for _ in range(8):
        if len(line) < LONGEST:
            line = MAKE_REFERENCE.sub(lambda name: recipes.variables.get(name[1] or name[2], ""), line)
    return line


def _shell_line(recipes: Recipes, line: str) -> str:
    line = _expanded(recipes, line.replace("$$", "\0")).strip().lstrip("@+-")
    line = re.sub(r"\$\(shell ", "\0(", re.sub(r"\$[@<^*]", "\0TARGET", line))
    if "$" in line:
        raise Unclear(f"{recipes.name} has a line that cannot be followed: `{line[:60]}`")
    return line.replace("\0", "$")


def of_just(project: Project, arguments: list[str]) -> list[Script]:
    recipes = read_justfile(project)
    default = recipes.default.split() or list(recipes.rules)
    lines = recipes.lines(project, arguments or default[:1], set())
    if any(line.startswith("#!") for line in lines):
        raise Unclear(f"{recipes.name} has a recipe that is a script of its own")
    lines = [_filled(line, recipes.variables).lstrip("@-") for line in lines]
    if any("{{" in line for line in lines):
        raise Unclear(f"{recipes.name} has a recipe with expressions")
    return [(project, line) for line in [*recipes.always, *lines, ":"]]


def read_justfile(project: Project) -> Recipes:
    name = next((name for name in JUSTFILES if project.has(name)), "justfile")
    recipes, target, defaults = Recipes(name), "", dict[str, str]()
    attributes: set[str] = set()  # of the next recipe
    for line in re.sub(r"\\\n\s*", " ", project.read(name)).split("\n"):
        if line.startswith((" ", "\t")) and target:
            recipes.add(target, [], [_filled(line.strip(), defaults)])
        elif variable := JUST_VARIABLE.fullmatch(line):
            recipes.variables[variable[1]] = variable[3]
        elif line.startswith("["):
            attributes.update(re.findall(r"[\w-]+", re.sub(r"""'[^']*'|"[^"]*"|#.*""", "", line)))
            if attributes & {"script", "working-directory"}:
                recipes.doubt = line
        elif JUST_IGNORED.match(line):
            continue
        elif re.fullmatch(r"(?:export +)?[\w-]+ *:=[^`]*(?:`[^`]+`[^`]*)*", line) and "shell(" not in line:
            recipes.always += re.findall(r"`([^`]+)`", line)
        elif (rule := JUST_RULE.fullmatch(line)) and "`" not in line.partition("#")[0]:
            target = rule[1]
            if "default" in attributes:
                recipes.default = target
            attributes.clear()
            defaults = dict(re.findall(r"""([\w-]+)(?:=["']([^"']*)["'])?""", rule[2]))
            recipes.add(target, rule[3].replace("&&", " ").split(), [])
        else:
            recipes.doubt = line
    return recipes


def _filled(line: str, values: dict[str, str]) -> str:
    return re.sub(r"\{\{ *([\w-]+) *\}\}", lambda name: values.get(name[1], name[0]), line)
