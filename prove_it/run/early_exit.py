"""Whether verify.sh left with exit 0 before its end. check.sh notes the line of each `exit` that is carried out."""

from __future__ import annotations

import os
import re

from prove_it.base.files import read_or_empty

_EXIT = r"""(?<![\w$-])exit\b(?![ \t]+[1-9])[ \t]*["']?(\$?)"""
_DOES_NO_WORK = r"""\s*(?:(?:#|echo\b|printf\b|exit\b).*|[})]|fi|else|esac|done|;;|\w+ "\$@"|main|)\s*"""


def happened(script: str, records: str) -> bool:
    if read_or_empty(f"{records}/code").strip() != b"0":
        return False
    names = os.listdir(records)
    noted = {name.removeprefix("exit.") for name in names if name.startswith("exit.")}
    never_sourced = "PROVE_IT_LIB" in script and "sourced" not in names
    if not noted and not never_sourced:
        return False
    early, final = _exit_lines(script)
    if noted & early:
        return True
    # Some shells count no lines, or count them from the start of a function; and a sourced file has its own.
    return bool(early) if never_sourced else bool(noted - final) and (bool(early) or not final)


def _exit_lines(script: str) -> tuple[set[str], set[str]]:
    """The numbers of the lines that may exit 0: those with work after them, and those that end the script anyway."""
    early: set[str] = set()
    final: set[str] = set()
    work_follows = False
    for number, line in reversed(list(enumerate(script.split("\n"), start=1))):
        if not line.lstrip().startswith("#") and (found := re.search(_EXIT, line)):
            ends_a_trap = found[1] and "trap " in script  # as `exit "$code"` does after a clean-up
            (early if work_follows and not ends_a_trap else final).add(str(number))
        work_follows = work_follows or not re.fullmatch(_DOES_NO_WORK, line)
    return early, final
