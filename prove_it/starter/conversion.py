"""Turn the commands of a flat script into `check` lines, without changing what makes it red.

`check` runs its command in a subshell and keeps the output, and under prove-it the script goes on after a failure.
So only a plain call of a program is wrapped, and only in a script where nothing else could depend on how it ran.
"""

import re
from pathlib import PurePath

from prove_it.starter.names import slug, unique
from prove_it.starter.statements import OtherShape, Statement, statements
from prove_it.starter.template import PREAMBLE

SHELL = re.compile(r"#!.*[/ ](?:ba|da|z)?sh( -\w+)?[ \t]*\n")
ERREXIT = re.compile(r"[ \t]*set(?: +[-\w]+)*? +(?:-[a-z]*e[a-z]*|-[a-z]*o +errexit)(?: +[-\w]+)*\s*")
ASSIGNMENT = re.compile(r"\w+\+?=")
COMMAND_START = r"(?:^|[;&|\n])[ \t]*+(?>(?:(?:!|time|builtin|command)[ \t]++|\w++=\S*+[ \t]++)*)"

# pattern in a statement's bare text: why such a script is left alone
OTHER_SHAPES = {
    r"\([ \t]*\)|^\s*+function\s": "it has functions of its own",
    rf"{COMMAND_START}(?:if|for|while|until|case|select|repeat|coproc)\s|[()]|(?<!\S)[{{}}](?!\S)": (
        "it has conditions, loops or groups"
    ),
    rf"{COMMAND_START}exec\s++\d*+[<>&]": "it redirects its own output",
    rf"{COMMAND_START}(?:set\s[^;&|+]*+\+|(?:un)?setopt\s|emulate\s)": "it switches shell options off",
    rf"{COMMAND_START}(?:eval|alias|check)\s": "it uses eval, alias or a `check` of its own",
}
READS_STATUS = re.compile(r"\$\{?[?_](?!\w)|PIPESTATUS|pipestatus")
SOURCES = re.compile(rf"{COMMAND_START}(?:\.|source)\s")
ONLY_SETS_VARIABLES = re.compile(r"""(?:/activate|[./]env)["']?""")

# These act on the shell itself, or only prepare the ground.
NOT_A_CHECK = re.compile(
    r"[.:!]|\[\[|bg|builtin|cd|chdir|command|declare|dirs|disown|echo|enable|exec|exit|export|fg|getopts|hash|jobs|kill"
    r"|let|local|mapfile|popd|print|printf|pushd|pwd|read|readarray|readonly|return|set|shift|shopt|source|time|trap"
    r"|type|typeset|ulimit|umask|unalias|unset|wait|cat|chmod|cp|ln|ls|mkdir|mv|rm|sleep|touch"
)
# What comes before such a command guards it, and must go on stopping the script.
GUARDED = re.compile(r"\b(?:deploy|publish|upload|push)\b|\bgit (?:commit|tag|reset|clean)\b|^(?:rm|mv) [^$]*+\$")
RUNNERS = {"uv", "poetry", "pdm", "pipenv", "run", "exec", "npx", "uvx", "python", "python3", "bash", "sh", "env"}


def converted(script: str) -> str:
    """Raises OtherShape."""
    shebang = SHELL.match(script)
    if not shebang or "\r" in script:
        raise OtherShape("it is not a sh, bash or zsh script with Unix line ends")
    parts = list(statements(script))
    for part in parts:
        _require_flat(part)
    start = 1 if "e" in (shebang[1] or "") else _after_errexit(parts)
    first = max([start, *(index + 1 for index, part in enumerate(parts) if _is_guarded(part))])
    before, after = [part.text for part in parts], _wrapped(parts[first:])
    if after == before[first:]:
        raise OtherShape("none of its commands can safely become a check")
    return "".join([*before[:start], PREAMBLE, *before[start:first], *after])


def _require_flat(part: Statement) -> None:
    for pattern, reason in OTHER_SHAPES.items():
        if re.search(pattern, part.bare):
            raise OtherShape(reason)
    code = " ".join(part.words)
    if "<<" in code:  # also inside $(...), where its quotes need not pair up
        raise OtherShape("it has a here-document")
    if READS_STATUS.search(code):
        raise OtherShape("it reads the exit status of its commands")
    if SOURCES.search(part.bare) and not (len(part.words) == 2 and ONLY_SETS_VARIABLES.search(part.words[1][-11:])):
        raise OtherShape("it loads another script, which may define functions")


def _after_errexit(parts: list[Statement]) -> int:
    for index, part in enumerate(parts):
        if ERREXIT.fullmatch(part.bare):
            return index + 1
    raise OtherShape("it does not stop at a failure (add `set -e`)")


def _is_guarded(part: Statement) -> bool:
    return not _is_banner(part) and GUARDED.search(" ".join(part.words)) is not None


def _is_banner(part: Statement) -> bool:
    return part.words[:1] in (["echo"], ["printf"]) and not re.search(r"[;&|<>]", part.bare)


def _wrapped(parts: list[Statement]) -> list[str]:
    lines, banner, taken = [], "", set[str]()
    for part in parts:
        line = part.text
        if _is_banner(part):
            banner = _title(part) or banner
        elif command := _command(part):
            name = unique(slug(banner or _subject(command)), taken)
            env = "env " if len(command) < len(part.words) else ""
            indent = len(line) - len(line.lstrip(" \t"))
            line, banner = f"{line[:indent]}check {name} {env}{line[indent:]}", ""
        lines.append(line)
    return lines


def _command(part: Statement) -> list[str]:
    """The words after any leading assignments, if the statement is one plain call of a program."""
    words = part.words
    while words and ASSIGNMENT.match(words[0]):
        # As an argument of env, an unquoted value would be split, and its ~ or * read otherwise.
        if not re.fullmatch(r"""\w+=(?:[\w./:,-]*|"[^"@]*"|'[^']*')""", words.pop(0)):
            return []
    if not words or re.search(r"[;&|<>]", part.bare):
        return []
    program = re.sub(r"""["'\\\n]""", "", words[0])
    # A variable could name a builtin, such as cd; a path cannot.
    known = re.fullmatch(r"\w[\w.+-]*|\[", program) or re.search(r"/[\w.-]+$", program)
    return words if known and not NOT_A_CHECK.fullmatch(program) else []


def _title(banner: Statement) -> str:
    text = " ".join(word for word in banner.words[1:] if not re.fullmatch(r"-[neE]+", word))
    noise = r"\\(?:033|e|x1b)\[[\d;]*m|\\.|%\w|\$\{?\w+|\d+/\d+|\b(?:running|run|checking|step|the|\d+)\b"
    return " ".join(re.findall(r"[a-z0-9]+", re.sub(noise, " ", text.lower())))


def _subject(command: list[str]) -> str:
    """`uv run ruff check .` is about "ruff check"."""
    program, *arguments = (word.strip("\"'") for word in command)
    words = [PurePath(program).stem, *(word for word in arguments if re.fullmatch(r"[a-z][a-z0-9:-]*", word))]
    scripts = [PurePath(word).stem for word in arguments if word.endswith((".py", ".sh"))]
    return " ".join([word for word in words if word not in RUNNERS][:2] or scripts[:1] or words[:1])
