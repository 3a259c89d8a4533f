"""The coding agents that prove-it plugs into. NAME.py runs inside the hook; setup/NAME.py wires and diagnoses it."""

from __future__ import annotations

import os

from prove_it.base.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.hosts.contract import Adapter

# Per host, the variables of the agent's shell: one that marks it, and one that holds the session id.
_SHELL_VARIABLES = {
    "claude": ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    "codex": ("CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    "gemini": ("GEMINI_CLI", ""),
}
NAMES = tuple(_SHELL_VARIABLES)


def adapter(name: str) -> Adapter:
    if name not in NAMES:
        raise Refusal(f"There is no host called {name!r}. Name one of: {', '.join(NAMES)}.")
    module: Adapter = __import__(f"{__name__}.{name}", fromlist=["parse"])  # importlib is slower to load
    return module


def agent_shell() -> tuple[str, str] | None:
    """Inside an agent's shell, its host and its session id (empty if the host gives none)."""
    for name, (marker, session) in _SHELL_VARIABLES.items():
        if os.environ.get(marker) or os.environ.get(session):
            return name, os.environ.get(session, "")
    return None
