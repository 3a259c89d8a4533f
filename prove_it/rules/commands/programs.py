"""Which program a shell step runs, behind its wrappers, and what kind of check that is."""

import re

from prove_it.base.record import Record
from prove_it.rules import paths
from prove_it.syntax.steps import ShellStep

TESTS, LINT, TASK, PROBE, OTHER, CHORE = "tests", "lint", "task", "probe", "other", "chore"
CHECKS = (TESTS, LINT, TASK)

KINDS = {
    program.replace("+", " "): kind
    for kind, programs in {
        TESTS: "pytest unittest nose2 nosetests tox nox jest vitest mocha ava tap tape jasmine karma playwright bats "
        "node+--test bun+test deno+test go+test gotestsum richgo cargo+test cargo+nextest ctest rspec phpunit "
        "dotnet+test mvn mvnw gradle gradlew rake pest cargo+llvm-cov cargo+tarpaulin coverage+report "
        "nyc+check-coverage c8+check-coverage",
        LINT: "ruff flake8 pylint black isort mypy pyright ty pre-commit eslint prettier biome oxlint standard xo tsc "
        "tsd go+vet gofmt golangci-lint staticcheck cargo+clippy cargo+fmt cargo+check shellcheck rubocop phpstan",
        PROBE: "test [ [[ grep egrep rg diff cmp",
        CHORE: "true : echo printf exit return set trap cd pushd popd export local unset shift rm rmdir mkdir "
        "cp mv ln touch chmod chown cat tee sleep wait kill pkill docker docker-compose git pip pip3 apt apt-get brew "
        "curl wget which command type hash read find ls sed awk tr cut sort head tail wc for case open rimraf "
        "date mktemp dirname basename pwd declare readonly alias umask shopt break continue",
    }.items()
    for program in programs.split()
}
ALIASES = {"py.test": "pytest", "_mocha": "mocha", "tsgo": "tsc", "c8": "nyc", "istanbul": "nyc"}
TASK_RUNNERS = dict.fromkeys(("make", "gmake", "just", "task"), "make") | dict.fromkeys(
    ("npm", "yarn", "pnpm", "bun"), "npm"
)
WRAPPER = (
    r"(?:(?:uv|poetry|pipenv|pdm|hatch|coverage) run|(?:npm|pnpm|yarn|bundle) (?:exec|dlx)|istanbul cover"
    r"|env|exec|time|sudo|nice|timeout|npx|bunx|uvx|cross-env|xvfb-run|dotenv|(?:nyc|c8)(?! check-coverage)"
    r"|(?:ba|z|da)?sh|python[\d.]*|node(?!.* --test\b)|tsx|ts-node|source|\.) "
)
FORMATTERS = ("black", "isort", "prettier", "gofmt", "cargo fmt")
CHECKING_MODES = {"--check", "--check-only", "--diff", "--list-different", "-c", "-l", "-d"}
HOUSEKEEPING = (
    r"(?i)install|\bci\b|sync|drop|create|migrat|seed|clean|reset|gen(?:erate)?\b|fmt|format|set_?up|fix"
    r"|activate|serve|start"
)
KNOWN = {program.partition(" ")[0] for program, kind in KINDS.items() if kind in CHECKS} | {*ALIASES, *TASK_RUNNERS}


class Invocation(Record):
    program: str  # such as "pytest", "go test", "make lint" or "scripts/check.sh"
    kind: str
    arguments: list[str]
    step: ShellStep
    measuring: list[str]  # an nyc or c8 in front of the program, with its options

    @property
    def name(self) -> str:
        return self.step.label or self.program


def call(step: ShellStep) -> Invocation:
    words = list(step.words)
    rest = _unwrapped(words)
    program, arguments = _program(rest or [":"])
    measuring = words[: len(words) - len(rest)] if {"nyc", "c8"} & {*map(_base, words[:2])} else []
    kind = KINDS.get(program) or _kind_of_task(program)
    if program == "git" and {"--check", "--exit-code", "--quiet", "grep"} & {*arguments}:
        kind = PROBE
    elif re.fullmatch(r"pass|(?:exit|print|process\.exit)\(.*|", program) or re.match(r"\w+\+?=", program):
        kind = CHORE  # python -c pass
    return Invocation(program, kind, arguments, step, measuring)


def is_housekeeping(call: Invocation) -> bool:
    """Whether it prepares or tidies, and judges nothing."""
    if call.kind == LINT:
        is_formatter = call.program in FORMATTERS or "format" in call.arguments[:1]
        return is_formatter and CHECKING_MODES.isdisjoint(call.arguments)
    return call.kind == OTHER and bool(re.search(HOUSEKEEPING, " ".join([call.program, *call.arguments[:2]])))


def _kind_of_task(name: str) -> str:
    if not paths.is_check_name(name):
        return OTHER
    return LINT if "lint" in name and "test" not in name else TASK


def _unwrapped(words: list[str]) -> list[str]:
    for _ in range(8):
        words = _from_program(words)
        wrapper = re.match(WRAPPER, " ".join([_base(words[0]), *words[1:20]])) if words else None
        if not wrapper:
            break
        words = words[wrapper[0].count(" ") :]
    return words


def _from_program(words: list[str]) -> list[str]:
    """Step over variables and options. What follows an option may be its value, so a known program wins."""
    plain = [index for index, word in enumerate(words) if not re.match(r"-|\w+=|\d+[sm]?$", word)]
    if plain and plain[0] and words[plain[0] - 1].startswith("-") and "=" not in words[plain[0] - 1]:
        plain = [index for index in plain if _base(words[index]) in KNOWN] or plain
    return words[plain[0] :] if plain else []


def _program(words: list[str]) -> tuple[str, list[str]]:
    name, rest = _base(words[0]), [word for word in words[1:] if not word.startswith("+")]  # cargo +nightly
    for word in rest if name == "node" else rest[:1]:
        if f"{name} {word}" in KINDS:
            return f"{name} {word}", [other for other in rest if other != word]
    operands = [word for word in rest if not re.match(r"-|\w+=|run$|run-script$", word)]
    if name in TASK_RUNNERS and operands and operands[0] not in ("ci", "install", "i", "add"):
        if TASK_RUNNERS[name] == "npm" and KINDS.get(operands[0]) in (TESTS, LINT):
            return operands[0], rest[rest.index(operands[0]) + 1 :]
        task = next(filter(paths.is_check_name, operands), operands[0])
        return f"{TASK_RUNNERS[name]} {task}", [word for word in rest if word not in (task, "run")]
    is_installed = "/" not in words[0] or name in KNOWN
    return (ALIASES.get(name, name) if is_installed else words[0].removeprefix("./")), rest


def _base(word: str) -> str:
    return word.rpartition("/")[2]
