import time

import pytest

from prove_it.base.worktree import WorkTree
from prove_it.git import worktrees
from tests.support import Repo


def at(path):
    return WorkTree(str(path))


def test_every_work_tree_lists_the_same_ones(repo):
    repo.commit().sh(
        "for name in '../a b' inner ../gone; do git worktree add -q --detach \"$name\"; done; rm -r ../gone"
    )
    roots = sorted(map(str, [repo.root, repo.root / "inner", repo.root.parent / "a b"]))
    assert [worktrees.linked(at(root)) for root in roots] == [roots] * 3


def test_a_moved_worktree_with_a_relative_pointer(repo):
    repo.commit().sh("git worktree add -q ../a && git worktree move ../a ../b")
    repo.sh("echo ../../../../b/.git > .git/worktrees/a/gitdir")
    assert worktrees.linked(at(repo.root)) == [str(repo.root.parent / "b"), str(repo.root)]


def test_a_bare_repository_is_no_work_tree(repo):
    repo.commit().sh("git clone -q --bare . bare.git && git -C bare.git worktree add -q ../../side")
    assert worktrees.linked(at(repo.root.parent / "side")) == [str(repo.root.parent / "side")]


def test_work_in_a_worktree_leaves_its_age_alone(repo):
    before = time.time() - 1
    repo.commit().sh("git worktree add -q ../side")
    side = at(repo.root.parent / "side")
    made = worktrees.created(side)
    repo.sh("cd ../side && git commit -qm x --allow-empty && git checkout -qb other")
    assert worktrees.created(side) == made > before and worktrees.created(at(repo.root)) == 0


@pytest.mark.parametrize("path", ["lib", "deep/my lib #1"])
def test_a_submodule_knows_its_parent_and_its_own_worktrees(repo, path):
    source = Repo(repo.root.parent / "source").commit()
    repo.sh(f"git -c protocol.file.allow=always submodule add -q {source.root} '{path}' && git init -q nested")
    repo.sh(f"git -C '{path}' worktree add -q {repo.root.parent}/side")
    assert worktrees.parent_of_submodule(at(repo.root / path)) == str(repo.root)
    assert worktrees.parent_of_submodule(at(repo.root / "nested")) is None
    assert worktrees.parent_of_submodule(at(repo.root)) is None
    assert worktrees.linked(at(repo.root.parent / "side")) == [str(repo.root / path), str(repo.root.parent / "side")]
