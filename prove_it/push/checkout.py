"""A commit in a temporary worktree, with the environment of the checkout that pushes it."""

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.git_environment import clean_environment
from prove_it.base.text import one_line
from prove_it.base.worktree import WorkTree
from prove_it.git.command import git_list
from prove_it.starter import environment, repository
from prove_it.starter.project import Project
from prove_it.starter.watchdog import Watchdog


@contextlib.contextmanager
def checked_out(root: Path, commit: str) -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="prove-it-push-")).resolve()
    copy = folder / root.name

    def clean_up() -> None:
        own = Path(WorkTree(str(copy)).git_dir())
        shutil.rmtree(folder, ignore_errors=True)
        shutil.rmtree(own, ignore_errors=True)  # `git worktree prune` would also drop others that are out of reach
        with contextlib.suppress(OSError):
            own.parent.rmdir()

    with Watchdog(clean_up):
        _git(root, "worktree", "add", "--quiet", "--detach", str(copy), commit)
        _add_submodules(root, copy)
        yield copy


def lend(root: Path, copy: Path) -> dict[str, str]:
    """Give the copy what the user has installed, whatever verify.sh knows of worktrees. Returns variables to set."""
    top, main = Project(root, repository.own_files(root)), repository.main_checkout(root)
    for source in dict.fromkeys([root, main]):
        paths = environment.installed(Project(source, top.files))
        script = f"main={shlex.quote(str(source))}\n{environment.BORROW}borrow {shlex.join(paths)}"
        subprocess.run(["sh", "-c", script], cwd=copy, stdin=subprocess.DEVNULL)
    for venv in environment.all_venvs(top):
        owner = next((folder for folder in (root, main) if venv.is_relative_to(folder)), None)
        if owner and not os.path.lexists(target := copy / venv.relative_to(owner)) and target.parent.is_dir():
            _lend_venv(venv, target)
    roots = [str(copy / folder) for folder in environment.import_roots(top)]
    if not roots:
        return {}
    variables = {"PYTHONPATH": os.pathsep.join(filter(None, [*roots, os.environ.get("PYTHONPATH")]))}
    return variables | ({"UV_NO_SYNC": "1"} if (copy / ".venv").exists() else {})


def _lend_venv(venv: Path, target: Path) -> None:
    """An empty one that sees the other's packages. Through a link, a script's `pip install` would alter those."""
    if not (venv / "pyvenv.cfg").exists():  # no virtual environment, so it cannot be imitated
        target.symlink_to(venv)
        return
    (target / "bin").mkdir(parents=True)
    (target / ".gitignore").write_text("*\n")
    shutil.copy(venv / "pyvenv.cfg", target)
    for site in venv.glob("lib/python*/site-packages"):
        (target / site.relative_to(venv)).mkdir(parents=True)
        (target / site.relative_to(venv) / "lent.pth").write_text(f"import site; site.addsitedir({str(site)!a})\n")
    for program in venv.glob("bin/*"):
        lent = target / "bin" / program.name
        if program.is_symlink() or not program.is_file() or program.stat().st_size > 100_000:
            lent.symlink_to(program.resolve())
        else:
            lent.write_bytes(program.read_bytes().replace(os.fsencode(venv), os.fsencode(target)))
            shutil.copymode(program, lent)


def _add_submodules(root: Path, copy: Path) -> None:
    """Those that the user has checked out."""
    for entry in git_list(WorkTree(str(copy)), "ls-files", "-z", "--stage"):
        about, _, path = entry.partition("\t")
        if about.startswith("160000") and (root / path / ".git").exists():
            _git(root, "clone", "--quiet", "--shared", "--no-checkout", "--", str(root / path), str(copy / path))
            _git(copy / path, "checkout", "--quiet", "--detach", about.split()[1])
            _add_submodules(root / path, copy / path)


def _git(folder: Path, *arguments: str) -> None:
    """With the user's filters, as for LFS; without hooks, and without a sparse checkout's limits."""
    settings = ["-c", "core.hooksPath=/dev/null", "-c", "core.sparseCheckout=false", "-c", "submodule.recurse=false"]
    done = subprocess.run(["git", "-C", folder, *settings, *arguments], env=clean_environment(), capture_output=True)
    if done.returncode:
        raise Refusal(f"the pushed commit could not be checked out: {one_line(os.fsdecode(done.stderr), 400)}")
