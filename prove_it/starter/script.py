"""Writing verify.sh: a new one, or the conversion of one that is there."""

import difflib
import os
from dataclasses import dataclass
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.files import write_atomic
from prove_it.starter import repository
from prove_it.starter.conversion import converted
from prove_it.starter.detection import detect
from prove_it.starter.project import Stack
from prove_it.starter.statements import OtherShape
from prove_it.starter.template import render
from prove_it.starter.untidy import untidy_paths


@dataclass(frozen=True)
class New:
    path: Path
    stacks: list[Stack]
    untidy: list[str]

    def write(self) -> None:
        write_atomic(str(self.path), os.fsencode(render(self.stacks, self.untidy)), 0o755)


@dataclass(frozen=True)
class Existing:
    path: Path
    text: str
    proposal: str = ""
    obstacle: str = ""  # why there is no proposal; empty too if the script has named checks already

    def diff(self) -> str:
        # Not str.splitlines, which also splits at form feeds.
        old, new = (text.removesuffix("\n").split("\n") for text in (self.text, self.proposal))
        return "\n".join(difflib.unified_diff(old, new, "a/verify.sh", "b/verify.sh", lineterm=""))

    def write(self) -> None:
        target = self.path.resolve()
        mode = target.stat().st_mode & 0o777
        write_atomic(str(target), os.fsencode(self.proposal), mode)
        target.chmod(mode)  # whatever the umask


def plan(root: Path, convert: bool) -> New | Existing:
    """Writes nothing, and raises every Refusal that writing could meet."""
    path, files = root / "verify.sh", repository.files(root)
    if os.path.lexists(path):
        return _existing(path, convert)
    if convert:
        raise Refusal(f"{root} has no verify.sh to convert; run init without --convert to write one")
    _require_writable(root)
    return New(path, detect(root, files), untidy_paths(root, files))


def _existing(path: Path, convert: bool) -> Existing:
    if not path.is_file():
        raise Refusal(f"{path} is a folder or a broken link; move it away, then run init again")
    text = os.fsdecode(path.read_bytes())
    if "PROVE_IT_LIB" in text:
        return Existing(path, text)
    try:
        proposal = converted(text)
    except OtherShape as obstacle:
        if convert:
            raise Refusal(f"verify.sh cannot be converted, because {obstacle}. It works as it is") from obstacle
        return Existing(path, text, obstacle=str(obstacle))
    if convert:
        _require_writable(path.resolve().parent)
    return Existing(path, text, proposal)


def _require_writable(folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        raise Refusal(f"verify.sh cannot be written, because {folder} is read-only; make it writable")
