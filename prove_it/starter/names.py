"""Names for checks."""

import itertools
import re


def slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower())[:4])[:40].rstrip("-") or "step"


def unique(name: str, taken: set[str]) -> str:
    """The name, numbered if need be; it is added to `taken`."""
    candidates = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    free = next(candidate for candidate in candidates if candidate not in taken)
    taken.add(free)
    return free
