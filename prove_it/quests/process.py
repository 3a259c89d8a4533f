"""Run someone else's command: JSON on stdin, a time limit, bounded output, and no process left behind."""

from __future__ import annotations

import json
import os
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.record import Record
from prove_it.run.supervisor import Supervisor

MAX_OUTPUT = 1 << 20
POLL_SECONDS = 0.05
GRACE = 0.5  # seconds that a command which is cut short gets for its traps

_ending = threading.Event()


class Finished(Record):
    exit_code: int | None  # None if it ran out of time; negative if a signal ended it
    stdout: str  # the last MAX_OUTPUT bytes of each stream
    stderr: str
    clipped: bool = False  # the start of stdout was dropped


@contextmanager
def commands_end_with_us() -> Iterator[None]:
    """Commands have their own process group, so a Ctrl-C or a host's time-out would leave them running."""

    def end(number: int, frame: object) -> None:
        _ending.set()  # for commands that other threads wait for
        raise SystemExit(128 + number)

    heard = [n for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, end) for number in heard}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def json_line(request: object) -> bytes:
    return json.dumps(request, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def run_command(
    command: str | list[str], request: object, cwd: Path, timeout: float, env: Mapping[str, str] | None = None
) -> Finished:
    """A string is a shell line and a list is an argument vector. Raises Refusal if it cannot be started."""
    with (
        Supervisor(GRACE) as guard,
        _start(command, request, cwd, guard.marked(os.environ if env is None else env)) as process,
    ):
        try:
            guard.watch(process.pid)
            return _collect(process, guard, time.monotonic() + timeout)
        finally:
            guard.cut_short()


def _start(command: str | list[str], request: object, cwd: Path, env: Mapping[str, str]) -> subprocess.Popen[bytes]:
    # A file, unlike a pipe, cannot stall us when the command never reads its input.
    with tempfile.TemporaryFile() as stdin:
        stdin.write(request if isinstance(request, bytes) else json_line(request))
        stdin.seek(0)
        try:
            return subprocess.Popen(
                command,
                shell=isinstance(command, str),
                cwd=cwd,
                env=env,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            raise Refusal(f"could not start {command}: {error}") from error


def _collect(process: subprocess.Popen[bytes], guard: Supervisor, deadline: float) -> Finished:
    assert process.stdout and process.stderr
    stdout, stderr, clipped = bytearray(), bytearray(), False
    with selectors.DefaultSelector() as pipes:
        pipes.register(process.stdout, selectors.EVENT_READ, stdout)
        pipes.register(process.stderr, selectors.EVENT_READ, stderr)
        while pipes.get_map() and time.monotonic() < deadline:
            if _ending.is_set():
                raise SystemExit(1)
            ended = process.poll() is not None
            if ended:
                guard.finished()  # a child left in the background would hold the pipes open
            ready = pipes.select(0 if ended else POLL_SECONDS)
            if ended and not ready:
                break
            for pipe, _ in ready:
                if not (chunk := os.read(pipe.fd, 1 << 16)):
                    pipes.unregister(pipe.fileobj)
                pipe.data.extend(chunk)
                clipped = clipped or len(stdout) > MAX_OUTPUT
                del pipe.data[:-MAX_OUTPUT]
    with suppress(subprocess.TimeoutExpired):
        process.wait(max(deadline - time.monotonic(), 0))
        guard.finished()
    return Finished(process.returncode, stdout.decode(errors="replace"), stderr.decode(errors="replace"), clipped)
