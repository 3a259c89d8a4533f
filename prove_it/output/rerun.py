"""The shell command that runs some failed tests again."""

from __future__ import annotations

import os
import re
import shlex
from itertools import pairwise

from prove_it.output.contract import FailedTest, NamedFailure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    Tests = list[tuple[str, FailedTest]]  # each with its failure's name

MAX_TESTS = 20  # a longer command is no help to read


def rerun_command(failures: list[NamedFailure], command: list[str]) -> str:
    """For the first tool that has one. A monorepo's package runs in a folder that its output does not name."""
    known = [each for each in failures if each.test and each.tool in (*_TOOLS, "test-unit") and not each.package]
    if not known:
        return ""
    tool = known[0].tool
    tests = [(each.name, each.test) for each in known if each.test and each.tool == tool]
    tests = [(name, test) for name, test in tests[:MAX_TESTS] if not name.startswith("-")]
    if tool == "test-unit":
        return shlex.join(_test_unit(tests, command))
    program, usual, arguments = _TOOLS[tool]
    chosen = arguments(tests)
    if not chosen:
        return ""
    if tool == "unittest" and (discovery := _discovery(tests, command)):
        chosen = [*discovery, *(word for name in chosen for word in ("-k", name))]
    return shlex.join([*(_launcher(command, program) or usual.split()), *chosen])


def _launcher(command: list[str], program: str) -> list[str]:
    """The check's own way to start the tool, such as `uv run pytest`, without its arguments."""
    names = [os.path.basename(word) for word in command]
    return command[: names.index(program) + 1] if program in names else []


def _unique(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word for word in words if word))


def _any_of(titles: Iterable[str]) -> str:
    return "(" + "|".join(re.sub(r"[\\^$.*+?()\[\]{}|/]", r"\\\g<0>", title) for title in _unique(titles)) + ")"


def _files(tests: Tests) -> list[str]:
    return _unique(test.path for _, test in tests if not test.path.startswith("-"))


def _pytest(tests: Tests) -> list[str]:
    """A subtest, or parameters that were shortened or blurred in the name, are reached through their function."""
    exact = r"[^\[]*::[^\s\[]+\[[^\u2026]*\]"
    names = [name for name, _ in tests]
    return _unique(
        name if re.fullmatch(exact, name) else re.sub(r"(::[^\s\[]+)[\s\[].*", r"\1", name) for name in names
    )


def _unittest(tests: Tests) -> list[str]:
    names = (name.split()[0].removesuffix(".setUpClass") for name, test in tests if test.name)
    return _unique(name.removesuffix(".setUpModule") for name in names if not name.startswith("__main__."))


def _discovery(tests: Tests, command: list[str]) -> list[str]:
    """Modules that unittest discovered in another folder cannot be imported by name, so it must discover them again."""
    if "discover" in command:
        options = command[command.index("discover") :]
        return [word for before, word in pairwise(["", *options]) if before != "-k" and not word.startswith("-k")]
    if "unittest" in command:
        return []
    for name, test in tests:  # behind make or a script, the folder is what the file's path has before its module
        folder, module, _ = test.path.rpartition("/" + "/".join(name.split()[0].split(".")[:-2]) + ".py")
        if module and not folder.startswith("-"):
            return ["discover", "-s", folder]
    return []


def _test_unit(tests: Tests, command: list[str]) -> list[str]:
    """It has no program of its own, and only the check's command knows its load path and helpers."""
    titles = [test.name for _, test in tests if test.name and "\u2026" not in test.name]
    if not titles:
        return []
    # Rake hands its options to a shell, so a dot stands for each sign in a title.
    pattern = "/^(" + "|".join(_unique(re.sub(r"[^\w :-]", ".", title) for title in titles)) + r")(\[|$)/"
    if _launcher(command, "rake"):
        return [*command, f'TESTOPTS=--name="{pattern}"']
    if _launcher(command, "ruby") and "-e" not in command:
        return [*command, "-n", pattern]
    if not _files(tests):
        return []
    first, *others = _files(tests)
    return ["ruby", "-Ilib", "-Itest", *(f"-r{os.path.join('.', path)}" for path in others), first, "-n", pattern]


def _by_title(option: str, *before: str) -> Callable[[Tests], list[str]]:
    def arguments(tests: Tests) -> list[str]:
        if all(test.name and "\u2026" not in test.name for _, test in tests):
            return [*before, *_files(tests), option, _any_of(test.name for _, test in tests)]
        return [*before, *_files(tests)] if _files(tests) else []

    return arguments


def _node(tests: Tests) -> list[str]:
    return ["--test", *_files(tests)] if _files(tests) else []


def _go(tests: Tests) -> list[str]:
    packages = _unique(name.split()[0] for name, _ in tests if " " in name)
    return ["test", *packages, "-run", f"^{_any_of(test.name for _, test in tests)}$"] if packages else []


def _cargo(tests: Tests) -> list[str]:
    names = _unique(name.split()[0] for name, _ in tests if " - " not in name)
    return ["test", "--no-fail-fast", "--", "--exact", *names] if names else []


def _nextest(tests: Tests) -> list[str]:
    return ["nextest", "run", "--no-fail-fast", "--", "--exact", *_unique(name.split()[-1] for name, _ in tests)]


def _rspec(tests: Tests) -> list[str]:
    return [*_files(tests), *(word for _, test in tests if test.name for word in ("-e", test.name))]


def _phpunit(tests: Tests) -> list[str]:
    return ["--filter", f"::{_any_of(test.name for _, test in tests)}\\b"]


def _methods(tests: Tests) -> list[str]:
    """`package.Class.method`, without parameters."""
    return _unique(re.split(r"[(\[{]", name)[0].replace(" > ", ".").split()[-1] for name, test in tests if test.name)


def _maven(tests: Tests) -> list[str]:
    # JUnit 4 counts the parameters as part of a method's name. JUnit 5 prints some tests alike, and does not.
    with_parameters = _methods([(name, test) for name, test in tests if f"{test.name}[" in name])
    patterns = [*_methods(tests), *(f"{method}[*]" for method in with_parameters)]
    # Surefire 2 prints a test of JUnit 5 without its class, and then `#method` finds it in any.
    methods = ",".join("#".join(pattern.rpartition(".")[::2]) for pattern in patterns)
    # Without the first option, each module that lacks these tests fails.
    return ["test", "-Dsurefire.failIfNoSpecifiedTests=false", f"-Dtest={methods}"] if methods else []


def _dotnet(tests: Tests) -> list[str]:
    return ["test", "--filter", "|".join(f"FullyQualifiedName~{method}" for method in _methods(tests))]


# tool: (its program in a check's command, the usual way to start it, its arguments)
_TOOLS: dict[str, tuple[str, str, Callable[[Tests], list[str]]]] = {
    "pytest": ("pytest", "pytest", _pytest),
    "unittest": ("unittest", "python -m unittest", _unittest),
    "jest": ("jest", "npx jest", _by_title("-t")),
    "vitest": ("vitest", "npx vitest", _by_title("-t", "run")),
    "mocha": ("mocha", "npx mocha", _by_title("-g")),
    "bun": ("bun", "bun", _by_title("-t", "test")),
    "playwright": ("playwright", "npx playwright", _by_title("-g", "test")),
    "node": ("node", "node", _node),
    "go": ("go", "go", _go),
    "cargo": ("cargo", "cargo", _cargo),
    "nextest": ("cargo", "cargo", _nextest),
    "rspec": ("rspec", "rspec", _rspec),
    "phpunit": ("phpunit", "vendor/bin/phpunit", _phpunit),
    "maven": ("mvn", "mvn", _maven),
    "dotnet": ("dotnet", "dotnet", _dotnet),
}
