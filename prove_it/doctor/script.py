"""Read a shell script for plain signs that it always exits 0. In doubt, it can fail."""

import re

from prove_it.starter.statements import OtherShape, Statement, statements

_NEVER_FAIL = ("true", ":", "echo", "printf", "set", "export", "cd", "sleep", "pwd", "date")
_BRANCHING = ("if", "case", "for", "while", "until", "{")
_FORGIVEN = re.compile(r"\|\| (true|:|exit 0|echo\b[^&|]*)$")
_MAY_EXIT_RED = re.compile(r"\b(exit\b(?! 0\b)|exec\b|trap\b|source\b)|^\. ")
_ERREXIT = re.compile(r"^(?:set|#!).* ([-+])(?:[a-z]*e[a-z]*|o errexit)\b")


def can_fail(script: str) -> bool:
    try:
        commands = _commands(script)
    except OtherShape:
        return True
    errexit = _errexit(script.partition("\n")[0], False)
    last_may_fail = branched = False
    for words in commands:
        if words == ["exit", "0"] and not branched:
            return False
        errexit, last_may_fail = _errexit(" ".join(words), errexit), _may_fail(words)
        branched = branched or any(word in _BRANCHING for word in words)
        if _is_real_check(words) or _MAY_EXIT_RED.search(" ".join(words)) or (errexit and last_may_fail):
            return True
    return last_may_fail


def check_names(script: str) -> list[str]:
    try:
        return [words[1] for words in _commands(script) if _is_real_check(words)]
    except OtherShape:
        return []


def _commands(script: str) -> list[list[str]]:
    """The words of each command, apart from the two lines that define `check`."""
    lines = [line for line in statements(script) if not re.match(r"check\(\) \(|.*PROVE_IT_LIB", line.text)]
    parts = [(line, part) for line in lines for part in re.finditer(r"[^;]+", line.bare)]
    return [words for line, part in parts if (words := Statement(line.text[slice(*part.span())], part[0]).words)]


def _errexit(command: str, before: bool) -> bool:
    switch = _ERREXIT.search(command[:200])
    return switch[1] == "-" if switch else before


def _is_real_check(words: list[str]) -> bool:
    """A red check makes the run red, whatever follows it."""
    command = [word for word in words[2:] if not word.startswith("--")]
    return words[0] == "check" and bool(command) and command[0] not in _NEVER_FAIL


def _may_fail(words: list[str]) -> bool:
    trivial = words[0] in (*_NEVER_FAIL, "check") and not {"|", "&&"} & set(words)
    return not trivial and words != ["exit", "0"] and not _FORGIVEN.search(" ".join(words)[-200:])
