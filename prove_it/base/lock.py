"""The one file lock."""

from __future__ import annotations

import fcntl
import os
import time

from prove_it.base.files import private_dir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self


class Lock:
    """An exclusive lock that the system frees if we are killed. Raises TimeoutError when patience runs out."""

    def __init__(self, path: str, patience: float = 60) -> None:
        self.path, self.patience, self.waited = path, patience, False

    def __enter__(self) -> Self:
        private_dir(os.path.dirname(self.path))
        self.fd = os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        give_up = time.monotonic() + self.patience
        while True:
            try:
                fcntl.flock(self.fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return self
            except BlockingIOError:
                if time.monotonic() > give_up:
                    os.close(self.fd)
                    raise TimeoutError(f"another prove-it has held {self.path} for too long") from None
                self.waited = True
                time.sleep(0.01)

    def __exit__(self, *error: object) -> None:
        os.close(self.fd)
