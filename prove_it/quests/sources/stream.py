"""A command's output or standard input, as a file that is read like any other."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.redact import redact
from prove_it.base.text import one_line, plain
from prove_it.git.command import config_variables


@contextmanager
def saved(command: str | None, directory: Path, limit: int) -> Iterator[Path]:
    data = _output(command, directory, limit) if command else _input(limit)
    name = "the output" if command else "the input"
    if len(data) > limit:
        raise Refusal(f"{name} is larger than the limit of {limit // 10**6} MB. Split it into several lists")
    if data.endswith(b"\0") and b"\n" not in data:  # as from find -print0
        data = data.replace(b"\0", b"\n")
    with tempfile.TemporaryDirectory(prefix="prove-it-") as folder:
        Path(folder, name).write_bytes(data)
        yield Path(folder, name)


def _input(limit: int) -> bytes:
    if sys.stdin.isatty():
        raise Refusal("- reads the items from a pipe, and there is none. Write: COMMAND | prove-it quest scan -")
    return sys.stdin.buffer.read(limit + 1)


def _output(command: str, directory: Path, limit: int) -> bytes:
    # Git would print a name that is not ASCII in octal, which names no file.
    env = os.environ | config_variables({"core.quotePath": "false"})
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(
            command, shell=True, cwd=directory, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors
        ) as process:
            assert process.stdout
            data = process.stdout.read(limit + 1)
        if not process.returncode or len(data) > limit:
            return data
        errors.seek(max(errors.seek(0, os.SEEK_END) - 20_000, 0))
        last_words = one_line(redact(plain(errors.read().decode(errors="replace")))[-300:], 300) or "no message"
    raise Refusal(
        f"`{one_line(redact(command))}` exited {process.returncode} ({last_words}), so its items may be incomplete. "
        "Mend it, or add `|| true` if that exit is expected"
    )
