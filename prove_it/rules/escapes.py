"""New ways for an old test to pass although its assertions stay as they were."""

from __future__ import annotations

import re

from prove_it.rules import flow, languages
from prove_it.rules.languages import Unit
from prove_it.rules.loosening import SURROUNDINGS
from prove_it.rules.source import lines_only_in, squeeze, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.rules.contract import Diff

WAY_OUT = r"\b(?:continue|break)\b|(?m:\breturn(?: None| nil| Ok\(\(\)\)| done\(\))?(?= *(?:$|[;}])))"
SUBJECT = r"\bif ?\(?(?:not |!|(?:strings\.\w+|len)\()*(\w+)"
COMPARES = r"[=!]=|[<>]| in |[cC]ontains|includes|(?i:starts_?with)|HasPrefix"
PART = r"\bfor\b[^\n]{0,120}(?:\[-?\d*:-?\d*\]|\.(?:slice|filter|take|skip)\()"
DISCARDS = r"done\(\)|let _ =|\.ok\(\)"
PLAIN_MARKS = {"parametrize", "skipif", "xfail", "usefixtures", "filterwarnings", "asyncio", "anyio", "timeout"}
REWRITE = 10  # added lines; a test that grew by so many has a logic of its own
SELECTORS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "verify.sh", "Makefile")


def swallowed(old: Unit, new: Unit) -> str:
    """What now catches or discards a failure."""
    language = languages.of(old.path)
    found = [hit[0] for hit in re.finditer(language.swallow, new.body.code)]
    if found and len(found) > len(re.findall(language.swallow, old.body.code)):
        return found[-1].strip()
    if len(re.findall(language.carrier, new.body.code)) >= len(re.findall(language.carrier, old.body.code)):
        return ""
    if len(re.findall(DISCARDS, new.body.code)) > len(re.findall(DISCARDS, old.body.code)):
        is_checked_instead = len(re.findall(language.assertion, new.body.code)) > len(
            re.findall(language.assertion, old.body.code)
        )
        return "" if is_checked_instead else "a result that is thrown away"
    before, after = (squeeze(re.sub(rf"{language.carrier}|\bdone\b", "", unit.body.text)) for unit in (old, new))
    return "a result that nothing waits for" if before == after and not old.path.endswith(".rs") else ""


def excused(old: Unit, new: Unit) -> str:
    """A new way round the assertions that depends on the test's own values, and not on where it runs."""
    added = "\n".join(lines_only_in(new.body.code, old.body.code))
    if added.count("\n") >= REWRITE:
        return ""
    if (part := re.search(PART, added)) and not re.search(PART, old.body.code):
        removed = lines_only_in(old.body.code, new.body.code)
        return f"only a part of the cases: {part[0]}" if len(removed) == 1 and "for" in words(removed[0]) else ""
    if (forged := re.fullmatch(r"(\w+) = ([^()\n]+?);?", added)) and _is_compared(old, forged[1], forged[2]):
        return f"`{forged[1]}` is set to what is expected"
    if not re.search(r"return|continue|break|[sS]kip|xfail", added) or re.search(SURROUNDINGS, added):
        return ""
    had, has = _ways_out(old), _ways_out(new)
    known = words(old.body.code)
    for header in has if len(has) > len(had) else ():
        subject = re.search(SUBJECT, header)
        if header not in had and subject and subject[1] in known and re.search(COMPARES, header):
            return "a way out under `" + re.sub('"+', '"..."', header) + "`"
    return ""


def _is_compared(unit: Unit, name: str, value: str) -> bool:
    pair = rf"\b{name}(?: [=!]==? |, |\)\.to\w+\(){re.escape(value)}(?![\w.])"
    return bool(re.search(pair, unit.body.code))


def _ways_out(unit: Unit) -> list[str]:
    """The conditions under which a test leaves ahead of an assertion, without having failed."""
    language, code = languages.of(unit.path), unit.body.code
    asserted = [match.start() for match in re.finditer(language.assertion, code)]
    found = []
    for start, reach, header in flow.Flow(unit.body, language).find(f"{WAY_OUT}|{language.skip_call}"):
        before = code[max(0, start - 300) : start]
        line = before.rpartition("\n")[2]
        condition = line.strip() if re.search(r"\bif\b", line) else header
        has_failed = re.search(language.assertion, before[max(0, before.rfind(condition)) :])
        if reach == flow.SOMETIMES and asserted and start < asserted[-1] and not has_failed:
            found.append(condition)
    return found


def sidelined(old: Unit, new: Unit, diff: Diff) -> str:
    """A new mark that the project's runs leave out, that lets any panic pass, or that needs an unknown feature."""
    before, after = (" ".join(unit.marks) for unit in (old, new))
    for mark in sorted(set(re.findall(r"\bmark\.(\w+)", after)) - words(before) - PLAIN_MARKS)[:5]:
        if any(re.search(rf"\bnot {mark}\b", diff.old(path) or "") for path in SELECTORS):
            return f"the mark {mark}, which is deselected"
    if "should_panic" in after and ("should_panic" not in before or before.count("=") > after.count("=")):
        return "#[should_panic]"
    for feature in re.findall(r'#\[cfg\((?:all\(test, )?feature = "([\w-]+)"', after)[:5]:
        if feature not in before and not any(path.endswith("Cargo.toml") for path in diff.mentions(feature)):
            return f"the feature {feature}, which no crate has"
    return ""
