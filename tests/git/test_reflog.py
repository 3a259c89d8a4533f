import pytest

from prove_it.base.worktree import WorkTree
from prove_it.git import reflog

OFF = "git config core.logAllRefUpdates false"
COMMIT = "git commit -qm work --allow-empty"


@pytest.mark.parametrize(
    ("setup", "kept"),
    [("true", True), (COMMIT, True), (f"{OFF} && {COMMIT}", False), (f"{COMMIT} && {OFF}", True)],
)
def test_is_kept_says_whether_the_next_commit_is_logged(repo, setup, kept):
    tree = WorkTree(str(repo.root))
    repo.sh(setup)
    said, before = reflog.is_kept(tree), reflog.entries(tree)
    repo.sh(COMMIT)
    assert said == kept == (reflog.entries(tree) != before)


def test_under_jj_the_reflog_says_nothing(repo):
    repo.commit().sh("mkdir .jj")
    assert not reflog.is_kept(WorkTree(str(repo.root)))
