"""What a call of a task runner would run: package scripts, Composer's, Rake's, and the recipes of make and just."""

import fnmatch
import re
import shlex

from prove_it.starter.candidates import recipes
from prove_it.starter.candidates.recipes import Script, Unclear
from prove_it.starter.project import Project, listed, table

LOCK_FILES = {"pnpm": "pnpm-*.yaml", "yarn": "yarn.lock", "bun": "bun.lock*", "npm": "package-lock.json"}
QUIET = ("-s", "--silent", "--if-present", "--no-print-directory")
# A package manager takes these for its own commands, whatever the scripts are called.
BUILT_IN = re.compile(r"i|install|ci|add|remove|update|up|upgrade|publish|pack|link|audit|deploy|version|prune|dlx")
OTHER_PACKAGES = "it runs the scripts of other packages"
RAKE_LIBRARY = r"(?:Rake::TestTask|Minitest::TestTask|RSpec::Core::RakeTask)\.(?:new|create)"


def scripts(project: Project, words: list[str]) -> list[Script]:
    """Empty if the command is no task runner's. Raises Unclear."""
    program, *arguments = [word for word in words if word not in QUIET] or [""]
    if program in LOCK_FILES and arguments:
        return _package_script(project, program, arguments)
    if program in ("run-s", "run-p", "npm-run-all", "npm-run-all2"):
        known = table(project.data("package.json"), "scripts")
        patterns = [word for word in arguments if not word.startswith("-")]
        names = [name for pattern in patterns for name in fnmatch.filter(known, pattern) or [pattern]]
        return [(project, shlex.join([package_manager(project), "run", name])) for name in names]
    if program == "composer" and arguments:
        return _composer_script(project, arguments)
    if program == "make":
        return recipes.of_make(project, arguments)
    if program == "just":
        return recipes.of_just(project, arguments)
    return []


def package_manager(project: Project) -> str:
    for place in (project, project.top):  # a workspace has one lock file, at its root
        declared = str(place.data("package.json").get("packageManager")).partition("@")[0]
        for name in [declared, *(name for name, lock_file in LOCK_FILES.items() if place.has(lock_file))]:
            if name in LOCK_FILES:
                return name
    return "npm"


def _package_script(project: Project, manager: str, arguments: list[str]) -> list[Script]:
    known = table(project.data("package.json"), "scripts")
    says_run = arguments[0] in ("run", "run-script") and len(arguments) > 1
    name, *rest = arguments[says_run:]
    if not says_run and (BUILT_IN.fullmatch(name) or (manager == "npm" and name != "test")):
        return []
    own = rest[: rest.index("--")] if "--" in rest else rest
    if name.startswith("-") or any(
        re.match(r"-[wrCF]|--(?:workspace|filter|recursive|prefix|cwd|dir)", w) for w in own
    ):
        raise Unclear(OTHER_PACKAGES)
    if name not in known:
        return [] if manager == "npm" else [(project, shlex.join([name, *rest]))]  # the others start a program
    body = f"{known[name]} {shlex.join(word for word in rest if word != '--')}"
    bodies = [known.get(f"pre{name}"), body, known.get(f"post{name}")]
    return [(project, str(body)) for body in bodies if body]


def _composer_script(project: Project, arguments: list[str]) -> list[Script]:
    name, *rest = arguments[arguments[0] in ("run", "run-script") and len(arguments) > 1 :]
    if BUILT_IN.fullmatch(name) or rest:
        return []
    lines = listed(table(project.data("composer.json"), "scripts").get(name))
    lines = [re.sub(r"^@(?=php |composer )", "", str(line)) for line in lines]
    return [(project, re.sub(r"^@", "composer ", line)) for line in lines]


def is_rake_test(project: Project, words: list[str]) -> bool:
    """A Rakefile is a program, so only a task that a test library defines, and that nothing extends, is known."""
    if words not in (["rake", "test"], ["rake", "spec"]):
        return False
    name = words[1]
    text = project.text("Rakefile", "rakelib/*.rake", "tasks/*.rake", "lib/tasks/*.rake")
    defined = re.search(rf"""(?m){RAKE_LIBRARY}(?:[( ] ?[:'"]{name}['"]?\)?|\(\))?(?: do| ?\{{|$)""", text)
    extended = re.search(rf"""(?:task[( ] ?|Task\[)[:'"]?{name}\b(?!:\w)|\.deps\b|{RAKE_LIBRARY}.*(?:=>|\w: )""", text)
    return bool(defined) and not extended
