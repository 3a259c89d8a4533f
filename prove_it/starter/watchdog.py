"""Clean up after a piece of work however it ends, even by SIGKILL."""

import contextlib
import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any


class Watchdog:
    """A process in a session of its own, which waits for a pipe from us to close."""

    def __init__(self, clean_up: Callable[[], None]) -> None:
        self.clean_up = clean_up

    def __enter__(self) -> "Watchdog":
        their_end, self.pipe = os.pipe()
        sys.stdout.flush()
        self.pid = os.fork()
        if not self.pid:
            try:
                os.setsid()
                os.close(self.pipe)
                self._watch(their_end)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(their_end)
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.pipe)
        os.waitpid(self.pid, 0)

    @contextlib.contextmanager
    def started(self, command: list[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
        """The command and its children end with the `with` block, or before the clean-up."""

        def announce() -> None:  # from the child, since we may be killed before we could
            os.write(self.pipe, b"%d\n" % os.getpid())

        options |= {"stdin": subprocess.DEVNULL, "start_new_session": True, "preexec_fn": announce}
        process = subprocess.Popen(command, **options)
        try:
            yield process
        finally:
            _end_group(process.pid)
            process.wait()
            os.write(self.pipe, b"0\n")

    def _watch(self, pipe: int) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        with open(pipe, "rb") as lines:
            running = [0, *map(int, lines)][-1]
        if running:
            _end_group(running)
        self.clean_up()


def _end_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
