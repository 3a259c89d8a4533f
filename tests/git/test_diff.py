import pytest

from prove_it.base.worktree import WorkTree
from prove_it.git.diff import SnapshotDiff
from prove_it.git.fingerprint import look


@pytest.fixture
def diff(repo):
    tree = WorkTree(str(repo.commit({"a.txt": "word\n"}).root))
    return SnapshotDiff(tree, look(tree).snapshot, look(tree).snapshot)


def test_words_are_found_under_the_users_settings(diff, repo):
    repo.sh("git config submodule.recurse true && git config color.ui always && echo word > new")
    assert diff.mentions("word") == ["a.txt", "new"] and diff.mentions("other") == []


@pytest.mark.parametrize("path", ["../a.txt", "./../a.txt", "./b/../../a.txt", "/a.txt", "a\nb", "nowhere"])
def test_a_path_that_a_tool_printed_may_name_no_file(diff, path):
    assert diff.old(path) is None and diff.old("./a.txt") == "word\n"
