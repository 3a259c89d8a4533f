"""go test, with or without testify."""

from __future__ import annotations

import re

from prove_it.evidence.weakening.finding import SUCCESS_FORCED
from prove_it.evidence.weakening.languages import Language, Tripwire, Unit
from prove_it.evidence.weakening.source import DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT, Source

FUNCTION = r"\nfunc +(?:\(\w* ?\*?(\w+)\) *)?(\w+)"
# Build tags that the toolchain sets by itself. Any other is off until someone passes -tags.
PLATFORM = r"!|go1|\b(?:linux|darwin|windows|unix|\w*bsd|solaris|plan9|aix|android|ios|js|was\w+|amd64|arm\w*|386|cgo|race|gc)\b"


def units(path: str, raw: str, source: Source) -> list[Unit]:
    constraint = re.search(r"(?m)^// ?(?:go:|\+)build [^\r\n]*", raw.partition("\npackage ")[0])
    marks = (constraint[0],) if constraint else ()
    heads = list(re.finditer(FUNCTION, source.code))
    found = []
    for head, limit in zip(heads, [*(head.start() for head in heads[1:]), len(source.code)], strict=False):
        end = source.code.rfind("\n}", head.end(), limit)
        body = source.cut(head.end(), limit if end < 0 else end + 2)
        is_test = path.endswith("_test.go") and bool(re.match(r"(?:Test(?!Main$)|Fuzz)(?![a-z])", head[2]))
        found.append(Unit(path, head[1] or "", head[2], body, marks, is_test))
    return found


LANGUAGE = Language(
    literals="|".join((SLASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, r"`[^`]*`?")),
    units=units,
    assertion=r"\b(?:(?:t|tb|tt|f)\.(?:Error|Fatal|Fail)\w*|(?:assert|require|is|qt)\.(?!New\b)[A-Z]\w*"
    r"|(?:r|a|s|req|suite)\.(?:No|Not)?(?:Equal|Error|Nil|True|False|Contains|Len|Empty|Zero)\w*"
    r"|(?:assert|check|expect|verify|require|Expect)\w*)\(|(?<![\w.])(?!func\b)\w+\(t,",
    skip_call=r"\b(?:t|tb|tt|f|T\(\))\.Skip(?:f|Now)?\(",
    off_mark=rf"^//(?![^\n]*(?:{PLATFORM}))|^//[^|\n]*(?<!!)\bignore\b",
    skip_mark=r"^//",
    vague=r"^(?:assert|require)\.(?:NotNil|NotEmpty|NotZero)\(",
    table=r"\}\{(?=\s)|(?:\[\]|\])\w+\{(?=\s*\n)",
    definition=r"\nfunc +(?:\([^()\n]*\) *)?(\w+)|\n(?:type|var|const) +(\w+)|\n\t([A-Z]\w*) +[^\s:]",
    tripwires=(
        Tripwire(SUCCESS_FORCED, "TestMain", r"os\.Exit\(0\)", r"Getenv|LookupEnv|testing\.Short|runtime\.GO"),
        Tripwire(SUCCESS_FORCED, "TestMain", r"func TestMain\(", r"\.Run\(\)|\(m[,)]"),
    ),
)
