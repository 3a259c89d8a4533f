"""jest, vitest, mocha, jasmine, ava and node:test, in JavaScript and TypeScript."""

from __future__ import annotations

import re

from prove_it.evidence.weakening import flow
from prove_it.evidence.weakening.finding import SUCCESS_FORCED
from prove_it.evidence.weakening.languages import FALSE, TRUE, Language, Tripwire, Unit
from prove_it.evidence.weakening.source import DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT, Source, closers

TEMPLATE = r"`[^`\\]*(?:\\[\s\S][^`\\]*)*`?"
REGEX = r"/(?:(?<=[(,=:\[!]/)|(?<=[(,=:&|] /))(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*\]?)*/?"
CALL = (
    r"(?<![\w.$])(?:(?:Deno\.)?([xf]?(?:it|test|specify|describe|context|suite)|before(?:Each|All)?)"
    r"((?:\.\w+){0,4}) ?(\"*)|function +([\w$]+) *)\("
)
SUITES = ("describe", "context", "suite")
MODIFIERS = set(
    "skip only todo each for concurrent sequential serial failing fails skipIf runIf if fixme fail describe".split()  # noqa: SIM905
)
CURRIED = ("each", "for", "skipIf", "runIf", "if")
DEEPEST = 20


def units(path: str, raw: str, source: Source) -> list[Unit]:
    ends = closers(source.code, "(")
    found: list[Unit] = []
    suites: list[tuple[int, str, list[str]]] = [(len(source.code) + 1, "", [])]
    around: list[list[list[str]]] = []
    read_to = 0
    for call in re.finditer(CALL, source.code):
        modifiers = (call[2] or "").split(".")[1:]
        if call.start() < read_to or not MODIFIERS.issuperset(modifiers):
            continue
        while suites[-1][0] <= call.start():
            suites.pop()
        opening = call.end() - 1
        if call[4]:
            found.append(Unit(path, "", call[4], _function(source, ends[opening]), (), False))
            around.append([])
            continue
        if modifiers and modifiers[-1] in CURRIED and source.code.startswith("(", ends[opening]):
            opening = ends[opening]
        if call[1].startswith("before"):
            read_to = ends[opening]
            suites[-1][2].extend(
                flow.skip_marks(source.cut(opening, read_to), LANGUAGE)[: DEEPEST - len(suites[-1][2])]
            )
            continue
        title, marks, start = _head(source, call.start(), opening, ends[opening])
        if (call[1].endswith(SUITES) or "describe" in modifiers) and len(suites) < DEEPEST:
            suites.append((ends[opening], title, marks))
            read_to = start
        else:
            read_to = ends[opening]
            scope = " > ".join(suite[1] for suite in suites[1:])
            found.append(Unit(path, scope, title, source.cut(start, read_to), tuple(marks)))
            around.append([suite[2] for suite in suites])
    for unit, lists in zip(found, around, strict=True):  # a `before` hook may come after the tests that it skips
        unit.marks += tuple(mark for marks in lists for mark in marks)
    return found


def _head(source: Source, start: int, opening: int, end: int) -> tuple[str, list[str], int]:
    """A call's title, its modifiers and options, and where the rest begins."""
    head = re.compile(r'\s*("+|[\w.$]*)(?:\s*,\s*(\{[^{}]{0,300}\}))?').match(source.code, opening + 1, end)
    assert head
    title = source.text[head.start(1) : head.end(1)]
    callee = source.text[start:opening].strip()
    marks = [] if callee in ("it", "test", *SUITES) else [callee]
    if head[2]:
        marks.append(source.text[head.start(2) : head.end(2)])
    return (title[1:-1] if head[1].startswith('"') else title)[:300], marks, head.end()


def _function(source: Source, start: int) -> Source:
    """A named function's body, by its indentation; nested ones are cut short so that the work stays linear."""
    end = re.search(r"\n\}|\bfunction +[\w$]|\b(?:it|test|describe)\(", source.code[start : start + 3000])
    return source.cut(start, start + (end.start() if end else 3000))


LANGUAGE = Language(
    literals="|".join((SLASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, TEMPLATE, REGEX)),
    units=units,
    assertion=r"\b(?:assert|expect|check|verify|should)\w*(?:\.\w+){0,2}(?:<[^\n]{0,200}>)?\(|\.should\b"
    r"|\bt\.(?:is|not|ok|notOk|true|false|truthy|falsy|same|like|match|regex|throws\w*|\w*[eE]qual|snapshot)\("
    r"|(?<![\w.])(?:strictEqual|deepEqual|deepStrictEqual|equal|ok|throws)\(",
    skip_call=r"\b(?:this|t|ctx|context)\.(?:skip|todo)\(|(?<![\w.])(?:pending|skip)\(\)|\btest\.(?:skip|fixme)\((?:true)?\)",
    off_mark=r"^x|^[\w.]*\.(?:skip|todo|failing|fails|fail|fixme)\b"
    rf"|^[\w.]*\.(?:skipIf\({TRUE}\)|(?:runIf|if)\({FALSE}\))|^\{{[^{{}}]*\b(?:skip|todo|fails|ignore): *(?:true|['\"`])",
    skip_mark=r"^[\w.]*\.(?:skipIf|runIf|if)\(|^\{[^{}]*\b(?:skip|todo|ignore)\b",
    focus=r"^f(?:it|describe)\b|^[\w.]*\.only\b|^\{[^{}]*\bonly: *true",
    vague=r"\.(?:toBeDefined|toBeTruthy|not\.toBe(?:Null|Undefined))\(\)$|expect\.anything\(\)\)$|\.to\.(?:exist|be\.ok)$"
    r"|^assert(?:\.ok)?\([\w.]+\)$|\.toBeGreaterThanOrEqual\(0\)$|^expect\(typeof ",
    table=r"\.(?:each|for)\(\s*\[|\bof \[|(?:[cC]ases|[tT]ests) = \[",
    definition=r"\b(?:function\*?|class|interface|enum|type) +([\w$]+)|\n(?:export )?(?:const|let|var) +([\w$]+)"
    r"|\.([\w$]+) *= *(?:async )?function|\bexports\.([\w$]+) *=|\n[ \t]{1,4}(?:async |static |get )?([\w$]+)\([^()\n]{0,200}\)[^()\n;]{0,80}\{",
    tripwires=(
        Tripwire(SUCCESS_FORCED, "exit status", r"\bprocess\.(?:exit\(0?\)|exitCode *= *0)", r"\bSIG|\bif\b"),
        Tripwire(SUCCESS_FORCED, "expect", r"\b(?:global(?:This)?\.expect|assert\.\w+) *= *(?:\(|function)[^\n]*"),
    ),
)
