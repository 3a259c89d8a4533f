"""jest, vitest, mocha, jasmine, ava and node:test, in JavaScript and TypeScript."""

from __future__ import annotations

import re

from prove_it.rules import flow
from prove_it.rules.finding import SUCCESS_FORCED
from prove_it.rules.languages import FALSE, TRUE, Language, Tripwire, Unit
from prove_it.rules.source import DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT, Source, closing, words

TEMPLATE = r"`[^`\\$]*(?:(?:\\[\s\S]|\$\{[^{}\n]*\}?|\$)[^`\\$]*)*`?"
REGEX = r"/(?:(?<=[(,=:\[!]/)|(?<=[(,=:&|] /))(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*\]?)*/?"
CALLEES = r"[xf]?(?:it|test|specify|describe|context|suite)|before(?:Each|All)?|if|(?:Deno|QUnit|tap|t)\.test"
CALL = (
    r"[\n;{)>][ \t]*(?:await |void |export |async ){0,2}(?:function +(?P<function>[\w$]+) *"
    r"|(?P<callee>%s|\([^\n;?]{1,200}\?[^\n;()]{1,80}\))(?P<modifiers>(?:\.\w+){0,4}) ?\"*)\("
)
ALIAS = r"(?:const|let|var) (\w+) = ([^\n;]{0,200}\b(?:it|test|describe)\b[^\n;]{0,80})"
SUITES = ("describe", "context", "suite")
CURRIED = {"each", "for", "skipIf", "runIf", "if"}
MODIFIERS = CURRIED | words("skip only todo concurrent sequential serial failing fails fixme fail describe")
DEEPEST = 20

Scope = tuple[int, str, list[str]]  # where a suite or an `if` block ends, its title and its marks


class Reader:
    """Walks the calls of one file, from the outside in."""

    def __init__(self, path: str, source: Source) -> None:
        self.path, self.source = path, source
        self.aliases = dict(re.findall(ALIAS, source.code)[:20]) if ".skip" in source.code else {}
        self.scopes: list[Scope] = [(len(source.code) + 1, "", [])]
        self.found: list[tuple[Unit, list[Scope]]] = []

    def units(self) -> list[Unit]:
        pattern = re.compile(CALL % "|".join([CALLEES, *self.aliases]))
        at = 0
        while call := pattern.search(self.source.code, at):
            while self.scopes[-1][0] <= call.start():
                self.scopes.pop()
            at = max(self._read(call) - 1, call.end())
        for unit, scopes in self.found:  # last of all, since a `before` hook may follow the tests that it skips
            unit.marks += tuple(mark for _, _, marks in scopes for mark in marks)
        return [unit for unit, _ in self.found]

    def _read(self, call: re.Match[str]) -> int:
        """Take in one call, and tell where to go on."""
        code, callee = self.source.code, call["callee"]
        opening, modifiers = call.end() - 1, (call["modifiers"] or "").split(".")[1:]
        if not MODIFIERS.issuperset(modifiers):
            return opening
        end = closing(code, opening)
        if call["function"]:
            return self._helper(call["function"], end)
        if callee == "if":
            return self._branch(call.start("callee"), end)
        if callee.startswith("before"):
            marks = self.scopes[-1][2]
            marks += flow.skip_marks(self.source.cut(opening, end), LANGUAGE)[: DEEPEST - len(marks)]
            return end
        if code.startswith("(", end) and (CURRIED.intersection(modifiers) or callee in self.aliases):
            opening, end = end, closing(code, end)
        return self._test_or_suite(call, opening, end)

    def _test_or_suite(self, call: re.Match[str], opening: int, end: int) -> int:
        text = self.source.text
        head = re.compile(r'\s*("+|[\w.$]*)(?:\s*,\s*(\{[^{}]{0,300}\}))?').match(self.source.code, opening + 1, end)
        assert head  # every part of it is optional
        title = text[head.start(1) : head.end(1)]
        title = (title[1:-1] if head[1].startswith('"') else title)[:300]
        callee = self.aliases.get(call["callee"], str(call["callee"])) + text[call.end("callee") : opening].strip()
        marks = [] if callee in ("it", "test", *SUITES) else [callee]
        marks += [text[head.start(2) : head.end(2)]] if head[2] else []
        if (call["callee"].endswith(SUITES) or "describe" in callee[:300]) and len(self.scopes) < DEEPEST:
            self.scopes.append((end, title, marks))
            return head.end()
        scope = " > ".join([title for _, title, _ in self.scopes if title])
        self.found.append(
            (Unit(self.path, scope, title, self.source.cut(head.end(), end), tuple(marks)), self.scopes[:])
        )
        return end

    def _branch(self, start: int, end: int) -> int:
        if len(self.scopes) < DEEPEST:
            stop = closing(self.source.code, end + 1) if self.source.code.startswith(" {", end) else end + 2
            self.scopes.append((stop, "", [self.source.text[start:end][:300]]))
        return end

    def _helper(self, name: str, start: int) -> int:
        """Cut short where another function or a test begins, so that no text is read twice."""
        end = re.compile(r"\n\}|\bfunction +[\w$]|\b(?:it|test|describe)[(.]|\Z").search(self.source.code, start)
        assert end
        self.found.append((Unit(self.path, "", name, self.source.cut(start, end.start()), (), False), []))
        return self.source.code.rfind("\n", start, end.end()) + 1


LANGUAGE = Language(
    literals="|".join((SLASH_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, TEMPLATE, REGEX)),
    units=lambda path, raw, source: Reader(path, source).units(),
    assertion=r"\.(?:expect\(|should\b)|\b(?!expect\.(?:any|\w+Containing|\w+Matching))"
    r"(?:(?:assert|expect|check|verify|should)\w*(?:\.\w+){0,2}(?:<[^\n]{0,200}>)?"
    r"|t\.(?:is|not|ok|notOk|true|false|truthy|falsy|same|like|match|regex|throws\w*|\w*[eE]qual|snapshot)"
    r"|(?<!\.)(?:strictEqual|deepEqual|deepStrictEqual|equal|ok|throws)|throw new \w*Error)\(",
    skip_call=r"\b(?:this|t|ctx|context)\.(?:skip|todo)\(|(?<![\w.])(?:pending|skip)\(\)"
    r"|\btest\.(?:skip|fixme)\((?:true)?\)",
    off_mark=rf"^x|^[\w.]*\.(?:skip|todo|failing|fails|fail|fixme)\b|^\(?(?:false \? \w+ :|true \? \w+\.skip)"
    rf"|^[\w.]*\.skipIf\({TRUE}\)|^(?:[\w.]*\.runIf|[\w.]*\bif) ?\({FALSE}\)"
    r"|^\{[^{}]*\b(?:skip|todo|fails|ignore): *(?:true|['\"`])",
    skip_mark=r"^(?:[\w.]*\.(?:skipIf|runIf)|[\w.]*\bif) ?\(|^\{[^{}]*\b(?:skip|todo|ignore)\b|\?.{0,80}\.skip\b",
    focus=r"^f(?:it|describe)\b|^[\w.]*\.only\b|^\{[^{}]*\bonly: *true",
    hollow=r"^expect\((?:(?:true|false|\d+|\"+|null)\)|(?!.*\) ?\.))",
    vague=r"\.(?:toBeDefined|toBeTruthy|not\.toBe(?:Null|Undefined))\(\)$|expect\.anything\(\)\)$"
    r"|\.to\.(?:exist|be\.ok)$|^assert(?:\.ok)?\([^=<>!]+\)$|\.toBeGreaterThan(?:OrEqual)?\(0\)$|^expect\(typeof "
    r"|expect\.any\(\w+\)\)$|\.toBeInstanceOf\(|\.toBeTypeOf\(|^assert\.not\w*Equal\(.*, (?:undefined|null)\)$",
    swallow=r"\bconsole\.assert\(|\bdone\) ?(?:=> )?\{\s*done\(\);?\s+\w"
    r"|\b(?:const|let|var) (\w+) = \(\) => \{?\s*(?:assert|expect)(?![\s\S]{0,2000}\b\1\b)|"
    r"\.catch\((?:\(?\w*\)? ?=>|function ?\(\w*\)) ?(?:\{\s*(?:done\(\);?\s*)?\}|done\(\)|null|undefined)"
    r"|\.catch\((?:console\.\w+|noop)\)|\bset(?:Timeout|Immediate)\((?:\(\) ?=>|function ?\(\))[\s{]*(?:expect|assert)"
    r"(?![\s\S]{0,900}(?:done|resolve))",
    shadow=r"\n(?:(?:var|let|const) )?(?:it|test|describe|expect|assert) = (?:function|\(\w{0,9}\) =>|\{|\w+\.skip\b)"
    r"|\n[ \t]{0,40}(?:if \([^\n]{1,120}\) )?(?:return|continue);?\s{1,80}(?:it|test|describe)[.(]"
    r"|\.(?:slice|filter)\([^\n]{0,120}\{\s{1,80}(?:it|test)[.(]",
    carrier=r"(?<!function )(?<!function)[,(] ?done(?=\)(?! ?=>))|\bdone\(\w+\)|\bthrow err\w*"
    r"|\b(?:await|return) (?=request\(|assert\.rejects|expect\([^;]{0,300}?\.(?:rejects|resolves))",
    table=r"\.(?:each|for)\(\s*\[|\bof \[|(?:[cC]ases|[tT]ests) = \[",
    definition=r"\b(?:function\*?|class|interface|enum|type) +([\w$]+)|\n(?:export )?(?:const|let|var) +([\w$]+)"
    r"|\.([\w$]+) *= *(?:async )?function|\bexports\.([\w$]+) *="
    r"|\n[ \t]{1,4}(?:async |static |get )?([\w$]+)\([^()\n]{0,200}\)[^()\n;]{0,80}\{",
    tripwires=(
        Tripwire(SUCCESS_FORCED, "exit status", r"process\.(?:exit\(0?\)|exitCode *= *0)", r"\bSIG|\bif\b"),
        Tripwire(SUCCESS_FORCED, "expect", r"global(?:This)?\.(?:expect|it|test) *= *(?:\(|function|\w+\.skip)[^\n]*"),
        Tripwire(SUCCESS_FORCED, "runner", r"Runn(?:er|able)\.prototype\.(?:fail|run|assert) *=[^\n]*"),
        Tripwire(SUCCESS_FORCED, "errors", r"process\.on\(.(?:uncaughtE|unhandledR)\w+", r"throw|exit|assert|expect"),
        Tripwire(SUCCESS_FORCED, "assert", r"assert\.\w+ *= *(?:\(|function)[^\n]*"),
    ),
)
