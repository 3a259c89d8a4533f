"""Whether an assertion that took another's place lets more values through."""

from __future__ import annotations

import re

from prove_it.rules.source import DOUBLE_QUOTED, SINGLE_QUOTED, squeeze, words

STRING = f"{DOUBLE_QUOTED}|{SINGLE_QUOTED}"
# Less text in one of these is less checked.
DETAILED = r"^\.expect\(|toThrow|[rR]aises|throws\(|rejects\(|^assert.*(?: and |&&)|^if .*\|\||_called|Called"
EXPECTATION = rf"{STRING}|/[^/]*/?| and |&&|\|\||\b[A-Z]\w*Error\b|\b\d+\b"
EQUALITY = r"(?<![=!<>])===?(?!=)|(?<![nN]ot)(?<!not\.)(?<!Or)(?:Equal|\.toBe\(|\.equal\b)|_eq!"
INEXACT = (
    r" (?:[<>]=?|!==?|in) |[cC]ontain|\.includes\(|(?i:starts_?with|ends_?with)|HasPrefix|Greater|Less|\.not\."
    r"|[nN]ot\w*Equal|_ne!|assert(?:Not)?In\(|toMatch(?:Object)?\(|assert\.match\(|toHaveProperty"
)
SAYS_LITTLE = r"(?:==|,|Equal\(|toBe\() ?(?:[Tt]rue|[Ff]alse)\b|False\(|^if"
GO_EQUALITY = r"!= (?!nil)|![\w.]*Equal\("  # Go states the failure, not the claim
WILDCARD = (
    r"[cC]ontain\w*\([^()]*(?<!\")\"\"\)|\"\" in |"
    r"\bANY\b|\.[aA]nything\b|expect\.any\(|Containing\(|[\"'/]\.[*+]?[\"'/]\)"
)
WILD_WORDS = words("mock unittest ANY Anything expect anything objectContaining arrayContaining r")
TOLERANCE = r"\b(?:abs|rel|delta|[ar]tol|abs_tol|rel_tol) ?= ?(\d*\.?\d+(?:e-?\d+)?)"
SURROUNDINGS = (
    r"(?i)platform|\bos\b|\bsys\b|env|version|runtime|arch|win(?:dows|32)|is_?win|darwin|linux|node|\bpy\w{0,3}\b|cfg!|which"
    r"|lookpath|short\(|support|available|installed|exist|\bhas|\bCI\b|\broot\b|uid|typeof|feature|pcre|import"
)


def is_looser(old: str, new: str) -> bool:
    if _is_cut_short(old, new) or _is_hedged(old, new) or _has_new_wildcard(old, new):
        return True
    if '""' in old and not old.startswith("if"):  # "is empty" is put as "is not there" just as well
        return False
    old, new = (re.sub(STRING, '""', text) for text in (old, new))
    return _is_no_longer_exact(old, new) or _catches_more(old, new) or _tolerance(new) > max(_tolerance(old), 0.01)


def _is_cut_short(old: str, new: str) -> bool:
    """The same assertion, less an expected message or value."""
    before, after = (set(re.findall(EXPECTATION, text)) for text in (old, new))
    is_part = all(word in old for word in words(new)) and not words(old) <= words(new)
    return after < before and is_part and bool(re.search(DETAILED, old))


def _has_new_wildcard(old: str, new: str) -> bool:
    """A placeholder stands where a value stood."""
    is_wilder = len(re.findall(WILDCARD, new)) > len(re.findall(WILDCARD, old))
    return is_wilder and words(new) - words(old) <= WILD_WORDS and not words(old) <= words(new)


def _is_hedged(old: str, new: str) -> bool:
    """The same assertion with a way out: it is under a new condition, or has an alternative."""
    if not words(old) <= words(new) or re.search(SURROUNDINGS, " ".join(words(new) - words(old))):
        return False
    if new.startswith("if") and not old.startswith(("if", "else")):
        return squeeze(new).endswith(squeeze(old)) and words(new) - words(old) <= {"if", "not", "is", "None", "in"}
    way_out = "&&" if old.startswith("if") else "||" if "||" in new else " or "
    return new.count(way_out) > old.count(way_out) and "nil" not in words(new) - words(old)


def _is_no_longer_exact(old: str, new: str) -> bool:
    if old.startswith("if ") and new.startswith("if ") and re.search(r"\bt\.(?:Error|Fatal)", old):
        return bool(re.search(GO_EQUALITY, old)) and not re.search(r"!=|Equal|Diff|\.Is\(|!\w+ ", new)
    was_exact = re.search(EQUALITY, old) and not re.search(rf"{INEXACT}|{SAYS_LITTLE}", old)
    positive = re.sub(r"[nN]ot\w{0,12}Equal", "", new)
    is_same_subject = len({word for word in words(new) - words(old) if not word.isdigit()}) <= 3
    return bool(was_exact and is_same_subject and re.search(INEXACT, new) and not re.search(EQUALITY, positive))


def _catches_more(old: str, new: str) -> bool:
    before, after = (set(re.findall(r"\b[A-Z]\w+", text)) for text in (old, new))
    return bool(re.match(r"raises|assertRaises", old) and re.match(r"\w+\(\(", new)) and before < after


def _tolerance(text: str) -> float:
    digits = re.findall(r"(?:toBeCloseTo\([^(),]*, |places=)(-?\d)\)", text)
    return max([*map(float, re.findall(TOLERANCE, text)), *(10.0 ** -int(one) for one in digits)], default=0)
