"""The diff rules over commits, for CI and pull requests."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from prove_it import rules
from prove_it.base.errors import Refusal
from prove_it.base.record import Record
from prove_it.base.worktree import SCRIPT
from prove_it.git.command import forget_redirects
from prove_it.git.diff import TEXT_LIMIT
from prove_it.rules.contract import Finding

try:
    import git
except ImportError as error:  # GitPython looks for the program while it is imported
    raise Refusal("git is not on PATH or does not run; see `git version`, and install it") from error

BATCH = 50  # commits; neighbours share file versions, so a worker takes them in runs
RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-color", "--no-relative")
DEEPEN = "this clone is shallow, so run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)"


class Change(Record):
    commit: str
    subject: str
    parents: list[str]  # none for a root commit
    files: dict[str, list[str]] = {}  # each changed path's object in every parent, then in the commit; "" if absent
    findings: list[Finding] = []


def audit(folder: str, revisions: str, each: bool) -> list[Change]:
    """Judge `A..B` as one change from its merge base, or commit by commit, oldest first."""
    with _opened(folder) as history:
        changes = history.each(revisions) if each else [history.whole(revisions)]
    return _judged(folder, changes) if len(changes) <= 2 * BATCH else _judged_in_parallel(folder, changes)


def _judged_in_parallel(folder: str, changes: list[Change]) -> list[Change]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    batches = [changes[start : start + BATCH] for start in range(0, len(changes), BATCH)]
    workers = min(os.cpu_count() or 1, len(batches), 8)
    try:
        with ProcessPoolExecutor(workers, get_context("fork"), _end_with_parent) as pool:
            return [change for batch in pool.map(_judged, [folder] * len(batches), batches) for change in batch]
    except (OSError, NotImplementedError, BrokenExecutor):  # no semaphores here, or a worker was killed for memory
        return _judged(folder, changes)


def _end_with_parent() -> None:
    """Or a worker would wait for work for ever, and keep the caller's pipes open."""
    from multiprocessing import parent_process
    from threading import Thread

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def _judged(folder: str, changes: list[Change]) -> list[Change]:
    with _opened(folder) as history:
        return [change.replace(files={}, findings=_findings(history, change)) for change in changes]


def _findings(history: History, change: Change) -> list[Finding]:
    """What holds against every parent. The rest of a merge belongs to the commits that it brings in."""
    found = rules.findings(CommitDiff(history, change, 0))
    for parent in range(1, len(change.parents)) if found else ():
        also = {(one.rule, one.field) for one in rules.findings(CommitDiff(history, change, parent))}
        found = [one for one in found if (one.rule, one.field) in also]
    return found


@contextmanager
def _opened(folder: str) -> Iterator[History]:
    forget_redirects()
    # GitPython's own reader takes only names of 40 digits, and SHA-256 has 64.
    command, pipe = ("git", "cat-file", "--batch"), subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as objects:
        try:
            yield History(folder, objects)
        except git.GitCommandError as error:
            cause = error.stderr.strip().removeprefix("stderr: ").strip("'")
            raise Refusal(f"git could not read this repository: {cause}") from error


class History:
    """A repository's commits. Files are read through one long-lived git process."""

    def __init__(self, folder: str, objects: subprocess.Popen[bytes]) -> None:
        self.git, self.objects = git.Git(folder), objects
        self.read = lru_cache(512)(self._read)

    def whole(self, revisions: str) -> Change:
        start, end = self._ends(revisions)
        parents = [self._merge_base(start, end)] if start else self._first_parent(end)
        fields = self.git.diff_tree("-r", "--root", "--no-commit-id", *RAW, *parents, end).split("\0")
        files = {path: _objects(status, path) for status, path in zip(fields[::2], fields[1::2], strict=False)}
        return Change(end, revisions, parents, files)

    def each(self, revisions: str) -> list[Change]:
        start, end = self._ends(revisions)
        span = f"{start}..{end}" if start else end
        # Of a merge, -c lists only the files that differ from every parent: the merge's own work.
        options = ("--reverse", "--topo-order", "--root", "-c", "--no-show-signature", "--format=%H %P%x00%s")
        fields = iter(self.git.log(*RAW, *options, span, "--").split("\0"))
        changes: list[Change] = []
        for field in filter(None, map(str.strip, fields)):
            if field.startswith(":"):
                path = next(fields)
                changes[-1].files[path] = _objects(field, path)
            else:
                commit, *parents = field.split()
                changes.append(Change(commit, next(fields), parents or self._first_parent(commit)))
        return changes

    def find(self, commit: str, path: str) -> str:
        """The object of a file, or "" if there is none."""
        if not path or path.startswith("/") or ".." in path.split("/"):
            return ""
        entry = self.git.ls_tree("--full-tree", "-z", commit, "--", path, env={"GIT_LITERAL_PATHSPECS": "1"}).split()
        return str(entry[2]) if entry and entry[0].startswith("100") else ""

    def _ends(self, revisions: str) -> tuple[str | None, str]:
        if revisions.endswith("^!"):
            revisions = f"{revisions[:-1]}..{revisions[:-2]}"
        start, dots, end = revisions.partition("..." if "..." in revisions else "..")
        return (self._commit(start or "HEAD"), self._commit(end or "HEAD")) if dots else (None, self._commit(revisions))

    def _commit(self, revision: str) -> str:
        commit = self.git.rev_parse("--verify", "--end-of-options", f"{revision}^{{commit}}", with_exceptions=False)
        if commit.isalnum():
            return str(commit)
        fix = self._fix("give a range such as main..HEAD")
        raise Refusal(f"{revision!r} names no commit here; {fix}")

    def _merge_base(self, start: str, end: str) -> str:
        if base := self.git.merge_base(start, end, with_exceptions=False):
            return str(base)
        fix = self._fix("give two commits of one history")
        raise Refusal(f"{start[:12]} and {end[:12]} have no common ancestor; {fix}")

    def _first_parent(self, commit: str) -> list[str]:
        """Read from the object: at the edge of a shallow clone git shows a root, where every file is new and passes."""
        header = self.git.cat_file("commit", commit).split("\n")
        return [self._commit(line[7:]) for line in header[1:2] if line.startswith("parent ")]

    def _fix(self, otherwise: str) -> str:
        status, shallow, error = self.git.rev_parse(
            "--is-shallow-repository", with_exceptions=False, with_extended_output=True
        )
        if status:
            raise Refusal(f"run this inside a git repository; git says: {error}")
        return DEEPEN if shallow == "true" else otherwise

    def _read(self, name: str) -> str | None:
        assert self.objects.stdin and self.objects.stdout
        with suppress(BrokenPipeError, ValueError):  # git has died, or says that the object is missing
            os.write(self.objects.stdin.fileno(), f"{name}\n".encode())
            _, _, size = self.objects.stdout.readline().split()
            left = int(size) + 1  # a line feed follows, and then the next object
            while data := self.objects.stdout.read(min(left, TEXT_LIMIT + 1)):
                if not (left := left - len(data)):
                    return data[:-1].decode(errors="replace") if int(size) <= TEXT_LIMIT else None
        raise Refusal(f"git cannot read the object {name}; fetch it again, or run `git fsck`")


class CommitDiff:
    """The `Diff` from one parent to a commit."""

    def __init__(self, history: History, change: Change, parent: int) -> None:
        self.history, self.change, self.parent = history, change, parent
        self.paths = list(change.files)

    def old(self, path: str) -> str | None:
        return self._text(path, self.parent, self.change.parents[self.parent]) if self.change.parents else None

    def new(self, path: str) -> str | None:
        return self._text(path, -1, self.change.commit)

    def mentions(self, word: str) -> list[str]:
        options = ("-l", "-z", "-w", "-F", "-I", "--no-color", "--full-name", "-e", word)
        found = self.history.git.grep(*options, self.change.commit, "--", ":/", with_exceptions=False)
        return [name.partition(":")[2] for name in found.split("\0") if name]

    def _text(self, path: str, side: int, commit: str) -> str | None:
        blob = self.change.files[path][side] if path in self.change.files else self.history.find(commit, path)
        return self.history.read(blob) if blob else None


def _objects(status: str, path: str) -> list[str]:
    """A raw line has each parent's mode, the new mode, then their objects. Links and submodules count as absent."""
    fields = status.lstrip(":").split()[:-1]
    half = len(fields) // 2
    if path == SCRIPT and fields[half - 1] == "100644" and "100755" in fields[:half]:
        fields[-1] = ""  # without its run bit it is no gate, so it counts as absent too
    return [name if mode.startswith("100") else "" for mode, name in zip(fields[:half], fields[half:], strict=True)]
