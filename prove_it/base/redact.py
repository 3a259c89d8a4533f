"""Hide secrets in text that is shown or stored. Redact first and clip afterwards, or half a secret survives.

Every pattern starts at a literal or a word boundary and never backtracks, so time is linear. A pattern is compiled
only when one of its hints is in the text.
"""

from __future__ import annotations

import re

from prove_it.base.known_secrets import is_secret_name, known_secrets, learn

__all__ = ["HIDDEN", "is_secret_name", "learn", "redact"]

HIDDEN = "[redacted]"

_TOKEN_PREFIXES = {  # hint: shape
    "gh": r"gh[pousr]_\w{20,}+",
    "github_pat_": r"github_pat_\w{20,}+",
    "gl": r"gl(?:pat|dt|rt|ptt|cbt)-[\w-]{16,}+",
    "sk-": r"sk-(?:(?:ant|proj|live|test|svcacct|admin|or)-[\w-]{16,}+|[A-Za-z0-9]{20}[\w-]*+)",
    "k_": r"[sr]k_(?:live|test)_\w{10,}+",
    "whsec_": r"whsec_[\w+/=]{20,}+",
    "xox": r"xox[a-z]-[\w-]{10,}+",
    "xapp-": r"xapp-\d-[\w-]{10,}+",
    "AKIA": r"AKIA[A-Z0-9]{16,}+",
    "ASIA": r"ASIA[A-Z0-9]{16,}+",
    "AIza": r"AIza[\w-]{30,}+",
    "ya29.": r"ya29\.[\w.-]{20,}+",
    "GOCSPX-": r"GOCSPX-[\w-]{20,}+",
    "npm_": r"npm_[A-Za-z0-9]{30,}+",
    "pypi-": r"pypi-Ag[\w-]{20,}+",
    "hf_": r"hf_[A-Za-z0-9]{30,}+",
    "_v1_": r"do[opr]_v1_[a-f0-9]{40,}+",
    "dckr_pat_": r"dckr_pat_[\w-]{20,}+",
    "shp": r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32,}+",
    "hvs.": r"hvs\.[\w-]{24,}+",
    "SG.": r"SG\.[\w-]{16,}+\.[\w-]{16,}+",
    "AGE-SECRET-KEY-": r"AGE-SECRET-KEY-1\w{40,}+",
    "eyJ": r"eyJ[\w-]{8,512}+\.[\w-]{8,}+(?:\.[\w-]*+)?",
}
_NAMES = (
    r"(?:pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|secret|token|credentials?|[_-]auth"
    r"|(?:api|access|secret|private|signing|encryption|license|master|account)[_-]?key|(?-i:_KEY))"
    r"(?:_base|(?-i:_[A-Z0-9_]{1,20}+))?"
)
_NAME_HINTS = ("pass", "pwd", "secret", "token", "credential", "auth", "key")
_SIGN = r"""(?P<sign>(?:\\?["']\]?)?[ \t]{0,8}(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,8}+(?:b(?=["']))?)"""
# Source code, such as a call, is no value, though there may be one inside it.
_NOT_CODE = rf"(?:(?<=(?-i:[A-Z])=)|(?![a-z_][a-z_.:]{{0,60}}+[(\[<]))(?![\w-]{{0,40}}{_NAMES}[:=])"
_VALUE = _NOT_CODE + r"""(?P<value>\\"[^"\\\n]*+|"(?>(?:[^"\\\n]|\\.)*)|'[^'\n]*+|[^\s"'&,;]++)"""
_KEY_EDGE = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"

# (hints, pattern): all of a match but its group `keep` is hidden.
_SHAPES = (
    (("private key",), rf"(?s)(?P<keep>)-----BEGIN {_KEY_EDGE}.*?(?:-----END {_KEY_EDGE}|\Z)"),
    (("://",), r"(?P<keep>://[^\s/:@\"']{0,256}+:)(?!\d{1,5}/)[^\s\"']{1,256}(?=@)"),
    (("://",), r"(?P<keep>://)[\w-]{20,}+(?=@)"),
    (("hooks.slack.com", "/api/webhooks/"), r"(?P<keep>hooks\.slack\.com/services/|/api/webhooks/\d++/)[\w/-]{16,}+"),
    (("sig=", "signature=", "key="), r"(?i)(?P<keep>[?&](?:sig|key|(?:x-amz-|x-goog-)?signature)=)[\w%+/=.-]{16,}+"),
    (
        ("authorization",),
        r"""(?i)(?P<keep>authorization\\?["']?[ \t]?[:=][ \t]?\\?["']?(?>(?:(?:basic|bearer|token|digest) )?))"""
        r"(?:(?<=[a-z] )[\w.~+/=-]++|(?=[a-z]*+[\d=_-])[\w.~+/=-]{8,}+)",
    ),
    (("bearer ",), r"(?i)(?P<keep>\bbearer )(?:(?=[a-z_.-]{0,20}+\d)[\w.~+/=-]{8,}+|[\w.~+/=-]{20,}+)"),
    (("cookie:",), r"(?i)(?P<keep>cookie: [\w.-]{1,64}+=)[^\n\"']++"),
    (("curl ",), r"""(?P<keep>(?<!\S)(?:-u|--user)[ =]["']?[\w.@-]{0,64}+:)[^\s"']++"""),
)

_HARMLESS = (
    r"(?i)none|null|nil|undefined|true|false|str|string|bytes|required|missing|invalid|expired|\**|\W{1,3}"
    r"|\$\{?\w+\}?|\$\{\{|\{\w*\}?|<[\w. ]*>?|(?:self|this|os|process|config|settings)\..*"
)


def redact(text: str) -> str:
    """Replace every secret with a marker. Redacting twice changes nothing more."""
    for secret in known_secrets():
        text = text.replace(secret, HIDDEN)
    lower = text.lower()
    for hints, pattern in _SHAPES:
        if any(hint in lower for hint in hints):
            text = re.sub(pattern, rf"\g<keep>{HIDDEN}", text)
    for hint, shape in _TOKEN_PREFIXES.items():
        if hint in text:
            text = re.sub(rf"(?a)(?:(?<![A-Za-z0-9])|(?<=\\[nt])){shape}", HIDDEN, text)
    if any(hint in lower for hint in _NAME_HINTS):
        text = re.sub(rf"(?i)(?P<name>{_NAMES}){_SIGN}{_VALUE}", _hide_value, text)
        text = re.sub(rf"(?i)(?<![\w-])(?P<name>--[a-z-]{{0,40}}{_NAMES})(?P<sign> )(?!-){_VALUE}", _hide_value, text)
    return text


def _hide_value(match: re.Match[str]) -> str:
    name, sign, value = match["name"], match["sign"], match["value"]
    quote = next((quote for quote in ('\\"', '"', "'") if value.startswith(quote)), "")
    if _is_secret(match, value[len(quote) :], bool(quote)):
        return f"{name}{sign}{quote}{HIDDEN}"
    return match[0]


def _is_secret(match: re.Match[str], value: str, quoted: bool) -> bool:
    """A name alone does not tell: parsers have tokens, and source code passes passwords around by name."""
    name, sign = match["name"].lower(), match["sign"]
    if value.startswith(HIDDEN) or len(value) < (6 if name == "token" else 3):
        return False
    if quoted:
        return True
    value = value.rstrip(")]}:.")
    passed_on = match.string.endswith(value, 0, match.end("name"))  # as in connect(api_key=api_key)
    if passed_on or re.fullmatch(_HARMLESS, value):
        return False
    if sign in ("=", " ") or (any(char.isdigit() for char in value) and not value.isdigit()):
        return True
    # In "token: expected a name", the word only begins a sentence.
    return match.string[match.end() : match.end() + 1] in ("", "\n", "\r") and not value.endswith("Error")
