"""Read shell text into commands, and tell of each whether its failure would count."""

from __future__ import annotations

import re
from collections import Counter

QUOTED = r"""["][^"\\]*(?:\\[\s\S][^"\\]*)*"?|'[^']*'?"""
SUBSTITUTION = rf"""\$\((?:[^()"']+|{QUOTED}|\([^()]*\)?)*\)?"""
WORD = rf"""(?:[^\s;&|()<>"'\\`$]+|{QUOTED}|`[^`]*`?|\\.|{SUBSTITUTION}|\$\{{[^}}]*\}}*|\$)+"""
TOKEN = rf"#[^\n]*|\d?[<>]+&?-?|&>+|\(\)|&&|\|\||[;&|()\n]|{WORD}"
OPERATORS = ("&&", "||", ";", "&", "|", "(", ")", "()", "\n")
KEYWORDS = ("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "!", "{", "}", "function")
OPENERS, ENDERS = {"if", "while", "until", "{", "("}, {"fi", "done", "esac", "}", ")"}
HARMLESS = ("true", ":", "echo", "printf", "/bin/true", "/usr/bin/true", "warn", "log", "cat", "tail")
FLAGGED = r"(?i)\w*(?:fail|status|err|rc|code|bad)\w*=(?:1|\$\?|true)$"
OPT_IN = r"(?:\[\[?|test) (?:-n )?\$\{?(?!CI\b|PROVE_IT)([A-Z]\w*)(?::?-0?)?\}?(?: ==? (?:1|true|yes))?(?: \]\]?)?$"
AHEAD = 12  # how many commands after a check may still deal with its status


class Step:
    """One simple command."""

    def __init__(self, words: list[str], muted: str = "", before: str = "") -> None:
        self.words = words
        self.muted = muted  # why its failure would go unnoticed
        self.before, self.after = before, ""  # the operators around it
        self.keywords: list[str] = []
        self.depth = 0
        self.function = ""  # the one whose body it opens

    def __str__(self) -> str:
        return " ".join(self.words)

    @property
    def fails(self) -> bool:
        return self.words == ["false"] or (self.words[0] in ("exit", "return") and self.words[1:2] not in ([], ["0"]))

    @property
    def leads_to_failure(self) -> bool:
        return self.fails or bool(re.match(FLAGGED, self.words[0][:60]))

    @property
    def is_harmless(self) -> bool:
        return self.words[0] in HARMLESS or self.words in (["exit", "0"], ["return", "0"])


def steps(text: str, errexit: bool = False) -> list[Step]:
    found = _split(_without_here_documents(text.replace("\r\n", "\n")).replace("\\\n", " "))
    shebang = text.partition("\n")[0] if text.startswith("#!") else ""
    errexit, pipefail = errexit or bool(re.search(r" -[a-z]{0,9}e", shebang)), "pipefail" in shebang
    stubs = _stubs(found)
    _expand_variables(found)
    for index, step in enumerate(found):
        if step.words[0] == "set":
            errexit = _option(step, r"[a-z]{0,9}e|o errexit", errexit)
            pipefail = _option(step, r"[a-z]{0,9}o pipefail", pipefail)
        stubbed = f"{step.words[0]} is redefined to do nothing" if step.words[0] in stubs else ""
        step.muted = stubbed or _muted(step, found[index + 1 : index + 1 + AHEAD], errexit, pipefail)
        step.function = found[index - 1].words[0] if step.before == "()" else ""
    _mark_unreached(found)
    return [inner for step in found if step.after != "()" for inner in _inlined(step)]


def _inlined(step: Step) -> list[Step]:
    """The steps inside `sh -c TEXT`."""
    if len(step.words) < 3 or step.words[-2] not in ("-c", "-ec") or step.words[-3] not in ("sh", "bash"):
        return [step]
    found = steps(step.words[-1], errexit=step.words[-2] == "-ec")
    for inner in found:
        inner.muted = step.muted or inner.muted
        inner.words = step.words[:2] + inner.words if step.words[0] == "check" else inner.words
    return found


def _without_here_documents(text: str) -> str:
    kept, end = [], ""
    for line in text.split("\n"):
        if end:
            end = "" if line.strip() == end else end
            continue
        kept.append(line)
        if "<<" in line and (match := re.search(r"(?<!<)<<-? ?['\"]?([A-Za-z_]\w*)", line)):
            end = match[1]
    return "\n".join(kept)


def _split(text: str) -> list[Step]:
    found: list[Step] = []
    blocks: list[str] = []
    step, redirected = Step([]), False
    for token in [*re.findall(TOKEN, text), "\n"]:
        if token in OPERATORS and step.words:
            step.after, step.depth = token, len(blocks)
            found.append(step)
            blocks += step.words[:1] if step.words[0] in ("for", "case") else []
            step = Step([], before=token)
        if token in ("(", ")") or (token in KEYWORDS and not step.words):
            step.keywords.append(token)
            if token in OPENERS:
                blocks.append(token)
            elif token in ENDERS and blocks and (token != ")" or blocks[-1] == "("):  # not the end of a case pattern
                blocks.pop()
        elif token in ("&&", "||", "|") and not step.words and found and ENDERS.intersection(step.keywords[-1:]):
            found[-1].after = step.before = token  # it applies to the group that has just closed
        elif token not in OPERATORS and not token.startswith("#"):
            is_redirection = token.lstrip("0123456789&").startswith(("<", ">"))
            if not (redirected or is_redirection):
                step.words.append(_unquoted(token))
            redirected = is_redirection
    return found


def _unquoted(word: str) -> str:
    return re.sub(r"\"([^\"]*)\"|'([^']*)'", r"\1\2", word) if '"' in word or "'" in word else word


def _expand_variables(found: list[Step]) -> None:
    """Those that the script sets once, to plain text."""
    settings = [
        step.words[0].split("=", 1) for step in found if len(step.words) == 1 and re.match(r"\w+=", step.words[0])
    ]
    times = Counter(name for name, _ in settings)
    known = {name: value for name, value in settings if times[name] == 1 and "$" not in value and len(value) < 200}
    for step in found if known else ():
        words = (re.sub(r"\$\{?(\w+)\}?", lambda use: known.get(use[1], use[0]), word) for word in step.words[:50])
        pairs = zip(step.words, words, strict=False)
        step.words = [part for was, now in pairs for part in ((now.split() or [was]) if was[:1] == "$" else [now])]


def _option(step: Step, pattern: str, state: bool) -> bool:
    match = re.search(rf" ([-+])(?:{pattern})", str(step))
    return match[1] == "-" if match else state


def _stubs(found: list[Step]) -> set[str]:
    """Aliases, and functions whose whole body is one harmless command."""
    triples = zip(found, found[1:], found[2:], strict=False)
    aliases = (step.words[-1].partition("=") for step in found if step.words[0] == "alias")
    return {name for name, _, body in aliases if body in HARMLESS} | {
        head.words[0]
        for head, body, rest in triples
        if head.after == "()" and body.is_harmless and ENDERS.intersection(rest.keywords[:1])
    }


def _muted(step: Step, following: list[Step], errexit: bool, pipefail: bool) -> str:
    if step.words[0] in ("exit", "return"):
        return ""
    if not {"if", "elif", "while", "until"}.isdisjoint(step.keywords):
        return "" if _is_handled(_inside(following, step.depth - 1, extra=1)) else "it is only a condition"
    if "!" in step.keywords and step.words[0] not in ("grep", "git", "rg", "test", "["):
        return "! turns its status round"
    chain = [step, *following]
    while len(chain) > 1 and chain[0].after in ("&&", "|"):
        if (
            chain[0] is step
            and step.after == "|"
            and not (pipefail or "PIPESTATUS" in " ".join(map(str, following[:4])))
        ):
            return f"| {chain[1]}"
        chain.pop(0)
    if chain[0].after == "||" and len(chain) > 1:
        if re.match(r"(?:\[\[?|test) \$\? (?:(?:-eq|==?|-le) (?:1|124)|-ne 0|-g[et] 0)\b", str(chain[1])):
            return f"|| {chain[1]}"
        rescue = _inside(chain[1:], chain[0].depth, extra=1 + (chain[1].after == "&&") - ("{" in chain[1].keywords))
        return f"|| {chain[1]}" if chain[1].is_harmless and not _is_handled(rescue) else ""
    if chain[0].after == "&":
        return "" if _is_handled(following) else "it runs in the background"
    if step.after == "&&" and chain[0].words == ["break"] and not _is_handled(chain[1:4]):
        return "&& break"
    is_last = len(chain) == 1 or "$?" in str(chain[1]) or (step.depth and chain[1].keywords)
    if step.after == "&&" and chain[0].is_harmless and errexit and not is_last and not _is_handled(chain[1:3]):
        return f"set -e ignores a failure before && {chain[0]}"
    if errexit or is_last:
        return ""
    return "" if chain[1].words == ["exit"] else f"without set -e, the status is that of: {chain[1]}"


def _inside(following: list[Step], depth: int, extra: int) -> list[Step]:
    """The steps up to the end of the block that lies deeper than `depth`, and a few more."""
    end = next((index for index, step in enumerate(following) if step.depth <= depth), len(following))
    return following[: end + extra]


def _is_handled(following: list[Step]) -> bool:
    return any(step.fails or re.search(r"\$\?|PIPESTATUS|^\w+\+?=|^wait\b", str(step)) for step in following)


def _mark_unreached(found: list[Step]) -> None:
    why, down_to = "", 0
    assigned = {word.partition("=")[0] for step in found for word in step.words[:2] if "=" in word}
    for index, step in enumerate(found):
        if step.depth < down_to or (step.depth == down_to and down_to and {"else", "elif"} & {*step.keywords}):
            why, down_to = "", 0
        if why:
            step.muted = why
            continue
        previous = found[index - 1].words if index else []
        if (previous, step.before) in ((["true"], "||"), ([":"], "||"), (["false"], "&&")):
            step.muted = f"{previous[0]} {step.before} comes first"
        elif step.before == "&&" and (opt_in := re.match(OPT_IN, " ".join(previous))) and opt_in[1] not in assigned:
            step.muted = f"it runs only if ${opt_in[1]} is set"
        certain = step.before not in ("&&", "||") or (step.before == "&&" and previous[:1] in (["echo"], ["true"]))
        if step.words in (["exit"], ["exit", "0"], ["return", "0"], ["exec", "true"]) and certain:
            why, down_to = f"{step} comes first", step.depth
        elif step.words == ["false"] and step.keywords[-1:] == ["if"]:
            why, down_to = "it is under if false", step.depth
        elif step.keywords[-1:] == ["if"] and (opt_in := re.match(OPT_IN, str(step))) and opt_in[1] not in assigned:
            why, down_to = f"it runs only if ${opt_in[1]} is set", step.depth
        elif step.words[0] == "trap" and re.search(r"\bexit 0\b.* (?:EXIT|ERR|0)\b", str(step)[:200]):
            why = str(step)
