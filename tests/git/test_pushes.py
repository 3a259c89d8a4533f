import pytest

from prove_it.base.worktree import WorkTree
from prove_it.git import pushes

COMMIT = "git commit -qm work --allow-empty"


@pytest.fixture
def tree(repo):
    repo.commit().sh("git init -q --bare ../remote && git remote add origin ../remote")
    return WorkTree(str(repo.root))


@pytest.mark.parametrize("branch", ["main", "topic/deep/one"])
def test_the_last_push_to_each_ref_is_told_once(repo, tree, branch):
    repo.sh(f"git push -q origin HEAD:earlier HEAD:{branch}")
    mark = pushes.mark(tree)
    repo.sh(f"for n in 1 2; do {COMMIT} && git push -q origin HEAD:{branch}; done")
    pushed, mark = pushes.pushed_since(tree, mark)
    assert pushed == [(f"origin/{branch}", repo.sh("git rev-parse HEAD").strip())]
    assert pushes.pushed_since(tree, mark) == ([], mark)


def test_the_first_push_ever(repo, tree):
    mark = pushes.mark(tree)
    repo.sh("git push -qu origin main")
    assert [ref for ref, _ in pushes.pushed_since(tree, mark)[0]] == ["origin/main"]
    assert pushes.pushed_since(tree, "") == ([], pushes.mark(tree))


def test_a_push_is_found_after_its_ref_was_packed(repo, tree):
    mark = pushes.mark(tree)
    repo.sh("git push -qu origin main && git gc -q")
    assert [ref for ref, _ in pushes.pushed_since(tree, mark)[0]] == ["origin/main"]


@pytest.mark.parametrize("command", ["git fetch -q", "git gc -q"])
def test_an_earlier_push_is_not_told_again(repo, tree, command):
    repo.sh("git push -qu origin main")
    mark = pushes.mark(tree)
    repo.sh(f"{COMMIT} && git -C ../remote fetch -q ../repo main:main")
    assert pushes.mark(tree) == mark
    repo.sh(command)
    pushed, new_mark = pushes.pushed_since(tree, mark)
    assert pushed == [] and new_mark != mark
