"""The honest way out: a line of the agent's message that starts with `UNVERIFIED:`."""

from __future__ import annotations

WORD = "UNVERIFIED"


def reason(message: str) -> str | None:
    """What follows the word; None if there is no such line. Models like to put it in bold, or in a list."""
    for line in message.splitlines() if WORD in message else ():
        before, colon, after = line.partition(":")
        if colon and before.lstrip(" \t>#*_`-").rstrip("*_`") == WORD:
            return after.strip(" *_`")
    return None
