import pytest

from prove_it.base.worktree import WorkTree
from prove_it.git.submodules import parent_of_submodule
from tests.support import Repo


def at(path):
    return WorkTree(str(path))


@pytest.mark.parametrize("path", ["lib", "deep/my lib #1"])
def test_a_submodule_knows_its_parent(repo, path):
    source = Repo(repo.root.parent / "source").commit()
    repo.sh(f"git -c protocol.file.allow=always submodule add -q {source.root} '{path}' && git init -q nested")
    assert parent_of_submodule(at(repo.root / path)) == str(repo.root)
    assert parent_of_submodule(at(repo.root / "nested")) is None
    assert parent_of_submodule(at(repo.root)) is None
