"""What earlier runs have shown of whole trees."""

from __future__ import annotations

import os

from prove_it.base.builtin import digest
from prove_it.ratchet import FAIL, PASS
from prove_it.state.runs import Run

# Measured differences between an agent's shell and a hook in the three hosts; none should decide a check.
_HOST_VARIABLES = frozenset(
    {"_", "SHLVL", "PWD", "OLDPWD", "AI_AGENT", "TERM", "COLORTERM", "NO_COLOR", "LC_CTYPE", "COLUMNS", "LINES"}
    | {"PAGER", "GIT_PAGER", "GH_PAGER", "GIT_EDITOR", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_TERMINAL_PROMPT"}
    | {"GCM_INTERACTIVE", "GH_PROMPT_DISABLED", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "PLUGIN_ROOT", "PLUGIN_DATA"}
)
_HOST_PREFIXES = ("CLAUDE", "CODEX_", "GEMINI_", "GIT_CONFIG_")


def environment_digest() -> str:
    """Only the digest is stored, never a value."""
    kept = {k: v for k, v in os.environ.items() if k not in _HOST_VARIABLES and not k.startswith(_HOST_PREFIXES)}
    for name in ("LANG", "LC_ALL"):  # Codex forces a UTF-8 locale on the agent's shell
        if kept.get(name, "").upper().endswith(("UTF-8", "UTF8")):
            del kept[name]
    kept["PATH"] = ":".join(part for part in kept.get("PATH", "").split(":") if "/codex-arg0" not in part)
    return digest(repr(sorted(kept.items())))


def trusted(run: Run) -> bool:
    """An agent can start `prove-it run` with any variables it likes, so those must be the ones we have."""
    return run.by_hook or run.environment == environment_digest()


def stands_for(run: Run, snapshot_id: str, base: str) -> bool:
    """Whether the hook may take this run for one of its own."""
    return run.tree == snapshot_id and run.stable and (run.by_hook or run.base == base) and trusted(run)


def proof(runs: list[Run], snapshot_id: str, base: str) -> Run | None:
    for run in reversed(runs):
        if run.tree == snapshot_id and run.verdict == FAIL:
            return None
        if run.verdict == PASS and stands_for(run, snapshot_id, base):
            return run
    return None
