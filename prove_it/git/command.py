"""Running git. Uses posix_spawn, since importing subprocess takes longer than git does on a small repository."""

from __future__ import annotations

import os

from prove_it.base.errors import Refusal
from prove_it.base.git_environment import clean_environment
from prove_it.base.worktree import WorkTree

PATIENCE = 120  # seconds of silence
OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}  # or a partial clone would fetch what it lacks
_SETTINGS = (
    "core.fsmonitor=",  # trusts a daemon, or runs a program: before 2.36, even one named `false`
    "core.hooksPath=/dev/null",  # writing an index runs post-index-change, which may live in the work tree
    "hook.post-index-change.enabled=false",  # or in the config
    "core.splitIndex=false",  # would write into the user's .git
    "core.trustctime=true",
    "core.checkStat=default",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "submodule.recurse=false",  # `grep --untracked` refuses it
    "index.sparse=false",
    "log.showSignature=false",
)


class GitError(Refusal):
    pass


def git(tree: WorkTree, *arguments: str, stdin: str = "", **variables: str) -> str:
    return os.fsdecode(call(tree, *arguments, stdin=stdin, **variables))


def git_list(tree: WorkTree, *arguments: str, stdin: str = "", **variables: str) -> list[str]:
    """For commands that end each item with NUL."""
    return git(tree, *arguments, stdin=stdin, **variables).split("\0")[:-1]


def empty_tree(tree: WorkTree) -> str:
    """Its id depends on the repository's hash function."""
    return git(tree, "hash-object", "-t", "tree", "--stdin").strip()


def config_variables(settings: dict[str, str], earlier: dict[str, str] | None = None) -> dict[str, str]:
    """Settings as environment variables, numbered after those in the environment and in `earlier`."""
    first = int((earlier or {}).get("GIT_CONFIG_COUNT") or os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings.items(), first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def call(tree: WorkTree, *arguments: str, stdin: str = "", **variables: str) -> bytes:
    """Git's stdout. Raises GitError unless it exits 0."""
    return finish(tree, spawn(tree, arguments, OFFLINE | variables), stdin)


def finish(tree: WorkTree, spawned: list[int], stdin: str = "") -> bytes:
    """The rest of `call`, for a git that `spawn` has started."""
    pid, feed, *outputs = spawned
    out, err = _exchange(pid, feed, os.fsencode(stdin), *outputs)
    if os.waitpid(pid, 0)[1]:
        raise GitError(f"git failed in {tree.root}: {_reason(err) or 'it gave no reason'}")
    return out


def spawn(tree: WorkTree, arguments: tuple[str, ...], variables: dict[str, str], errors: bool = True) -> list[int]:
    """Start git. Returns its process id, then our ends of its stdin, its stdout and, with `errors`, its stderr."""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    environment = clean_environment() | tree.git_variables | variables | {"GIT_WORK_TREE": tree.root, "LC_ALL": "C"}
    (their_in, our_in), (our_out, their_out) = os.pipe(), os.pipe()
    *our_err, their_err = os.pipe() if errors else [os.open(os.devnull, os.O_WRONLY)]
    theirs = (their_in, their_out, their_err)
    try:
        actions = [(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(theirs)]
        pid = os.posix_spawnp("git", ["git", "-C", tree.root, *settings, *arguments], environment, file_actions=actions)
    except FileNotFoundError:
        raise Refusal("git is not on PATH; install it, or add it to the PATH that the agent starts with") from None
    finally:
        for fd in theirs:
            os.close(fd)
    return [pid, our_in, our_out, *our_err]


def _reason(stderr: bytes) -> str:
    """Git's advice follows its error. On macOS, a stub that is not git may answer, asking for the developer tools."""
    from prove_it.base.text import one_line

    lines = os.fsdecode(stderr).splitlines()
    first = next((n for n, line in enumerate(lines) if line.startswith(("fatal", "error"))), 0)
    return one_line(" ".join(lines[first:]), 400)


def _exchange(pid: int, feed: int, data: bytes, *outputs: int) -> list[bytes]:
    """Write `data` and read the outputs to their end. Unlike select, poll takes descriptors above 1,023."""
    import select  # here, since git is at work by now

    received = {fd: bytearray() for fd in outputs}
    pending, still_open = memoryview(data), {feed, *outputs}
    poll = select.poll()
    for fd in still_open:
        poll.register(fd, select.POLLOUT if fd == feed else select.POLLIN)
    os.set_blocking(feed, False)
    while still_open:
        ready = poll.poll(PATIENCE * 1000)
        if not ready:
            os.kill(pid, 9)
            raise Refusal(f"git gave no answer for {PATIENCE} s; see whether `git status` hangs there")
        for fd, _ in ready:
            if fd == feed:
                pending = _write_some(feed, pending)
                done = not pending
            else:
                chunk = os.read(fd, 1 << 16)
                received[fd] += chunk
                done = not chunk
            if done:
                poll.unregister(fd)
                still_open.remove(fd)
                os.close(fd)
    return [bytes(received[fd]) for fd in outputs]


def _write_some(fd: int, data: memoryview) -> memoryview:
    """Returns what is left to write."""
    try:
        return data[os.write(fd, data) :]
    except BrokenPipeError:  # git has died; its exit code will say why
        return data[:0]
