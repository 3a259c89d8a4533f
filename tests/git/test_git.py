import os
import resource

import pytest

from prove_it.base.worktree import WorkTree, find_root
from prove_it.git.command import GitError, git
from tests.support import Repo


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ("xcrun: error: invalid active developer path", "xcrun: error: invalid active developer path"),
        (
            "warning: slow\nfatal: not yours\nTo allow it, call:\n\tgit config",
            "fatal: not yours To allow it, call: git config",
        ),
        ("", "it gave no reason"),
    ],
)
def test_a_failure_gives_the_reason_and_gits_advice(repo, home, monkeypatch, said, reason):
    Repo(home / "bin").write({"git": f"#!/bin/sh\necho '{said}' >&2\nexit 1\n"})
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    with pytest.raises(GitError, match=f"{repo.root}: {reason}$"):
        git(WorkTree(str(repo.root)), "status")


def test_an_empty_git_folder_is_no_root_to_git_or_to_us(repo):
    root = repo.sh("mkdir -p sub/.git && git -C sub rev-parse --show-toplevel").strip()
    assert find_root(f"{root}/sub") == root == str(repo.root)


def test_git_runs_beside_over_a_thousand_open_descriptors(repo):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2048), limits[1]))
    held = [os.open(os.devnull, os.O_RDONLY) for _ in range(1100)]
    try:
        assert git(WorkTree(str(repo.root)), "stripspace", stdin="line \n" * 50_000) == "line\n" * 50_000
    finally:
        for fd in held:
            os.close(fd)
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_git_that_dies_before_it_has_read_its_input(repo):
    with pytest.raises(GitError, match="nowhere"):
        git(WorkTree(str(repo.root)), "cat-file", "-t", "nowhere", stdin="x" * 10**6)
