"""Recognise shell commands that plainly write nothing. Anything else counts as able to edit."""

from __future__ import annotations

import re

_LONGEST = 4096
_READERS = (
    *("basename", "cat", "cd", "cmp", "cut", "date", "df", "diff", "dirname", "du", "echo", "false", "grep", "head"),
    *("jq", "ls", "nl", "printf", "ps", "pwd", "readlink", "realpath", "sleep", "stat", "tail", "tr", "true"),
    *("uname", "wc", "which", "whoami"),
)
_GIT_READERS = ("blame", "cat-file", "describe", "diff", "grep", "log", "ls-files", "rev-parse", "show", "status")
_GIT_LISTINGS = ("branch", "branch -a", "branch --show-current", "remote -v", "stash list", "worktree list")
# Programs that only read, unless an argument starts like this.
_WRITING_OPTIONS = {
    "find": r"-(delete|exec|ok|fprint|fls)",
    "git": r"--(ou|op|ext-diff)|-\w*O",
    "rg": r"--(pre|hostname-bin)",
    "sort": r"--(o|co)|-\w*o",
    "tree": r"-\w*[oR]",
}
_DISCARDED_OUTPUT = r"[12&]?>(?: ?/dev/null|&[12])(?![^\s;|&])"
# No expansion, redirection, subshell or comment fits in a word.
# Atomic groups, because Python 3.11.2 (Debian 12) mismatches a possessive repeat of a group.
_WORD = r"""(?>(?:'[^']*'|"(?>(?:[^"$`\\]|\\.)*)"|\\.|[^\s'"$`\\;&|<>(){}#])+)"""
_TOKEN = rf"(?P<skip>[ \t]+|{_DISCARDED_OUTPUT})|(?P<word>{_WORD})|(?P<end>&&|[;|\n])|(?P<other>[\s\S])"


def only_reads(command: object) -> bool:
    if not isinstance(command, str) or len(command) > _LONGEST or not command.strip():
        return False
    pipeline: list[list[str]] = [[]]
    for token in re.finditer(_TOKEN, command):
        if token.lastgroup == "other":
            return False
        if token.lastgroup == "end":
            pipeline.append([])
        elif token.lastgroup == "word":
            pipeline[-1].append(re.sub(r"""['"\\]""", "", token[0]))
    return all(program_only_reads(*words) for words in pipeline if words)


def program_only_reads(program: str, *arguments: str) -> bool:
    if program == "sed":
        return _prints_lines(arguments)
    if program == "git" and not _git_only_shows(arguments):
        return False
    if program in _WRITING_OPTIONS:
        return not any(re.match(_WRITING_OPTIONS[program], word) for word in arguments)
    return program in _READERS


def _git_only_shows(arguments: tuple[str, ...]) -> bool:
    words = [word for word in arguments if word != "--no-pager"]
    if words[:1] == ["-C"]:
        words = words[2:]
    return "".join(words[:1]) in _GIT_READERS or " ".join(words) in _GIT_LISTINGS


def _prints_lines(arguments: tuple[str, ...]) -> bool:
    """Only the form `sed -n 10,20p FILE`: other scripts can write."""
    if len(arguments) < 2 or arguments[0] != "-n" or any(word.startswith("-") for word in arguments[2:]):
        return False
    return bool(re.fullmatch(r"\d+(,(\d+|\$))?p", arguments[1]))
