"""The ledger's file: where it is, and how writers take turns. On the hook path."""

from __future__ import annotations

import os
import stat
import time

from prove_it.base.files import private_dir

VERSION = 2
VERIFY_EVIDENCE = "verify.sh exit 0"  # what is demanded of a turn; a quest list demands something else
LOCK_SECONDS = 10  # far above any honest wait, and far below a host's time-out


def folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("PROVE_IT_LEDGER_DIR") or "~/.prove-it"))


def ledger_path() -> str:
    return os.path.join(folder(), "ledger.jsonl")


def switch_path() -> str:
    """The file whose presence means `prove-it ledger on`."""
    return os.path.join(folder(), "ledger.on")


def lock(descriptor: int, path: str) -> bool:
    """Hold the file until it is closed. False if a prune has meanwhile put another file at this path."""
    import fcntl

    deadline = time.monotonic() + LOCK_SECONDS
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise TimeoutError(f"another process has held the ledger's lock for {LOCK_SECONDS} s") from None
            time.sleep(0.002)
        else:
            return os.path.samestat(os.fstat(descriptor), os.stat(path))


def append(line: bytes) -> None:
    private_dir(folder())
    path = ledger_path()
    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)
        try:
            if lock(descriptor, path):
                return _write(descriptor, line)
        finally:
            os.close(descriptor)


def _write(descriptor: int, line: bytes) -> None:
    status = os.fstat(descriptor)
    if stat.S_ISREG(status.st_mode) and status.st_mode & 0o077:
        os.fchmod(descriptor, 0o600)
    if status.st_size and os.pread(descriptor, 1, status.st_size - 1) != b"\n":
        line = b"\n" + line  # a line torn by a full disk must not swallow this one
    while line:
        line = line[os.write(descriptor, line) :]
