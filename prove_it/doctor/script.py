"""Read a shell script for plain signs that it always exits 0. In doubt, it can fail."""

import re

from prove_it.starter.statements import OtherShape, Statement, statements

_NEVER_FAIL = ("true", ":", "echo", "printf", "set", "export", "cd", "sleep", "pwd", "date", "check()", "fi", "}")
_FORGIVEN = re.compile(r"\|\|\s*(true|:|exit 0|echo\b[^;&|]*)[\s;]*$")
_MAY_EXIT_RED = re.compile(r"\b(exit\b(?! +0\b)|exec\b|trap\b|source\b)|^\s*\. ")
_ERREXIT = re.compile(r"(?:^\s*set|^#!\S+(?: \w+)?)\b.* (?:-[a-z]*e[a-z]*|-o errexit)\b")


def can_fail(script: str) -> bool:
    try:
        lines = _commands(script)
    except OtherShape:
        return True
    errexit, last_may_fail = bool(_ERREXIT.search(script.partition("\n")[0][:200])), False
    for line in lines:
        if line.bare.rstrip("; \n") == "exit 0":  # not indented, so in no branch
            return False
        errexit = errexit or bool(_ERREXIT.search(line.bare[:200]))
        last_may_fail = _may_fail(line.words, line.bare) or line.words[0] in ("fi", "}")
        if _is_real_check(line) or _MAY_EXIT_RED.search(line.bare) or (errexit and _may_fail(line.words, line.bare)):
            return True
    return last_may_fail


def check_names(script: str) -> list[str]:
    try:
        return [line.words[1] for line in _commands(script) if _is_real_check(line)]
    except OtherShape:
        return []


def _commands(script: str) -> list[Statement]:
    return [line for line in statements(script) if line.words and "PROVE_IT_LIB" not in line.text]


def _is_real_check(line: Statement) -> bool:
    """A red check makes the run red, whatever follows it."""
    command = [word for word in line.words[2:] if not word.startswith("--")]
    return line.words[0] == "check" and bool(command) and _may_fail(command, "")


def _may_fail(words: list[str], bare: str) -> bool:
    trivial = words[0] in _NEVER_FAIL and (words[0] == "check()" or not re.search(r"[;|]|&&", bare))
    return not trivial and not _FORGIVEN.search(bare[-200:])
