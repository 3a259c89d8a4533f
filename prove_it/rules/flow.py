"""Which statements of a test are really reached, and so which of its skips always apply."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from prove_it.rules.languages import FALSE, TRUE, Language
from prove_it.rules.source import Source, statement_end

ALWAYS, SOMETIMES, NEVER = 0, 1, 2
SKIPS, MAY_SKIP = "always: ", "sometimes: "  # how a skip call is marked

BRANCH = r"\b(?:if|elif|else|except|catch|case|switch|select|match|while)\b|&&|\|\||\?|^\)$"
RETURN = r"return(?: None| nil| Ok\(\(\)\)| done\(\)| Promise\.resolve\(\)| 0)?$"
SWALLOWS = r"except(?: *| [^:\n]{0,80}\b(?:AssertionError|Exception|BaseException)\b[^:\n]{0,80}):|catch\b"
# Blocks that never run, or whose failures go nowhere.
DEAD = (
    rf"(?:if|while) ?\(?{FALSE}\)? ?:?$|.*(?:&& false| and False|; false)\)?:?$"
    r"|false &&$|for \w+ in (?:\[\]|\(\)|range\(0\)|0\.\.0)"
    r"|with [\w.]*suppress\(.*(?:Assertion|\bException)|(?:let )?_ = (?:func|\|\||.*catch_unwind)"
)


class Block:
    def __init__(self, reach: int, header: str, indent: int, first: int) -> None:
        self.reach, self.header, self.indent = reach, header, indent
        self.first = first  # the index of its first statement


class Flow:
    """The statements of a body, each with how surely it is reached and the header of its block."""

    def __init__(self, body: Source, language: Language) -> None:
        self.body, self.language = body, language
        self.starts: list[int] = []
        self.reaches: list[int] = []
        self.headers: list[str] = []
        self._stack = [Block(ALWAYS, "", -1, 0)]
        self._tried = range(0)  # the statements of the `try` block that closed last
        (self._read_indented if language.indented else self._read_braces)()
        while len(self._stack) > 1:
            self._close(len(body.code))

    def find(self, pattern: str) -> Iterator[tuple[int, int, str]]:
        """Each match's offset, reach and block header."""
        for match in re.finditer(pattern, self.body.code):
            index = bisect_right(self.starts, match.start()) - 1
            if index >= 0:
                before = self.body.code[max(self.starts[index], match.start() - 200) : match.start()]
                branches = bool(before.strip() and re.search(BRANCH, before))
                reach = max(self.reaches[index], _reach(before) if branches else ALWAYS)
                yield match.start(), reach, self.headers[index]

    def _read_braces(self) -> None:
        guard = opening = ""
        for match in re.finditer(r"([^\s{};][^{};\n]*)?([{};]|(?<!\n)\n|\Z)", self.body.code):
            statement = (match[1] or "").strip()
            if match[2] == ";" and re.match(r"(?:else )?if [^(]", statement):  # Go: if x := f(); x != nil {
                opening = f"{statement[:200]}; "
            elif opening:
                statement, opening = opening + statement, ""
            if guard and statement:  # the body of an `if` without braces
                self._open(guard)
            if statement:
                self._add(match.start(), statement, opens=match[2] == "{")
            if guard and statement:
                self._close(match.start())
            if match[2] == "{":
                self._open(statement or guard)
            elif match[2] == "}":
                self._close(match.end())
            guard = (
                statement[:300] if match[2] == "\n" and statement.startswith("if") and statement.endswith(")") else ""
            )

    def _read_indented(self) -> None:
        for match in re.finditer(r"(?m)^([ \t]*)([^\s)\]}][^\n]*)", self.body.code):
            statement = match[2].rstrip()
            while self._stack[-1].indent >= len(match[1]):
                self._close(match.start())
            self._add(match.start(2), statement)
            if match.start() and re.match(r"(?:async|if|elif|else|for|while|try|except|with|def|case)\b", statement):
                self._open(statement, len(match[1]))

    def _add(self, start: int, statement: str, opens: bool = False) -> None:
        block = self._stack[-1]
        self.starts.append(start)
        self.reaches.append(block.reach)
        self.headers.append(block.header)
        if not opens and "return" in statement and re.match(rf"(?:if ?\(?{TRUE}\)?:? )?{RETURN}", statement):
            block.reach = NEVER
            if len(self._stack) > 1 and re.match(rf"if ?\(?{TRUE}\)?:?$", block.header):
                self._stack[-2].reach = NEVER

    def _open(self, header: str, indent: int = -1) -> None:
        header = header[:300]
        is_body = len(self._stack) == 1 and not self.language.indented and not re.match(r"(?:if|else)\b", header)
        reach = ALWAYS if is_body else _reach(header)
        self._stack.append(Block(max(reach, self._stack[-1].reach), header, indent, len(self.starts)))

    def _close(self, end: int) -> None:
        if len(self._stack) == 1:
            return
        block = self._stack.pop()
        if block.header.startswith("try"):
            self._tried = range(block.first, min(len(self.starts), block.first + 500))
        elif self._tried and re.match(SWALLOWS, block.header):
            # A handler that neither fails nor checks anything makes its `try` block harmless.
            handler = self.body.code[self.starts[block.first - 1] : end][:2000]
            if not re.search(rf"\b(?:raise|throw|reject|done\(\w)|{self.language.assertion}", handler):
                self.reaches[self._tried.start : self._tried.stop] = [NEVER] * len(self._tried)
            self._tried = range(0)


@lru_cache(1024)
def _reach(header: str) -> int:
    header = header.strip()
    if re.match(DEAD, header):
        return NEVER
    if re.match(rf"if ?\(?{TRUE}\)? ?:?$", header):
        return ALWAYS
    return SOMETIMES if re.search(BRANCH, header) else ALWAYS


def skip_marks(body: Source, language: Language) -> list[str]:
    """The skip calls in a body, as marks."""
    if not any(word in body.code for word in ("kip", "todo", "pending", "xfail", "fixme")):
        return []
    marks = []
    for start, reach, header in Flow(body, language).find(language.skip_call):
        call = body.text[start : statement_end(body.code, start, 200)]
        if reach == ALWAYS and "importorskip" not in call:
            marks.append(SKIPS + call)
        elif reach != NEVER:
            marks.append(f"{MAY_SKIP}{header} {call}")
    return marks


def early_returns(body: Source, language: Language) -> list[str]:
    """Bare returns under a condition, ahead of the first assertion: a skip by other means."""
    first = re.search(language.assertion, body.code)
    returns = Flow(body, language).find(rf"(?m)\b{RETURN.removesuffix('$')}(?= *(?:$|[;}}]))")
    return [
        f"{header} return" for start, reach, header in returns if reach == SOMETIMES and first and start < first.start()
    ]
