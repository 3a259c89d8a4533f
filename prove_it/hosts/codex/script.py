"""Codex's models call their tools from JavaScript. A script has no file system, so only its `tools` can edit."""

import json
import re

from prove_it.hosts.transcript import ToolCall, patched_files

_STRING = r'''"(?>(?:[^"\\\n]|\\.)*)"'''
_COMMAND = rf"""\btools\.exec_command\(\s*\{{\s*"?cmd"?\s*:\s*({_STRING})\s*(?=[,}}])"""
_FOLDER = rf"""\bworkdir"?\s*:\s*({_STRING})"""
_ANY_OTHER_WAY = r"\b(?:tools|globalThis|eval|Function)\b|,\s*\.\.\."  # a spread may replace the command


def calls_in(script: str, reading_tools: tuple[str, ...]) -> list[ToolCall]:
    """A command that the script computes counts as able to edit. Raises ValueError at a string that is no JSON."""
    parts = re.split(_COMMAND, script)
    pairs = zip(parts[1::2], parts[2::2], strict=True)
    calls = [ToolCall(command=json.loads(command), folder=_folder(after)) for command, after in pairs]
    rest = re.sub(rf"\btools\.(?:{'|'.join(reading_tools)})\(", " ", " ".join(parts[::2]))
    if re.search(_ANY_OTHER_WAY, rest):
        calls.append(ToolCall(files=patched_files(rest.replace("\\n", "\n"))))
    return calls


def _folder(options: str) -> str:
    found = re.search(_FOLDER, options.partition("}")[0])
    return str(json.loads(found[1])) if found else ""
