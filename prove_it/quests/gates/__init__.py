"""The table of built-in gates. Each is a module or package with a `GATE` that follows contract.Gate."""

from __future__ import annotations

import importlib

from prove_it.base.errors import Refusal
from prove_it.quests.gates.contract import Gate

# name: the extra that installs what it imports
BUILT_IN = {"coverage": "", "email": "email", "faithful": ""}


def built_in(name: str) -> Gate:
    if name not in BUILT_IN:
        raise Refusal(f"there is no gate named {name!r}. Use one of {', '.join(BUILT_IN)}, or --gate-command CMD")
    try:
        gate: Gate = importlib.import_module(f"{__name__}.{name}").GATE
    except ModuleNotFoundError as error:
        if not BUILT_IN[name]:
            raise
        raise Refusal(
            f"the {name} gate needs the module {error.name}. Install prove-it again with its [{BUILT_IN[name]}] extra: "
            f"pip install 'prove-it[{BUILT_IN[name]}]'"
        ) from error
    return gate
