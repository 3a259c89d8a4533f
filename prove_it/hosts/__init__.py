"""The coding agents that prove-it plugs into. Each is a row in table.py, and a folder.

In that folder, adapter.py runs inside the hook, setup.py wires and diagnoses the host, and headless.py starts it.
"""

from __future__ import annotations

import os

from prove_it.hosts.table import HOSTS, NAMES, Host, row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from prove_it.hosts.contract import Adapter

__all__ = ["NAMES", "adapter", "agent_shell"]


def adapter(name: str) -> Adapter:
    module = __import__(f"{__name__}.{row(name).name}.adapter", fromlist=["ADAPTER"])  # importlib is slower to load
    found: Adapter = module.ADAPTER
    return found


def agent_shell() -> tuple[str, str] | None:
    """Inside an agent's shell, its host and its session id (empty if the host gives none)."""
    marked = [host for host in HOSTS if any(map(os.environ.get, (host.shell_mark, *host.session_variables)))]
    if not marked:
        return None
    host = _innermost(marked) if marked[1:] else marked[0]
    return host.name, next(filter(None, map(os.environ.get, host.session_variables)), "")


def _innermost(marked: list[Host]) -> Host:
    """A host inherits the variables of one that started it, so only the processes above us tell whose shell it is."""
    from prove_it.hosts import ancestors

    for words in ancestors.command_lines():
        names = [os.path.basename(word) for word in words if not word.startswith("-")]
        program = next((name for name in names if name not in ("node", "bun")), "")
        for host in marked:
            if program.startswith(host.program):
                return host
    return row("codex") if row("codex") in marked else marked[-1]  # Codex's sandbox can hide them
