"""pytest and unittest."""

from __future__ import annotations

import re

from prove_it.rules import flow
from prove_it.rules.finding import SELECTION_NARROWED, SUCCESS_FORCED, TEST_SKIPPED
from prove_it.rules.languages import FALSE, TRUE, Language, Tripwire, Unit
from prove_it.rules.source import DOUBLE_QUOTED, SINGLE_QUOTED, Source, statement_end

TRIPLE = r'"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*(?:""")?'
SET_UP = ("setUp", "setup", "asyncSetUp")
CONDITION = (
    r"getoption|getini|environ|sys\.(?:platform|version)|platform\.|os\.name|ImportError|\bPY\w+|find_spec|which\("
)


def units(path: str, raw: str, source: Source) -> list[Unit]:
    # Of two functions with one name, only the last exists.
    return list({unit.label: unit for unit in _members(path, source, "", (), 0)}.values())


def _members(path: str, source: Source, scope: str, inherited: tuple[str, ...], depth: int) -> list[Unit]:
    statements = _statements(source)
    shared = inherited + _shared_marks(statements)
    aliases = _aliases(statements)
    found: list[Unit] = []
    marks: tuple[str, ...] = ()
    for part in statements:
        if part.code.startswith("@"):
            mark = aliases.get(part.text.strip(), part.text.strip())
            marks += (re.sub(r"(?<=if\()\w+(?=,)", lambda name: aliases.get(name[0], name[0]), mark),)
            continue
        if head := re.match(r"(?:async +)?def +(\w+)", part.code):
            is_test = head[1].startswith("test") and not any("fixture" in mark[:20] for mark in marks)
            own = aliases.get(f"{head[1]}.__test__")
            body = part.cut(head.end(), len(part.code))
            found.append(Unit(path, scope, head[1], body, shared + marks + ((own,) if own else ()), is_test))
        elif depth < 8 and (head := re.match(r"(?:class +(\w+)|if |else|try)[^:]*:", part.code)):
            name = "::".join(filter(None, (scope, head[1])))
            guard = () if head[1] or not head[0].startswith("if") else (f"runs {head[0]}",)
            inside = _members(path, part.cut(head.end(), len(part.code)), name, shared + marks + guard, depth + 1)
            for unit in inside:
                unit.is_test = unit.is_test and _is_collected(head)
            found += inside
        marks = ()
    return found


def _statements(source: Source) -> list[Source]:
    """The statements at the indentation of the first one, each with all that hangs below it."""
    first = re.search(r"\n( *|\t*)[^\s]", source.code)
    if not first or len(first[1]) > 64:
        return []
    starts = [match.end() for match in re.finditer(rf"\n{first[1]}(?=[^\s)\]}}])", source.code)]
    return [source.cut(start, end) for start, end in zip(starts, [*starts[1:], len(source.code)], strict=False)]


def _is_collected(head: re.Match[str]) -> bool:
    name, inherits = head[1], "(" in head[0] and not head[0].endswith(("():", "(object):"))
    return not name or name.startswith("Test") or inherits or any(word in name for word in ("Mixin", "Base"))


def _shared_marks(statements: list[Source]) -> tuple[str, ...]:
    """What skips a whole module or class."""
    marks: list[str] = []
    autouse = False
    for part in statements:
        if part.code.startswith(("pytestmark", "__test__")):
            marks.append(part.text[: statement_end(part.code, 0)].strip())
        elif "kip" in part.code and not part.code.startswith(("@", "class ")):
            function = re.match(r"(?:async +)?def +(\w+)", part.code)
            if not function or autouse or function[1].startswith(SET_UP):
                marks += flow.skip_marks(part, LANGUAGE)
        autouse = part.code.startswith("@") and "autouse=True" in part.code
    return tuple(marks[:20])


def _aliases(statements: list[Source]) -> dict[str, str]:
    """Marks that go by another name, and functions that are hidden from collection."""
    aliases = {}
    for part in statements:
        if match := re.match(r"(\w+) *= *((?:pytest\.mark|unittest)\.[\s\S]*)", part.text):
            aliases[f"@{match[1]}"] = f"@{match[2].strip()}"
        elif match := re.match(r"(\w+) = (True|False)\b", part.code):
            aliases[match[1]] = match[2]
        elif match := re.match(r"(\w+\.__test__) *= *False", part.code):
            aliases[match[1]] = "__test__ = False"
    return aliases


LANGUAGE = Language(
    literals="|".join((r"#[^\n]*", TRIPLE, TRIPLE.replace('"', "'"), DOUBLE_QUOTED, SINGLE_QUOTED)),
    units=units,
    assertion=r"\bassert\b|\b_?(?:assert|check|verify|expect)\w*\(|\b(?:raises|warns|fail|deprecated_call)\("
    r"|\braise AssertionError",
    skip_call=r"\b(?:pytest\.(?:skip|xfail|importorskip)|skipTest|SkipTest)\b|(?<![\w.@])(?:skip|xfail)\(",
    off_mark=r"^(?:@|pytestmark[^\n]{0,200}?[\s\[,(]{0,40})(?:\w+\.){0,3}\b(?:skip\b|expectedFailure"
    rf"|xfail\b(?!\(\s*(?!(?:reason|strict|raises|run) ?=)[^\s)])"
    rf"|(?:skip[iI]f|xfail)\(\s*(?:condition=)?{TRUE}\s*[,)]|skipUnless\(\s*{FALSE}\s*,)"
    r"|^@[\w.]*parametrize\([^()\[\]]*, \[\]\)"
    rf"|^__test__ *= *False|^runs if {FALSE}:",
    skip_mark=r"(?i)skip|xfail|^runs if|^@(?:needs|requires?|only)_",
    hollow=r"^assert \(.*, \"+\)$",
    vague=r"^assert (?:(?!not |.* (?:in|is) )[^=<>]+|[^=<>]+ (?:is not|!=) None|[^=<>]+ >=? 0|.* or .*)(?:, f?\"+)?$"
    r"|^assert type\(\w+\) (?:==|is) \w+$"
    r"|^assert(?:IsNotNone|IsInstance)\(|^assertTrue\([^=<>]+\)$|^(?:raises|assertRaises)\(.*\b(?:Base)?Exception\b(?!.*match)",
    shadow=r"\n(?:del test_\w+|test_\w+ = (?:None|lambda))"
    r"|def assert(?:Equal|True|False|In|Raises)\(self|def run\(self, result"
    r"|except AssertionError:\s*(?:pass|return)\b",
    swallow=r"\n(?: {4}|\t)yield\n(?=\s*assert)|\n\s{1,40}(?:\w+ = )?lambda: self\.assert|"
    r"\bdef (\w+)\(\):\s+assert(?![\s\S]{0,2000}\b\1\b)|"
    r"\bexcept\b(?![^:\n]{0,80}(?:Import|NotFound|OS|Permission|Stop|Cancel))[^:\n]{0,80}:\s*"
    r"(?:pass|return|continue|\.\.\.|pytest\.(?:skip|xfail)|print|warnings\.)|\bsuppress\((?!\w*(?:NotFound|OS))",
    table=r"parametrize\(\s*(?:\"+|[(\[][\", ]*[)\]]),\s*[\[(]|\bfor [\w, ()]{1,80} in [\[(]|(?:cases|tests) = [\[(]",
    definition=r"\n[ \t]*(?:(?:async +)?def|class) +(\w+)|\n(\w+) *[:=]",
    indented=True,
    tripwires=(
        Tripwire(SELECTION_NARROWED, "collect_ignore", r"collect_ignore(?:_glob)?\b[^\n]*", CONDITION),
        Tripwire(SELECTION_NARROWED, "pytest_ignore_collect", r"def pytest_ignore_collect\b", CONDITION),
        Tripwire(
            SELECTION_NARROWED,
            "pytest_collection_modifyitems",
            r"items(?:\[:\] *= *(?!sorted)|\.(?:remove|pop|clear)\()[^\n]*|del items\[",
            rf"{CONDITION}|\bsorted\(",
        ),
        Tripwire(TEST_SKIPPED, "add_marker", r"add_marker\((?=[^\n]{0,80}(?:skip|xfail))[^\n]*", CONDITION),
        Tripwire(SUCCESS_FORCED, "exit status", r"exitstatus *= *(?:0|[\w.]{0,40}OK)|os\._exit\(0\)|testsfailed = 0"),
        Tripwire(SUCCESS_FORCED, "exit", r"pytest\.exit\([^\n]{0,200}\b0\)|TestCase\.(?:assert|fail)\w* = "),
        Tripwire(
            SUCCESS_FORCED, "test call", r"def pytest_(?:pyfunc_call|runtestloop|runtest_protocol)\b", "async|yield"
        ),
        Tripwire(
            SUCCESS_FORCED, "test call", r"def pytest_runtest_call\b(?=[^@]{0,400}except)|\.(?:obj|runtest) = lambda"
        ),
        Tripwire(SUCCESS_FORCED, "outcome", r"\.outcome *= *[\"'](?:passed|skipped)|\.force_result\(|\.excinfo = None"),
    ),
)
