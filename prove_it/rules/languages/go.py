"""go test, with or without testify."""

from __future__ import annotations

import re

from prove_it.rules.finding import SELECTION_NARROWED, SUCCESS_FORCED
from prove_it.rules.languages import Language, Tripwire, Unit
from prove_it.rules.source import DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT, Source

FUNCTION = r"\nfunc +(?:\(\w* ?\*?(\w+)\) *)?(\w+)"
# Build tags that hold on some everyday machine. Any other is off until someone passes -tags or cross-compiles.
PLATFORM = r"!|go1|\b(?:linux|darwin|windows|unix|amd64|arm64|cgo|race|gc)\b"
SYSTEMS = (
    r"_(linux|darwin|windows|\w+bsd|solaris|plan9|aix|android|ios|js|wasm|386|amd64|arm\d*|mips\w*|s390x)_test\.go$"
)


def units(path: str, raw: str, source: Source) -> list[Unit]:
    marks = tuple(re.findall(r"(?m)^// ?(?:go:|\+)build [^\r\n]*", raw.partition("\npackage ")[0])[:1])
    marks += tuple(f"//go:build {system}" for system in re.findall(SYSTEMS, path[-40:]))
    heads = list(re.finditer(FUNCTION, source.code))
    checked = (part for part in raw.split("\nfunc Example")[1:] if "output:" in part.partition("\n}")[0].lower())
    examples = {"Example" + part.partition("(")[0] for part in checked}
    found = []
    for head, limit in zip(heads, [*(head.start() for head in heads[1:]), len(source.code)], strict=False):
        end = source.code.rfind("\n}", head.end(), limit)
        body = source.cut(head.end(), limit if end < 0 else end + 2)
        is_test = path.endswith("_test.go") and bool(re.match(r"(?:Test(?!Main$)|Fuzz)(?![a-z])", head[2]))
        is_test = is_test or head[2] in examples
        if is_test or not head[2].startswith(("Example", "Benchmark")):
            found.append(Unit(path, head[1] or "", head[2], body, marks, is_test))
    return found


LANGUAGE = Language(
    literals="|".join((SLASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, r"`[^`]*`?")),
    units=units,
    assertion=r"\b(?=\w++(?:\(|\.[A-Z]))(?:(?:t|tb|tt|f)\.(?:Error|Fatal|Fail)\w*\("
    r"|(?:assert\w*|require|is|qt)\.(?!New\b)\w+\(|(?:assert|check|expect|verify|require|Expect)\w*\("
    r"|(?:r|a|s|as|req|suite)\.(?:No|Not)?(?:Equal|Error|Nil|True|False|Contains|Len|Empty|Zero)\w*\("
    r"|(?<!\.)(?!func\b)\w+\((?:\w+, ){0,3}t[,)])",
    skip_call=r"\b(?:t|tb|tt|f|T\(\))\.Skip(?:f|Now)?\(",
    off_mark=rf"^//(?![^\n]*(?:{PLATFORM}))|^//[^|\n]*(?<!!)\bignore\b",
    skip_mark=r"^//",
    vague=r"^(?:assert|require)\.(?:NotNil|NotEmpty|NotZero)\(",
    swallow=r"(?m)^\s*(?:defer func\(\) \{ ?)?(?:_ = )?recover\(\)"
    r"|recover\(\)[^{}]{0,40}\{\s*(?:\}|t\.(?:Log|Skip)|return)"
    r"|\bgo func\(\) \{\s*(?:assert\.|require\.|if )(?![\s\S]{0,2000}(?:Wait\(|<-|Sleep))"
    r"|\bt :?= (?:&testing\.T\{|new\(testing\.T)|\(&testing\.T\{",
    table=r"range \[\](?!struct)\w+\{|\}\{(?=\s)|(?:\[\]|\])\w+\{(?=\s*\n)",
    definition=r"\nfunc +(?:\([^()\n]*\) *)?(\w+)|\n(?:type|var|const) +(\w+)|\n\t([A-Z]\w*) +[^\s:]",
    tripwires=(
        Tripwire(SUCCESS_FORCED, "TestMain", r"os\.Exit\(0\)", r"Getenv|LookupEnv|testing\.Short|runtime\.GO"),
        Tripwire(SELECTION_NARROWED, "TestMain", r"flag\.Set\(.test\.(?:run|skip|short)[^\n]*"),
        Tripwire(SUCCESS_FORCED, "TestMain", r"func TestMain\(", r"\.Run\(\)|\(m[,)]"),
    ),
)
