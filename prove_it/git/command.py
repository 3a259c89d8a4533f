"""Running git. Uses posix_spawn, since importing subprocess takes longer than git does on a small repository."""

from __future__ import annotations

import os
import select

from prove_it.base.errors import Refusal
from prove_it.base.text import one_line
from prove_it.base.worktree import WorkTree

PATIENCE = 120  # seconds of silence
# Inherited from a git hook or an editor, these would send git elsewhere, or change what a pathspec matches.
_REDIRECTS = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}
_REDIRECTS |= {"GIT_CONFIG", *(f"GIT_{mode}_PATHSPECS" for mode in ("LITERAL", "GLOB", "NOGLOB", "ICASE"))}
_SETTINGS = (
    "core.fsmonitor=",  # trusts a daemon, or runs a program: before 2.36, even one named `false`
    "core.hooksPath=/dev/null",  # writing an index runs post-index-change, which may live in the work tree
    "hook.post-index-change.enabled=false",  # or in the config
    "core.splitIndex=false",  # would write into the user's .git
    "core.trustctime=true",
    "core.checkStat=default",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.bigFileThreshold=512m",  # the default; a larger file would be kept in a pack, which pruning cannot read
    "submodule.recurse=false",  # `grep --untracked` refuses it
    "index.sparse=false",
    "log.showSignature=false",
)


class GitError(Refusal):
    pass


def clean_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTS}


def forget_redirects() -> None:
    """Call before using GitPython, which can only add to our environment."""
    for name in _REDIRECTS:
        os.environ.pop(name, None)


def git(tree: WorkTree, *arguments: str, stdin: str = "", **variables: str) -> str:
    return os.fsdecode(call(tree, *arguments, stdin=stdin, **variables)[0])


def git_list(tree: WorkTree, *arguments: str, stdin: str = "", **variables: str) -> list[str]:
    """For commands that end each item with NUL."""
    return git(tree, *arguments, stdin=stdin, **variables).split("\0")[:-1]


def empty_tree(tree: WorkTree) -> str:
    """Its id depends on the repository's hash function."""
    return git(tree, "hash-object", "-t", "tree", "--stdin").strip()


def config_variables(settings: dict[str, str]) -> dict[str, str]:
    """Settings as environment variables, after any that are there already."""
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for number, (key, value) in enumerate(settings.items(), first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def disable_own_programs(tree: WorkTree) -> None:
    """A sandboxed agent can write a nested repository's config, whose filters and hooks git would run unsandboxed."""
    fields = git_list(tree, "config", "-z", "--list", "--name-only", "--show-scope")
    own = [key for scope, key in zip(fields[::2], fields[1::2], strict=True) if scope in ("local", "worktree")]
    programs = [key for key in own if key.startswith("filter.") or (key.startswith("hook.") and key.endswith(".event"))]
    tree.git_variables = config_variables(dict.fromkeys(programs, ""))


def quoted(path: str) -> str:
    """Git's C-style quoting, for the few places that take no NUL-separated paths."""
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'


def call(tree: WorkTree, *arguments: str, stdin: str = "", **variables: str) -> tuple[bytes, bytes]:
    """Git's stdout and stderr. Raises GitError unless it exits 0."""
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    environment = clean_environment()
    environment.update(
        tree.git_variables | variables,
        GIT_WORK_TREE=tree.root,
        GIT_ALLOW_PROTOCOL="",
        GIT_NO_LAZY_FETCH="1",
        LC_ALL="C",
    )
    (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
    theirs = (their_in, their_out, their_err)
    try:
        actions = [(os.POSIX_SPAWN_DUP2, fd, number) for number, fd in enumerate(theirs)]
        pid = os.posix_spawnp("git", ["git", "-C", tree.root, *settings, *arguments], environment, file_actions=actions)
    except FileNotFoundError:
        raise Refusal("git is not on PATH; install it, or add it to the PATH that the agent starts with") from None
    finally:
        for fd in theirs:
            os.close(fd)
    out, err = _exchange(pid, our_in, os.fsencode(stdin), our_out, our_err)
    if os.waitpid(pid, 0)[1]:
        raise GitError(f"git failed in {tree.root}: {_reason(err) or 'it gave no reason'}")
    return out, err


def _reason(stderr: bytes) -> str:
    """Git's advice follows its error. On macOS, a stub that is not git may answer, asking for the developer tools."""
    lines = [line for line in os.fsdecode(stderr).splitlines() if " | " not in line]  # those are the trace
    first = next((n for n, line in enumerate(lines) if line.startswith(("fatal", "error"))), 0)
    return one_line(" ".join(lines[first:]), 400)


def _exchange(pid: int, feed: int, data: bytes, *outputs: int) -> list[bytes]:
    received = {fd: bytearray() for fd in outputs}
    reading, writing, pending = list(outputs), [feed], memoryview(data)
    os.set_blocking(feed, False)
    while reading or writing:
        readable, writable, _ = select.select(reading, writing, [], PATIENCE)
        if not readable and not writable:
            os.kill(pid, 9)
            raise Refusal(f"git gave no answer for {PATIENCE} s; see whether `git status` hangs there")
        for fd in readable:
            chunk = os.read(fd, 1 << 16)
            received[fd] += chunk
            if not chunk:
                reading.remove(fd)
                os.close(fd)
        if writable:
            try:
                pending = pending[os.write(feed, pending) :]
            except BrokenPipeError:
                pending = pending[:0]  # git has died; its exit code will say why
            if not pending:
                os.close(writing.pop())
    return [bytes(received[fd]) for fd in outputs]
