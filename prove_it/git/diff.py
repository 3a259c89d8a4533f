"""Two snapshots as the weakening rules see them."""

from __future__ import annotations

from prove_it.base.worktree import WorkTree
from prove_it.git.command import GitError, call, git_list, quoted
from prove_it.git.snapshot import Snapshot, changes

TEXT_LIMIT = 2_000_000
BATCH = 200


class SnapshotDiff:
    """`after` must be the tree as it is on disk."""

    def __init__(self, tree: WorkTree, before: Snapshot, after: Snapshot) -> None:
        self.tree, self.before, self.after = tree, before, after
        self.changes = changes(tree, before, after)
        self.paths = sorted(self.changes)
        self.earlier: list[str] = []
        self._texts: dict[str, str | None] = {"": None}

    def old(self, path: str) -> str | None:
        return self._text(self.before, path)

    def new(self, path: str) -> str | None:
        return self._text(self.after, path)

    def too_large(self, path: str) -> bool:
        sides = zip(self.changes.get(path, ["", ""]), (self.old(path), self.new(path)), strict=True)
        return any(entry.startswith(("100", "stat")) and text is None for entry, text in sides)

    def mentions(self, word: str) -> list[str]:
        try:
            return git_list(self.tree, "grep", "-z", "-l", "-I", "-F", "-w", "--untracked", "--no-color", "-e", word)
        except GitError:  # exit code 1: no match
            return []

    def _text(self, side: Snapshot, path: str) -> str | None:
        name = _object_name(side, path)
        if name not in self._texts:
            # Rules walk the paths in order and read both sides, so one call fetches what they will ask for next.
            suffix = path.rpartition(".")[2]
            ahead = [other for other in self.paths if other >= path and other.endswith(suffix)][:BATCH]
            names = {name, *(_object_name(each, other) for other in ahead for each in (self.before, self.after))}
            for fetched, blob in read_blobs(self.tree, sorted(names - self._texts.keys())).items():
                self._texts[fetched] = None if blob is None else blob.decode(errors="replace")
        return self._texts[name]


def _object_name(side: Snapshot, path: str) -> str:
    if path not in side.files:
        # Git dies of a path that leaves the tree.
        return "" if "\n" in path or ".." in path.split("/") else f"{side.base}:{path}"
    mode, _, object_id = side.files[path][1].partition(" ")
    return object_id if mode.startswith("100") else ""


def read_blobs(tree: WorkTree, names: list[str]) -> dict[str, bytes | None]:
    def ask(option: str, wanted: list[str]) -> bytes:
        ours = quoted(f"{tree.state}/objects")
        listing = "".join(f"{name}\n" for name in wanted)
        return call(tree, "cat-file", option, stdin=listing, GIT_ALTERNATE_OBJECT_DIRECTORIES=ours)[0]

    about = [line.split() for line in ask("--batch-check=%(objecttype) %(objectsize)", names).split(b"\n")[:-1]]
    sizes = {name: int(words[1]) for name, words in zip(names, about, strict=True) if words[0] == b"blob"}
    sizes = {name: size for name, size in sizes.items() if size <= TEXT_LIMIT}
    data, start = ask("--batch=", list(sizes)) if sizes else b"", 0
    blobs: dict[str, bytes | None] = dict.fromkeys(names)
    for name, size in sizes.items():  # each comes as an empty header line, the content and a line feed
        blobs[name] = data[start + 1 : start + 1 + size]
        start += size + 2
    return blobs
