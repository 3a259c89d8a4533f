"""The options of runners that decide what is checked, in configs and on command lines, and what each one does."""

from __future__ import annotations

import re

from prove_it.base.record import Record
from prove_it.evidence.weakening import paths, shell
from prove_it.evidence.weakening.documents import flatten
from prove_it.evidence.weakening.programs import Call

DROPS = "drops"  # leaves out the test files that match
KEEPS = "keeps"  # runs only the test files that match
FILTERS = "filters"  # selects tests by name or mark
LIMITS = "limits"  # a switch that runs a part of the tests
WIDENS = "widens"  # a switch without which fewer tests run
OMITS = "omits"  # leaves code out of coverage or linting
FLOOR, CEILING = "floor", "ceiling"
FORCES = "forces"  # a switch that makes failure pass
ENFORCES = "enforces"  # a switch without which failure passes
NEEDS = "needs"  # on by default, and tests run only while it is

PERCENTAGES = "lines branches functions statements"
JEST_LIKE = {
    FILTERS: "t testNamePattern",
    LIMITS: "onlyChanged o changed changedSince lastCommit onlyFailures shard findRelatedTests",
    FORCES: "passWithNoTests listTests u updateSnapshot update dangerouslyIgnoreUnhandledErrors no-coverage",
}
NYC = {FLOOR: PERCENTAGES, ENFORCES: "check-coverage checkCoverage 100"}

# Per tool, the last part of a config key, or an option without its dashes. "" stands for the operands.
TABLE: dict[str, dict[str, str]] = {
    "pytest": {
        DROPS: "ignore ignore-glob deselect norecursedirs",
        KEEPS: " testpaths python_files",
        FILTERS: "k m python_functions python_classes",
        LIMITS: "lf last-failed",
        FLOOR: "cov-fail-under",
        FORCES: "co collect-only collectonly setup-only setup-plan no-cov version help snapshot-update "
        "suppress-no-test-exit-code suppress-tests-failed-exit-code",
    },
    "unittest": {KEEPS: " p pattern s start-directory", FILTERS: "k"},
    "coverage": {FLOOR: "fail_under fail-under", OMITS: "omit"},
    "jest": {
        **JEST_LIKE,
        DROPS: "testPathIgnorePatterns modulePathIgnorePatterns",
        KEEPS: " testMatch testRegex roots testPathPattern testPathPatterns",
        OMITS: "coveragePathIgnorePatterns collectCoverageFrom",
        FLOOR: PERCENTAGES,
        FORCES: f"{JEST_LIKE[FORCES]} testFailureExitCode",
    },
    "vitest": {**JEST_LIKE, DROPS: "exclude", KEEPS: " include dir", OMITS: "coverage.exclude", FLOOR: PERCENTAGES},
    "mocha": {
        DROPS: "ignore exclude",
        KEEPS: " spec",
        FILTERS: "g grep f fgrep",
        WIDENS: "recursive",
        FORCES: "dry-run pass-on-failing-test-suite",
        FLOOR: PERCENTAGES,
        ENFORCES: "check-coverage forbid-only forbid-pending",
    },
    "node --test": {
        KEEPS: " ",
        FILTERS: "test-name-pattern test-skip-pattern",
        LIMITS: "test-only test-shard",
        FLOOR: f"test-coverage-lines test-coverage-branches test-coverage-functions {PERCENTAGES}",
    },
    "playwright": {DROPS: "testIgnore", KEEPS: "testMatch", FILTERS: "g grep grep-invert grepInvert"},
    "nyc": {**NYC, OMITS: "exclude"},
    "go test": {FILTERS: "run skip", LIMITS: "short", WIDENS: "./...", FORCES: "list c n exec"},
    "cargo test": {
        FILTERS: " skip exclude E",
        LIMITS: "lib bins doc test ignored",
        WIDENS: "workspace all",
        FORCES: "no-run list",
    },
    "cargo": {NEEDS: "test doctest autotests harness", FILTERS: "default-filter", LIMITS: "default-members"},
    "make": {FORCES: "i ignore-errors n dry-run"},
    "npm": {**JEST_LIKE, DROPS: "ignore exclude testPathIgnorePatterns", FILTERS: "t testNamePattern g grep"},
    "ruff": {FORCES: "exit-zero"},
    "flake8": {FORCES: "exit-zero"},
    "pylint": {FORCES: "exit-zero", FLOOR: "fail-under"},
    "mypy": {FORCES: "ignore_errors", ENFORCES: "strict"},
    "tsc": {FORCES: "noCheck", ENFORCES: "strict"},
    "eslint": {CEILING: "max-warnings"},
    "golangci-lint": {FORCES: "issues-exit-code"},
    "codecov": {FLOOR: "target", FORCES: "informational"},
}
TOOLS = {"cargo nextest": "cargo test", "c8": "nyc", "richgo": "go test", "gotestsum": "go test"}
EFFECTS = {
    tool: {key: effect for effect, keys in row.items() for key in keys.split(" ")} for tool, row in TABLE.items()
}
SWITCHES = (LIMITS, WIDENS, FORCES, ENFORCES, NEEDS)
ZERO_IS_ON = ("testFailureExitCode", "issues-exit-code")
# Options that are known to take no value, so that the next word is an operand.
BARE = r"-[qvxs]+|-r[aAfEs]|--(?:|verbose|quiet|silent|ci|coverage|runInBand|run|bail|exit|check-leaks|release|locked)"
SUBCOMMANDS = ("run", "watch", "discover")
SECTION = r"(?:tool[.:])?(pytest|coverage|jest|mocha|nyc|c8|mypy)[.:](?!overrides)"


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
    first = program.partition(" ")[0]
    return next((tool for name in (program, first) if (tool := TOOLS.get(name, name)) in TABLE and tool != "cargo"), "")


def of_call(call: Call) -> Settings:
    return of_arguments(tool_of(call.program), call.arguments)


def of_arguments(tool: str, arguments: list[str]) -> Settings:
    effects = EFFECTS.get(tool, {})
    found: Settings = {}
    waiting = ""  # the option that the next word belongs to
    for word in arguments:
        if word.startswith("-") or word == "./...":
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
        elif last and (effect := _effect(tool, key, last)):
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


def _effect(tool: str, key: str, last: str) -> str | None:
    effects = EFFECTS.get(tool, {})
    if tool == "vitest" and ".coverage." in f".{key}":
        return effects.get(f"coverage.{last}") or (FLOOR if effects.get(last) == FLOOR else None)
    if tool == "vitest" and not f".{key}".endswith(f".test.{last}"):
        return None
    if (tool == "mypy" and "mypy-" in key) or (
        tool == "cargo" and key.startswith(("bench.", "example.", "features.", "profile.test"))
    ):
        return None
    return effects.get(last)
