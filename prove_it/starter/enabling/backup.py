"""A copy of the user's files, from which anything that a candidate changes is put back."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from prove_it.base.worktree import signature
from prove_it.starter import repository


class Backup:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, Path(tempfile.mkdtemp(prefix="prove-it-enable-"))
        self.copies = self.folder / "before"
        # What is overwritten or taken away is kept, since a person may have saved it while a candidate ran.
        self.displaced = self.folder / "displaced"
        self.signatures = {path: signature(f"{root}/{path}") for path in _files(root)}
        self.present = set(self.signatures)
        try:
            for path in self.signatures:
                _copy(root / path, self.copies / path)
        except BaseException:
            shutil.rmtree(self.folder)
            raise

    def put_back(self) -> list[str]:
        """Returns the paths that had changed."""
        touched = [path for path, before in self.signatures.items() if signature(f"{self.root}/{path}") != before]
        changed = [path for path in touched if not _is_same(self.root / path, self.copies / path)]
        for path in changed:
            self._displace(path)
            _copy(self.copies / path, self.root / path)
        self.signatures |= {path: signature(f"{self.root}/{path}") for path in touched}
        return changed

    def settle_new_files(self, keep: bool) -> list[str]:
        """Those that git does not ignore, and that have appeared since the last call."""
        new = sorted(set(_files(self.root)) - self.present)
        if keep:
            self.present.update(new)
            return new
        for path in new:
            self._displace(path)
        return []

    def discard(self) -> None:
        shutil.rmtree(self.copies if self.displaced.exists() else self.folder, ignore_errors=True)

    def _displace(self, path: str) -> None:
        if os.path.lexists(self.root / path):
            self.displaced.mkdir(exist_ok=True)
            target = Path(tempfile.mkdtemp(dir=self.displaced, prefix=""), path)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(self.root / path, target)


def _files(root: Path) -> Iterator[str]:
    """With those of submodules and nested repositories."""
    for path in repository.own_files(root):
        full = root / path
        if full.is_symlink() or full.is_file():
            yield path
        elif (full / ".git").exists():
            yield from (f"{path.rstrip('/')}/{inner}" for inner in _files(full))


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target, follow_symlinks=False)  # with a new time, by which a tool's cache sees the change


def _is_same(one: Path, other: Path) -> bool:
    if not os.path.lexists(one) or one.lstat().st_mode != other.lstat().st_mode:
        return False
    if one.is_symlink():
        return one.readlink() == other.readlink()
    filecmp.clear_cache()
    return filecmp.cmp(one, other, shallow=False)
