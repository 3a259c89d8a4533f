"""Which program a shell step runs, behind its wrappers, and what kind of check that is."""

from __future__ import annotations

import re

from prove_it.base.record import Record
from prove_it.evidence.weakening import paths
from prove_it.evidence.weakening.shell import Step

TESTS, LINT, TASK, PROBE, OTHER, CHORE = "tests", "lint", "task", "probe", "other", "chore"
CHECKS = (TESTS, LINT, TASK)

KINDS = {
    program.replace("+", " "): kind
    for kind, programs in {
        TESTS: "pytest unittest nose2 nosetests tox nox jest vitest mocha ava tap tape jasmine karma playwright bats "
        "node+--test bun+test deno+test go+test gotestsum richgo cargo+test cargo+nextest ctest rspec phpunit "
        "coverage+report nyc+check-coverage c8+check-coverage",
        LINT: "ruff flake8 pylint black isort mypy pyright ty pre-commit eslint prettier biome oxlint standard xo tsc "
        "tsd go+vet gofmt golangci-lint staticcheck cargo+clippy cargo+fmt cargo+check shellcheck",
        PROBE: "test [ [[ grep diff cmp",
        CHORE: "true : echo printf exit return set trap cd pushd popd export local unset shift source . rm rmdir mkdir "
        "cp mv ln touch chmod chown cat tee sleep wait kill pkill docker docker-compose git pip pip3 apt apt-get brew "
        "curl wget which command type hash read find ls sed awk tr cut sort head tail wc for case open rimraf",
    }.items()
    for program in programs.split()
}
ALIASES = {"py.test": "pytest", "_mocha": "mocha", "gmake": "make", "just": "make", "task": "make", "tsgo": "tsc"}
WRAPPERS = {"env", "exec", "time", "sudo", "nice", "timeout", "npx", "bunx", "uvx", "cross-env", "xvfb-run", "dotenv"}
LAUNCHERS = {"uv", "poetry", "pipenv", "pdm", "hatch", "coverage", "bundle"}  # followed by run or exec
MEASURERS = ("nyc", "c8", "istanbul")
INTERPRETERS = r"(?:ba|z|da)?sh|python[\d.]*|node|tsx|ts-node|source|\."
PACKAGE_MANAGERS = ("npm", "yarn", "pnpm", "bun")


class Call(Record):
    program: str  # such as "pytest", "go test", "make lint" or "scripts/check.sh"
    kind: str
    arguments: list[str]
    step: Step
    label: str = ""  # the NAME of a `check NAME COMMAND` line


def call(step: Step) -> Call:
    words, label = step.words[:300], ""
    if words[0] == "check" and len(words) > 2:
        label, words = words[1], words[2:]
    rest = _unwrapped(words)
    program, arguments = _program(rest) if rest else (":", [])
    if _base(words[0]) in MEASURERS:  # their options come before the program's
        arguments = [
            word for word in words[: len(words) - len(rest)] if word.startswith("--") or word.isdigit()
        ] + arguments
    kind = KINDS.get(program) or (TASK if paths.is_check_name(program.removeprefix("./")) else OTHER)
    return Call(
        program, TASK if label and kind not in CHECKS and not step.is_harmless else kind, arguments, step, label
    )


def _unwrapped(words: list[str]) -> list[str]:
    for index, word in enumerate(words):
        name, previous = _base(word), _base(words[index - 1]) if index else ""
        following = words[index + 1] if index + 1 < len(words) else ""
        if name in MEASURERS and following == "check-coverage":
            return words[index:]
        is_option = word.startswith("-") or re.match(r"\w+=|\d+[sm]?$", word)
        is_launcher = name in (*LAUNCHERS, *PACKAGE_MANAGERS) and (
            following in ("exec", "dlx") or (following == "run" and name in LAUNCHERS)
        )
        is_verb = word in ("run", "exec", "dlx", "cover") and previous in (*LAUNCHERS, *PACKAGE_MANAGERS, *MEASURERS)
        is_interpreter = re.fullmatch(INTERPRETERS, name) and following and not (name == "node" and "--test" in words)
        is_value = (
            previous.startswith("--")
            and "=" not in previous
            and following
            and name not in KINDS
            and "/" not in word
            and name not in PACKAGE_MANAGERS
            and name not in ("go", "cargo", "make", "git")
            and not re.fullmatch(INTERPRETERS, name)
            and previous != "--parallel"
        )
        if not (is_option or is_launcher or is_verb or is_interpreter or is_value or name in (*WRAPPERS, *MEASURERS)):
            return words[index:]
    return []


def _program(words: list[str]) -> tuple[str, list[str]]:
    name, rest = _base(words[0]), words[1:]
    name = ALIASES.get(name, name)
    for index, word in enumerate(rest if name == "node" else rest[:2]):
        if f"{name} {word}" in KINDS:
            return f"{name} {word}", rest[:index] + rest[index + 1 :]
    operands = [
        word for word in rest if not word.startswith("-") and "=" not in word and word not in ("run", "run-script")
    ]
    if name in PACKAGE_MANAGERS and operands and KINDS.get(operands[0]) in (TESTS, LINT):
        return operands[0], rest[rest.index(operands[0]) + 1 :]
    if name in ("make", *PACKAGE_MANAGERS) and operands:
        task = next(filter(paths.is_check_name, operands), operands[0])
        if operands[0] not in ("ci", "install", "i", "add"):
            return f"{'make' if name == 'make' else 'npm'} {task}", [word for word in rest if word not in (task, "run")]
    is_installed = "/" not in words[0] or "bin/" in words[0] and name in KINDS and name != "test"
    return (name if is_installed else words[0].removeprefix("./")), rest


def _base(word: str) -> str:
    return word.rpartition("/")[2]
