"""Compilers and linters: ruff, mypy, tsc, eslint, rustc, git diff --check and any `file:line: message`."""

from __future__ import annotations

import re

from prove_it.output.parser import Failure, Parser, contrast, first, line_above

WARNING = "warning"  # the tool whose failures count only when nothing else explains the red

# Not a time, an address or a host name: a file has a folder, an extension or a name like Makefile.
_PATH = (
    r"(?=[^\s:]{1,400}+:\d)(?P<path>[^\s:\"'(\[{]*"
    r"(?:\.(?!(?:com|org|net|io|local):)[A-Za-z]\w{0,11}|/[A-Za-z][\w-]*+|file))"
)
_LOCATED = rf"\n{_PATH}:(?P<line>\d++)(?>(?::\d++)?)(?::| -(?= )|(?= [A-Za-z])) ?+"
_WARNS = r"(?:warning\b|[A-Z]\w*Warning: )"
_WRAPPED = r"(?:(?>(?:\n(?!\S+:\d)\S.*+){1,6})(?=\n    .*+\n ++\^))?"  # mypy --pretty
_EXCERPT_END = r"\n(?![ \d]*+[|=+-]|help: |note: | *+(?:-->|:::|\.\.\.))"
_ARROW = r"\n *+--> (?P<path>.+?):(?P<line>\d++):\d++(?=\n)"


def _failure(path: str, line: str, message: str) -> Failure:
    message = re.sub(r"^(?:fatal )?error:? *+(?=[^\[])|\[\*\] ", "", message.replace("\n", " "))
    rule = first(r"^(?:error\[)?([A-Z]{1,5}\d{3,5})\b", message)
    return Failure(f"{path}:{line}", "", *contrast(message, f"no {rule or 'problem'}"))


def _located(heading: re.Match[str], _: str) -> Failure:
    return _failure(heading["path"], heading["line"], heading["message"])


def _with_excerpt(heading: re.Match[str], block: str) -> Failure:
    types = first(r"\^ (expected .*, found .*)", block)
    message = f"{heading['message']}: {types}" if types else heading["message"]
    return _failure(heading["path"], heading["line"], message)


def _under_path(heading: re.Match[str], _: str) -> Failure:
    message = re.sub(r"  ++(\S++)$", r" [\1]", heading["message"][:2000])
    return _failure(line_above(heading, r"(?=[^\s\0])").removesuffix(":"), heading["line"], message)


def _whole_file(heading: re.Match[str], _: str) -> Failure:
    return Failure(heading["path"], "", "it formatted", "a file that would be reformatted")


PARSERS = (
    Parser(WARNING, ("--> ",), rf"\n(?P<message>warning\b.*+){_ARROW}", _with_excerpt, _EXCERPT_END),
    Parser("excerpt", ("--> ",), rf"\n(?!note: |help: )(?P<message>\w.*+){_ARROW}", _with_excerpt, _EXCERPT_END),
    Parser("format", ("\nWould reformat: ",), r"\nWould reformat: (?P<path>.+)", _whole_file),
    Parser(
        "tsc",
        ("): error TS",),
        r"\n(?P<path>\S.{0,400}?)\((?P<line>\d++),\d++\): (?P<message>error TS.*)",
        _located,
        r"\n(?!  ++[A-Z])",
    ),
    Parser(WARNING, ("  warning  ",), r"\n ++(?P<line>\d++):\d++ ++(?P<message>warning  .*)", _under_path),
    Parser("eslint", ("  error  ",), r"\n ++(?P<line>\d++):\d++ ++error  ++(?P<message>.*)", _under_path),
    Parser("ruff", (".py:\n  ",), r"\n  ++(?P<line>\d++):\d++ ++(?P<message>[A-Z]++\d++ .*)", _under_path),
    Parser(
        "git",
        (": trailing whitespace.", " in indent.", ": indent with spaces.", "line at EOF.", ": leftover conflict"),
        r"\n(?P<path>\S.{0,400}?):(?P<line>\d++): "
        r"(?P<message>(?:trailing whitespace|space before tab|tab in|indent with|new blank line|leftover conflict).*)",
        _located,
        r"\n(?!\+)",
    ),
    Parser(WARNING, ("arning",), rf"{_LOCATED}(?P<message>{_WARNS}.*)", _located),
    Parser(
        "located",
        (":",),
        rf"{_LOCATED}(?!note: |in \S++\n)(?P<message>[ \t]*+\S.*+{_WRAPPED})",
        _located,
    ),
)
