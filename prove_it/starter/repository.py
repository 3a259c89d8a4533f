"""The user's repository, as `init` sees it."""

import shutil
from pathlib import Path

from prove_it.base.errors import Refusal
from prove_it.base.text import one_line
from prove_it.base.worktree import find_root
from prove_it.git.command import forget_redirects


def root_of(directory: Path) -> Path:
    root = find_root(str(directory))
    if root is None:
        raise Refusal(f"{directory.resolve()} is not a git repository, nor inside one; run `git init` there first")
    if not shutil.which("git"):
        raise Refusal("git is not on PATH; install it first")
    return Path(root)


def files(root: Path) -> list[str]:
    """Tracked and untracked, without the ignored ones."""
    try:
        import git
    except ImportError as error:  # GitPython runs `git version`, and a Mac without its developer tools has only a stub
        raise Refusal(f"git does not run; see `git version`. {one_line(str(error), 400)}") from error

    forget_redirects()
    try:
        listing = git.Git(root).ls_files("-z", "--cached", "--others", "--exclude-standard")
    except git.GitCommandError as error:
        raise Refusal(f"git cannot read {root}; see `git status` there. {one_line(error.stderr, 400)}") from error
    return str(listing).split("\0")[:-1]
