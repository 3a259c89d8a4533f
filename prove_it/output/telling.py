"""The lines of unknown output that most likely say what went wrong."""

from __future__ import annotations

import re

from prove_it.base.redact import redact
from prove_it.base.text import plain
from prove_it.output.pages import holds, shapes

MAX_LINES = 20
WIDTH = 300
TAIL = 30_000  # characters at the end of the output in which its last lines are sought
_EDGE = 2_000  # longer than a secret, so that dropping this much at a cut leaves no part of one

_HINTS = (
    *("fail", "error", "fatal", "panic", "exception", "assert", "expected", "not ", "no such", "denied", "refused"),
    *("abort", "segmentation", "killed", "timed out", "mismatch", "err!", "***", "\u2717", "\u2718", "\u274c"),
)
_WORD = (
    r"(?i)(?<![\w/.=-])(?:fail(?:s|ed|ing|ures?)?|[a-z]{0,40}?(?:errors?|exception)|fatal|panic(?:ked)?|assertion"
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
    r"^\W*+(?:FAIL(?:URES|ED \(.*)?|ERRORS|failures:|failing tests:|Failed \w+ \d+|\d+ failing)\W*+$"
    r"|^ ?FAIL\s++[^\s:]*[./]|^ *+--- FAIL|^[\W\u2139]*+(?:\d+ (?:failed|errors?|problems?)\b|fail \d+$)"
    r"|^ *+(?:Tests?(?: Files| Suites)?:? ++\d|Found \d+ error|test result:|[\u2715\u00d7\u276f\u2192])"
    r"|^error: (?:\w*test failed|could not compile|\d+ targets? failed)|^!!!|^For more info|^panic\(|^Summary of all"
    r"| (?:\.\.\.|---) (?:FAIL|FAILED|ERROR)$"
    r"|^ {2,}[a-z][a-z ]*+$"  # the title of a suite, such as "on failure"
)


class Telling:
    """Collects telling lines by shape, so that a million that differ only in numbers cannot crowd out another."""

    def __init__(self) -> None:
        self._loud: dict[str, list[tuple[int, str]]] = {}
        self._quiet: dict[str, list[tuple[int, str]]] = {}
        self._seen = 0

    def add(self, text: str) -> None:
        lower = text.lower()
        if hints := [hint for hint in _HINTS if holds(lower, hint)]:
            lines = text.split("\n")
            for number in _candidates(lower, hints) if len(lines) > 1000 else range(len(lines)):
                self._consider(self._seen + number, _around(lines[number], hints))
            self._seen += len(lines)

    def _consider(self, number: int, line: str) -> None:
        if re.search(_PASSING, line) or not re.search(_WORD, re.sub(_NOTHING_WRONG, "", line)):
            return
        kept = self._loud if re.search(_LOUD, line) else self._quiet
        alike = kept.setdefault(re.sub(r"\d+", "0", line), [])
        if len(alike) < MAX_LINES and all(line != other for _, other in alike):
            alike.append((number, line))
        if len(kept) > 2 * MAX_LINES:
            del kept[list(kept)[MAX_LINES]]

    def lines(self, room: int, beside_facts: bool) -> list[str]:
        """One of each shape before a second of any; loud before quiet; the first and the last before the middle."""
        chosen: list[tuple[int, str]] = []
        for rank in range(MAX_LINES):
            for kept in (self._loud, self._quiet):
                found = [alike[rank] for alike in kept.values() if rank < len(alike)]
                fresh = [each for each in found if not (beside_facts and re.search(_ONLY_REPEATS, each[1]))]
                chosen += _ends(fresh, room - len(chosen))
        return [shown(line) for _, line in sorted(chosen)]


def _candidates(lower: str, hints: list[str]) -> list[int]:
    """The number of the first line of each shape that holds a hint. No Python runs for the lines that repeat."""
    lines = shapes(lower)
    numbers = dict(zip(reversed(lines), range(len(lines) - 1, -1, -1), strict=True))
    return sorted({numbers[shape] for hint in map(str.encode, hints) for shape in numbers if hint in shape})


def _ends(items: list[tuple[int, str]], room: int) -> list[tuple[int, str]]:
    return items if len(items) <= room else items[: room - room // 2] + items[len(items) - room // 2 :]


def _around(line: str, hints: list[str]) -> str:
    """Of a long line, only what is near the first hint."""
    if len(line) <= 2 * WIDTH:
        return line
    lower = line.lower()
    at = min((lower.find(hint) for hint in hints if hint in lower), default=-1)
    return excerpt(line, at - WIDTH, at + WIDTH) if at >= 0 else ""


def excerpt(text: str, start: int, end: int) -> str:
    """About that slice, redacted with enough around it that no secret is cut in two."""
    cut_before, cut_after = start > _EDGE, end + _EDGE < len(text)
    text = redact(plain(text[max(start - _EDGE, 0) : end + _EDGE]))
    edge = min(_EDGE, len(text) * 4 // 9)
    return text[edge if cut_before else 0 : len(text) - edge if cut_after else None]


def shown(line: str) -> str:
    """Plain, redacted, and only then cut to its telling part and its end."""
    line = redact(plain(line)).rstrip()
    if len(line) <= WIDTH:
        return line
    word = re.search(_WORD, line)
    start = max(word.start() - WIDTH // 4, 0) if word else 0
    if len(line) - start < WIDTH:
        return "…" + line[1 - WIDTH :]
    return ("…" if start else "") + line[start : start + WIDTH * 2 // 3] + "…" + line[2 - WIDTH // 3 :]


def last_lines(text: str, room: int) -> list[str]:
    """Redacted as one text, because a private key spans lines."""
    lines = excerpt(text, len(text) - TAIL + 2 * _EDGE, len(text)).split("\n")
    return [shown(line) for line in [line for line in lines if line.strip()][-room:]]
