"""The diff rules over commits, for CI and pull requests."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from prove_it.base.errors import Refusal
from prove_it.evidence import weakening
from prove_it.evidence.contract import Finding

try:
    import git
except ImportError as error:  # GitPython looks for the program while it is imported
    raise Refusal("git is not on PATH; install it, then run this again") from error

LARGEST_FILE = 2_000_000
RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff", "--no-color", "--no-relative")
DEEPEN = "run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)"

Blobs = dict[str, tuple[str | None, str | None]]  # the old and new object of each changed path
Change = tuple[str, list["CommitDiff"]]  # a subject, and the diff from each parent


@dataclass(frozen=True)
class Audited:
    commit: str
    subject: str
    findings: list[Finding]


def audit(folder: str, revisions: str, each: bool) -> list[Audited]:
    """Judge `A..B` as one change from its merge base, or commit by commit, oldest first."""
    try:
        with git.Repo(folder, search_parent_directories=True, expand_vars=False) as repo:
            history = History(repo)
            changes = history.each(revisions) if each else history.whole(revisions)
            return [Audited(diffs[0].commit, subject, _findings(diffs)) for subject, diffs in changes]
    except (git.InvalidGitRepositoryError, git.NoSuchPathError) as error:
        raise Refusal(f"{folder} is not in a git repository; run this inside one") from error
    except git.GitCommandError as error:
        cause = error.stderr.strip().removeprefix("stderr: ").strip("'")
        raise Refusal(f"git could not read {revisions}: {cause}") from error


def _findings(diffs: list[CommitDiff]) -> list[Finding]:
    """What holds against every parent. The rest of a merge belongs to the commits that it brings in."""
    found = weakening.findings(diffs[0])
    for diff in diffs[1:] if found else ():
        also = {(one.rule, one.field) for one in weakening.findings(diff)}
        found = [one for one in found if (one.rule, one.field) in also]
    return found


class History:
    """A repository's commits, read through a few long-lived git processes."""

    def __init__(self, repo: git.Repo) -> None:
        self.git = repo.git
        self.read = lru_cache(512)(self._read)

    def whole(self, revisions: str) -> list[Change]:
        start, end = self._ends(revisions)
        base = self._merge_base(start, end) if start else self._parent(end)
        fields = self.git.diff_tree("-r", *RAW, base or self._empty_tree(), end).split("\0")
        blobs = {path: _objects(status) for status, path in zip(fields[::2], fields[1::2], strict=False)}
        return [(revisions, [CommitDiff(self, base, end, blobs)])]

    def each(self, revisions: str) -> list[Change]:
        start, end = self._ends(revisions)
        if start and self._is_shallow():
            self._merge_base(start, end)
        span = (f"{start}..{end}",) if start else ("-1", end)
        # Of a merge, -c lists only the files that differ from every parent: the merge's own work.
        options = ("--reverse", "--topo-order", "--root", "-c", "--no-show-signature", "--format=%H %P%x00%s")
        fields = iter(self.git.log(*RAW, *options, *span, "--").split("\0"))
        changes: list[Change] = []
        for field in filter(None, map(str.strip, fields)):
            if field.startswith(":"):
                path = next(fields)
                for parent, diff in enumerate(changes[-1][1]):
                    diff.blobs[path] = _objects(field, parent)
            else:
                commit, *parents = field.split()
                bases = [*parents] or [self._parent(commit)]
                changes.append((next(fields), [CommitDiff(self, base, commit, {}) for base in bases]))
        return changes

    def _ends(self, revisions: str) -> tuple[str | None, str]:
        """The commits that a range names. A single revision stands for that commit alone."""
        start, dots, end = revisions.partition("..." if "..." in revisions else "..")
        return (self._commit(start or "HEAD"), self._commit(end or "HEAD")) if dots else (None, self._commit(revisions))

    def _commit(self, revision: str) -> str:
        try:
            return str(self.git.rev_parse("--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"))
        except git.GitCommandError as error:
            if error.status != 1 and "dubious" in error.stderr:
                raise
            fix = f"this clone is shallow, so {DEEPEN}" if self._is_shallow() else "give a range such as main..HEAD"
            raise Refusal(f"{revision!r} names no commit here; {fix}") from error

    def _merge_base(self, start: str, end: str) -> str:
        if base := self.git.merge_base(start, end, with_exceptions=False):
            return str(base)
        fix = f"this clone is shallow, so {DEEPEN}" if self._is_shallow() else "give two commits of one history"
        raise Refusal(f"{start[:12]} and {end[:12]} have no common ancestor; {fix}")

    def _parent(self, commit: str) -> str | None:
        """None for a true root. At the edge of a shallow clone every file would look new, and so pass."""
        header = self.git.get_object_data(commit)[3].partition(b"\n\n")[0].split(b"\n")
        parent = next((line[7:].decode() for line in header if line.startswith(b"parent ")), None)
        return parent and self._commit(parent)

    def _is_shallow(self) -> bool:
        return bool(self.git.rev_parse("--is-shallow-repository") == "true")

    def _empty_tree(self) -> str:
        return str(self.git.hash_object("-t", "tree", "/dev/null"))

    def _read(self, name: str) -> str | None:
        try:
            _, kind, size, stream = self.git.stream_object_data(name)
        except ValueError as error:
            raise Refusal(f"git cannot read the object {name}; fetch it, or run `git fsck`") from error
        return stream.read().decode(errors="replace") if kind == b"blob" and size <= LARGEST_FILE else None  # type: ignore[comparison-overlap]

    def find(self, commit: str, path: str) -> str | None:
        """The object at a path, if it is a file."""
        if path.startswith("/") or ".." in path.split("/"):
            return None
        entry = self.git.ls_tree("--full-tree", "-z", commit, "--", path, env={"GIT_LITERAL_PATHSPECS": "1"}).split()
        return str(entry[2]) if entry and entry[0].startswith("100") else None


class CommitDiff:
    """The `Diff` between two commits."""

    def __init__(self, history: History, base: str | None, commit: str, blobs: Blobs) -> None:
        self.history, self.base, self.commit, self.blobs = history, base, commit, blobs

    @property
    def paths(self) -> list[str]:
        return list(self.blobs)

    def old(self, path: str) -> str | None:
        return self._text(path, 0, self.base)

    def new(self, path: str) -> str | None:
        return self._text(path, 1, self.commit)

    def mentions(self, word: str) -> list[str]:
        options = ("-l", "-z", "-w", "-F", "-I", "--no-color", "--full-name")
        found = self.history.git.grep(*options, "-e", word, self.commit, "--", with_exceptions=False)
        return [name.partition(":")[2] for name in found.split("\0") if name]

    def _text(self, path: str, side: int, commit: str | None) -> str | None:
        blob = self.blobs[path][side] if path in self.blobs else commit and self.history.find(commit, path)
        return self.history.read(blob) if blob else None


def _objects(status: str, parent: int = 0) -> tuple[str | None, str | None]:
    """A raw line has each parent's mode, the new mode, then their objects. Links and submodules count as absent."""
    fields = status.lstrip(":").split()[:-1]
    modes, objects = fields[: len(fields) // 2], fields[len(fields) // 2 :]
    old, new = (objects[side] if modes[side].startswith("100") else None for side in (parent, -1))
    return old, new
