"""`--inputs`: git's pathspecs, matched against files on disk, so that ignored files and submodules count too.

A pattern covers all that it does in git. Besides, `**/` may stand for no folder at all, as everyone reads it.
"""

from __future__ import annotations

import os
import re

from prove_it.base.record import Record

_WILDCARD = r"(?s)(?:(?<=/)|^)\*\*/|\*+|\?|\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|\\?."
_MAGIC = r"(?s):\((?P<long>[^)]*)\)(?P<after_long>.*)|:(?P<short>[/!^]*):?(?P<after_short>.*)"


class Pathspec(Record):
    given: str
    start: str  # the file or folder, relative to the root, that holds every match
    pattern: re.Pattern[str]
    excludes: bool

    def matches(self, path: str) -> bool:
        return bool(self.pattern.fullmatch(path))


def parse(given: str, folder: str) -> Pathspec:
    """`folder` is where `check` was called, relative to the root."""
    magic, text = _split_magic(given)
    folder = "." if "top" in magic else folder
    path = os.path.normpath(os.path.join(folder, text))
    excludes = "exclude" in magic
    if path.startswith(("/", "../")) or path == ".." or (excludes and "attr" in magic):
        return Pathspec(given, "", re.compile("(?!)"), excludes)
    if path == ".":
        return Pathspec(given, ".", re.compile("(?s).*"), excludes)
    fixed = os.path.commonpath([folder, path])  # the folder's own name is no pattern
    rest = path[len(fixed) :]
    wild = None if "literal" in magic else re.search(r"[*?[\\]", rest)
    expression, start = re.escape(path) + "(?:/.*)?", path
    if excludes and os.path.basename(text) in ("", ".", ".."):  # git takes such a name for a folder's, as it stands
        expression = re.escape(path) + "/.*"
    elif wild:
        below = "" if excludes else "(?:/.*)?"  # `packages/*/src` is meant to cover what lies in those folders
        expression += f"|{re.escape(fixed)}{_translate(rest, 'glob' in magic, excludes)}{below}"
        start = os.path.dirname(fixed + rest[: wild.start()])
    if "icase" in magic:
        return Pathspec(given, fixed or ".", re.compile(expression, re.DOTALL | re.IGNORECASE), excludes)
    return Pathspec(given, start or ".", re.compile(expression, re.DOTALL), excludes)


def _split_magic(given: str) -> tuple[set[str], str]:
    found = re.fullmatch(_MAGIC, given)
    if not found:
        return set(), given
    if found["long"] is not None:
        return {word.partition(":")[0] for word in found["long"].split(",")}, found["after_long"]
    return {"top" if sign == "/" else "exclude" for sign in found["short"]}, found["after_short"]


def _translate(pattern: str, glob: bool, excludes: bool) -> str:
    """Where git and the reader may differ, an input takes the wider reading, and an exclusion the narrower."""
    one = "[^/]" if glob else "."

    def translated(found: re.Match[str]) -> str:
        part = found[0]
        if part == "**/":
            return ".*/" if excludes and not glob else "(?:.*/)?"
        if part.startswith("*"):
            return ".*" if len(part) > 1 and not (excludes and glob and found.end() < len(pattern)) else f"{one}*"
        if part == "?":
            return one
        if len(part) > 2:
            return _character_class(part[1:-1], excludes)
        return re.escape(part[-1])

    return re.sub(_WILDCARD, translated, pattern)


def _character_class(members: str, excludes: bool) -> str:
    if not re.fullmatch(r"[!^]?(?:0-9|a-z|A-Z|[\w.])+", members):
        return "(?!)" if excludes else "."
    return f"[^{members[1:]}/]" if members[0] in "!^" else f"[{members}]"
