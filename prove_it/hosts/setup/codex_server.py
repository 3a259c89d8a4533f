"""Ask Codex's app server which hooks it would run. No model is called."""

import contextlib
import json
import os
import signal
import subprocess
import threading
from pathlib import Path
from typing import Any

from prove_it import __version__
from prove_it.base.errors import Refusal

_PATIENCE = 20  # seconds


def list_hooks(codex: str, root: Path) -> dict[str, Any]:
    requests = (
        {"id": 0, "method": "initialize", "params": {"clientInfo": {"name": "prove-it", "version": __version__}}},
        {"method": "initialized"},
        {"id": 1, "method": "hooks/list", "params": {"cwds": [str(root)]}},
    )
    try:
        listing = _exchange([codex, "app-server"], "".join(json.dumps(request) + "\n" for request in requests))
        return {**listing, "hooks": list(listing["hooks"])}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration) as error:
        raise Refusal("`codex app-server` gave no list of hooks") from error


def _exchange(command: list[str], requests: str) -> Any:
    """The server quits when its input closes, answered or not, so `communicate` will not do."""
    pipe, ignored = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=ignored, start_new_session=True) as server:
        assert server.stdin and server.stdout
        deadline = threading.Timer(_PATIENCE, _end, [server.pid])
        deadline.start()
        try:
            server.stdin.write(requests.encode())
            server.stdin.flush()
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 1)["result"]["data"][0]
        finally:
            deadline.cancel()
            _end(server.pid)


def _end(group: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
