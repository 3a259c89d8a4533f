"""The lines of unknown output that most likely say what went wrong."""

from __future__ import annotations

import re

from prove_it.base.redact import redact
from prove_it.base.text import plain
from prove_it.evidence.output.pages import holds

MAX_LINES = 20
WIDTH = 300
_KEPT = 5_000  # characters of a long line kept on each side until it is redacted

_HINTS = (
    *("fail", "error", "fatal", "panic", "exception", "assert", "expected", "not ", "no such", "denied", "refused"),
    *("abort", "segmentation", "killed", "timed out", "mismatch", "err!", "***", "\u2717", "\u2718", "\u274c"),
)
_WORD = (
    r"(?i)(?<![\w/.=-])(?:fail(?:s|ed|ing|ures?)?|\w{0,40}?(?:errors?|exception)|fatal|panic(?:ked)?|assertion"
    r"|(?:un)?expected|not (?:ok|found|met)|(?:can|could |does )not|no such|denied|refused|abort(?:ed|ing)?"
    r"|segmentation fault|killed|timed out|mismatch)(?![\w/-]|\.\w)|ERR!|: \*\*\* |[\u2717\u2718\u274c]"
)
_LOUD = r"FAIL|ERROR|FATAL|^\W*+(?i:error|fatal|fail|panic|not ok)|(?:Error|Exception|error):|not found"
_NOTHING_WRONG = (
    r"(?i)\b(?:0|no|zero|without)(?: \w+)?? (?:errors?|fail\w*+|exceptions?)|\b(?:errors?|fail\w*+)[:=]? *+(?:0|none)\b"
)
_PASSING = (
    r"^\s*+(?:[\u2713\u2714\u221a\u25cb\u2193]|(?:ok|OK|PASS(?:ED)?|SKIP(?:PED)?|XFAIL)\b|\[ *+(?:OK|PASS|RUN) *+\]"
    r"|--- (?:PASS|SKIP)|=== [A-Z]+ |# Subtest)| (?:PASSED|SKIPPED|XFAIL)\b"
    r"|\.\.\. ?(?:ok|OK|ignored|skipped|expected failure)|\bnot ok .* # TODO"
)
_ONLY_REPEATS = (  # what tools print around the failures that became Facts
    r"^\W*+(?:FAIL(?:URES|ED \(.*)?|ERRORS|failures:|failing tests:|Failed \w+ \d+|fail \d+|\d+ failing)\W*+$"
    r"|^ ?FAIL\s++[^\s:]*[./]|^ *+--- FAIL|^\W*+\d+ (?:failed|errors?|problems?)\b|^ *+(?:Tests?|Found \d+|test result)\b"
    r"|^ *+[\u2715\u00d7\u276f\u2192]|^error: (?:\w*test failed|could not compile|\d+ targets? failed)|^!!!|^For more info"
)


class Telling:
    """Keeps the first and the last few telling lines, the loud ones apart, and one of each that differ in numbers."""

    def __init__(self) -> None:
        self._loud: dict[str, tuple[int, str]] = {}
        self._quiet: dict[str, tuple[int, str]] = {}
        self._seen = 0

    def add(self, text: str) -> None:
        lower = text.lower()
        hints = [hint for hint in _HINTS if holds(lower, hint)]
        if not hints:
            return
        lines = text.split("\n")
        shapes = lower.encode(errors="replace").translate(_ONE_DIGIT, b"0").split(b"\n")
        numbers = dict(zip(reversed(shapes), range(len(shapes) - 1, -1, -1), strict=True))
        found = {numbers[shape] for hint in map(str.encode, hints) for shape in numbers if hint in shape}
        for number in sorted(found):
            self._consider(lines, number, hints)
        self._seen += len(lines)

    def _consider(self, lines: list[str], number: int, hints: list[str]) -> None:
        line = _around(lines[number], hints)
        if re.search(_PASSING, line) or not re.search(_WORD, re.sub(_NOTHING_WRONG, "", line)):
            return
        kept = self._loud if re.search(_LOUD, line) else self._quiet
        kept.setdefault(re.sub(r"\d+", "0", line), (self._seen + number, line))
        if len(kept) > 3 * MAX_LINES:
            del kept[list(kept)[len(kept) // 2]]

    def lines(self, room: int, beside_facts: bool) -> list[str]:
        chosen: list[tuple[int, str]] = []
        for kept in (self._loud, self._quiet):
            fresh = [each for each in kept.values() if not (beside_facts and re.search(_ONLY_REPEATS, each[1]))]
            chosen += _ends(fresh, room - len(chosen))
        return [shown(line) for _, line in sorted(chosen)]


_ONE_DIGIT = bytes.maketrans(b"23456789", b"11111111")


def _ends(items: list[tuple[int, str]], room: int) -> list[tuple[int, str]]:
    return items if len(items) <= room else items[: room - room // 2] + items[len(items) - room // 2 :]


def _around(line: str, hints: list[str]) -> str:
    """Of an endless line, the whole words near the first hint."""
    if len(line) <= 2 * _KEPT:
        return line
    lower = line.lower()
    at = min((lower.find(hint) for hint in hints if hint in lower), default=0)
    return line[max(at - _KEPT, 0) : at + _KEPT]


def shown(line: str) -> str:
    """Plain, redacted, and only then cut to its telling part and its end."""
    line = redact(plain(line)).rstrip()
    if len(line) <= WIDTH:
        return line
    word = re.search(_WORD, line[: 2 * _KEPT])
    start = max(word.start() - WIDTH // 4, 0) if word else 0
    if len(line) - start < WIDTH:
        return "…" + line[1 - WIDTH :]
    return ("…" if start else "") + line[start : start + WIDTH * 2 // 3] + "…" + line[2 - WIDTH // 3 :]


def last_lines(text: str, room: int) -> list[str]:
    """Redacted as one text, because a private key spans lines."""
    return [shown(line) for line in [line for line in redact(plain(text)).split("\n") if line.strip()][-room:]]
