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
    try:
        listing = request(codex, "hooks/list", {"cwds": [str(root)]})["data"][0]
        return {**listing, "hooks": list(listing["hooks"])}
    except (OSError, ValueError, LookupError, TypeError, AttributeError, StopIteration) as error:
        raise Refusal("`codex app-server` gave no list of hooks") from error


def request(codex: str, method: str, params: dict[str, Any]) -> Any:
    """The server quits when its input closes, answered or not, so `communicate` will not do."""
    messages = (
        {"id": 0, "method": "initialize", "params": {"clientInfo": {"name": "prove-it", "version": __version__}}},
        {"method": "initialized"},
        {"id": 1, "method": method, "params": params},
    )
    command, pipe, ignored = [codex, "app-server"], subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=ignored, start_new_session=True) as server:
        assert server.stdin and server.stdout
        deadline = threading.Timer(_PATIENCE, _end, [server.pid])
        deadline.start()
        try:
            server.stdin.write("".join(json.dumps(message) + "\n" for message in messages).encode())
            server.stdin.flush()
            return next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 1)["result"]
        finally:
            deadline.cancel()
            _end(server.pid)


def _end(group: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
