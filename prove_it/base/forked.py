"""Computing a value in a child process, while this one waits for something else."""

from __future__ import annotations

import os
import pickle
import select
import signal
import time
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

T = TypeVar("T")


class Forked(Generic[T]):
    """A context manager: a child whose result was never asked for is ended on the way out."""

    def __init__(self, compute: Callable[[], T]) -> None:
        self.pipe, theirs = os.pipe()
        self.pid = os.fork()
        if not self.pid:
            _serve(compute, theirs)
        os.close(theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        os.close(self.pipe)
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)

    def result(self, deadline: float) -> T:
        """Raises what `compute` raised; TimeoutError at the deadline; ChildProcessError if the child died."""
        ready, data = select.poll(), bytearray()
        ready.register(self.pipe, select.POLLIN)
        while ready.poll(max(deadline - time.monotonic(), 0) * 1000):
            chunk = os.read(self.pipe, 1 << 16)
            if not chunk:
                value: T = _unpack(bytes(data))
                return value
            data += chunk
        raise TimeoutError("it ran out of time")


def _serve(compute: Callable[[], object], pipe: int) -> None:
    try:
        # The host waits for whatever holds the hook's output, and other hooks for whatever holds its locks.
        nowhere = os.open(os.devnull, os.O_RDWR)
        for descriptor in map(int, os.listdir("/dev/fd")):
            if descriptor not in (pipe, nowhere):
                os.dup2(nowhere, descriptor)
        answer: tuple[object, Exception | None]
        try:
            answer = compute(), None
        except Exception as error:
            answer = None, error
        with open(pipe, "wb", closefd=False) as file:
            pickle.dump(answer, file)
    finally:
        os._exit(0)


def _unpack(data: bytes) -> Any:
    try:
        value, error = pickle.loads(data)
    except (EOFError, pickle.UnpicklingError):
        raise ChildProcessError("its process was killed") from None
    if error:
        raise error
    return value
