"""Split a shell script into statements: enough of the grammar to tell a flat script from any other."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

TOKEN = re.compile(r"""\\.|\$[({']|[^\\$'"`(){}#\n]+|.""", re.DOTALL)
CLOSERS = {"'": "'", '"': '"', "`": "`", "$'": "'", "$(": ")", "${": "}"}
HIDDEN = "\0"


class OtherShape(Exception):
    """The script cannot be converted safely. The message is the reason, worded to follow "because"."""


@dataclass(frozen=True)
class Statement:
    text: str  # as written, with its comment and line end
    bare: str  # the same length, with comments blanked and all that is quoted, escaped or substituted HIDDEN

    @property
    def words(self) -> list[str]:
        """As written, quotes included."""
        return [self.text[word.start() : word.end()] for word in re.finditer(r"[^ \t\n]+", self.bare)]


def statements(script: str) -> Iterator[Statement]:
    bare, start = "".join(_bare(script)), 0
    # A line that ends in a pipe, && or || goes on.
    for match in re.finditer(r"(?>(?:(?:\||&&)\s*+|[^\n])*)\n?", bare):
        if match.end() > start:
            yield Statement(script[start : match.end()], match[0])
            start = match.end()


def _bare(script: str) -> Iterator[str]:
    opened: list[str] = []
    position, word_start = 0, True
    while match := TOKEN.match(script, position):
        token, inside = match[0], opened[-1] if opened else ""
        if token == "#" and word_start and inside in ("", "$("):
            token = script[position : end if (end := script.find("\n", position)) >= 0 else None]
            yield (HIDDEN if opened else " ") * len(token)
        elif inside == "'" and token in ("\\'", "$'"):
            opened.pop()
            yield HIDDEN * 2
        elif token == "\\\n" and not opened:
            yield "  " if word_start else HIDDEN * 2
        else:
            _nest(opened, token)
            yield HIDDEN * len(token) if inside or opened or token[0] == "\\" else token
        position += len(token)
        word_start = word_start if token == "\\\n" else token[0] != "\\" and token[-1] in " \t\n;&|("
    if opened:
        raise OtherShape(f"a {opened[-1]} in it is never closed")


def _nest(opened: list[str], token: str) -> None:
    inside = opened[-1] if opened else ""
    if token == CLOSERS.get(inside):
        opened.pop()
    elif inside in ("'", "$'", "`") or (inside == '"' and token in ("'", "$'")):
        return
    elif token in CLOSERS:
        opened.append(token)
    elif token == "(" and inside == "$(":
        opened.append("$(")
