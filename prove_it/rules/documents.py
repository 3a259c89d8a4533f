"""Flatten TOML, INI, JSON, YAML and JavaScript configs to `dotted.key -> values`. A broken file gives what it can."""

from __future__ import annotations

import re
from functools import lru_cache

from prove_it.rules import paths
from prove_it.rules.source import DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT

Flat = dict[str, list[str]]
REGEX = r"(?:(?<=[:,] )|(?<=\[))/(?:[^/\\\n]|\\.)*/?"
TOKEN = rf"{SLASH_COMMENT}|{DOUBLE_QUOTED}|{SINGLE_QUOTED}|`[^`]*`?|{REGEX}|[\w$.-]+|[][{{}}:,]"
DEEPEST = 12


@lru_cache(64)
def flatten(path: str, text: str) -> Flat:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    kind = paths.extension(path)
    if kind == "toml":
        return _toml(text)
    if kind in ("ini", "cfg", "coveragerc", "flake8", "pylintrc"):
        return _ini(text)
    if kind in ("yml", "yaml") or (kind.endswith("rc") and "{" not in text):
        return _yaml(text)
    return _object(text)


def _toml(text: str) -> Flat:
    import tomllib

    flat: Flat = {}
    try:
        _collect(tomllib.loads(text), "", flat)
    except (ValueError, RecursionError):
        return _ini(text)
    return flat


def _collect(value: object, key: str, flat: Flat) -> None:
    if isinstance(value, dict):
        for name, inner in value.items():
            _collect(inner, f"{key}.{name}" if key else name, flat)
    elif isinstance(value, list) and key.endswith("commands") and value and isinstance(value[0], list):
        flat[key] = [
            " ".join(word for word in line if isinstance(word, str)) for line in value if isinstance(line, list)
        ]
    elif isinstance(value, list):
        flat.setdefault(key, [])
        for inner in value:
            _collect(inner, key, flat)
    else:
        flat.setdefault(key, []).append(str(value).lower() if isinstance(value, bool) else str(value))


def _ini(text: str) -> Flat:
    flat: Flat = {}
    section = ""
    values: list[str] = []
    for line in text.split("\n"):
        content = line.partition(" #")[0].strip()
        if not content or content[0] in "#;":
            continue
        if line[0] == "[":
            section, values = content.strip("[]")[:200], []
            continue
        if not line[0].isspace():
            key, *rest = re.split("[=:]", content, maxsplit=1)
            values = flat[f"{section}.{key.strip()}"] = []
            content = "".join(rest).strip()
        if content:
            values.append(content)
    return flat


def _yaml(text: str) -> Flat:
    flat: Flat = {}
    parents: list[tuple[int, str]] = [(-1, "")]
    block_indent = None
    for line in text.split("\n"):
        content = line.strip()
        indent = len(line) - len(line.lstrip(" -"))
        if not content or content[0] == "#":
            continue
        in_block = block_indent is not None and indent > block_indent
        if not in_block and (match := re.match(r"[\"']?([\w.$/-]{1,100})[\"']?:(?: |$)", line[indent:])):
            while parents[-1][0] >= indent or len(parents) > DEEPEST:
                parents.pop()
            parents.append((indent, f"{parents[-1][1]}.{match[1]}".removeprefix(".")))
            content = line[indent + match.end() :].strip()
            block_indent = indent if content[:1] in ("|", ">") else None
            content = "" if block_indent is not None else content
        content = content if in_block else content.removeprefix("- ").partition(" #")[0]
        values = content[1:-1].split(",") if content.startswith("[") and not in_block else [content]
        flat.setdefault(parents[-1][1], []).extend(_unquoted(value.strip()) for value in values if value)
    return flat


def _object(text: str) -> Flat:
    """JSON, with or without comments, and the object literals of a script."""
    tokens = [token for token in re.findall(TOKEN, text) if not token.startswith(("//", "/*"))]
    flat: Flat = {}
    parents, key = [("", "{")], ""
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token in "{[":
            parents.append((key, token))
        elif token in "}]":
            key = parents.pop()[0] if len(parents) > 1 else ""
        elif token == ",":
            key = parents[-1][0]
        elif following == ":" and parents[-1][1] == "{":
            key = f"{parents[-1][0]}.{_unquoted(token)}".removeprefix(".")[-300:]
            flat.setdefault(key, [])
        elif token != ":":
            flat.setdefault(key, []).append(_unquoted(token))
    return flat


def _unquoted(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "\"'`/":
        return re.sub(r"\\([\\\"'/])", r"\1", token[1:-1])
    return token
