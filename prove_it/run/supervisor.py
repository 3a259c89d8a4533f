"""Starting run.sh in a session of its own, and ending everything that it started."""

from __future__ import annotations

import fcntl
import os
import select

from prove_it.base.builtin import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def supervise(command: list[str], environment: dict[str, str], output: str, objection: Callable[[], str]) -> str:
    """Asks `objection` ten times a second. Returns the one that cut the run short, if any."""
    (their_life, life), (ended, their_ended), (buried, their_buried) = os.pipe(), os.pipe(), os.pipe()
    log = os.open(output, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    stdin = os.open(os.devnull, os.O_RDONLY)
    pid = _start(command, environment, [stdin, log, log, their_life, their_ended, their_buried])
    finished, cut_short = False, ""
    try:
        while not finished and not cut_short:
            finished = bool(select.select([ended], [], [], 0.1)[0])
            cut_short = "" if finished else objection()
    finally:
        if finished:
            _kill_session(pid)
        os.close(life)  # if it is still there, the watchdog in run.sh now ends the run
        select.select([buried], [], [], 5)
        if not finished:  # the watchdog reaches only the process group where pkill knows no sessions, as on macOS
            _kill_session(pid)
        os.waitpid(pid, 0)
        os.close(ended)
        os.close(buried)
    return cut_short


def _start(command: list[str], environment: dict[str, str], descriptors: list[int]) -> int:
    """By hand: subprocess and signal are slow to import, and some builds' posix_spawn cannot start a session."""
    pid = os.fork()
    if not pid:  # pragma: no cover - the child becomes another program
        try:
            os.setsid()
            for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
                signal.signal(ignored_by_python, signal.SIG_DFL)
            out_of_the_way = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, len(descriptors)) for fd in descriptors]
            for number, fd in enumerate(out_of_the_way):
                os.dup2(fd, number)
            os.execve(command[0], command, environment)
        finally:
            os._exit(126)
    for fd in set(descriptors):
        os.close(fd)
    return pid


def _kill_session(leader: int) -> None:
    """The process group, and children that left it, as `timeout` does."""
    for pid in (-leader, *_processes()):
        try:
            if pid < 0 or os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            continue


def _processes() -> list[int]:
    if os.path.isdir("/proc"):
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    with os.popen("ps -A -o pid= 2>/dev/null") as listing:  # empty in a sandbox that denies ps
        return [int(word) for word in listing.read().split()]
