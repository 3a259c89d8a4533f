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


SIDE = f"git checkout -qb side && echo 1 > f && git add f && {COMMIT} && git checkout -q main"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (COMMIT, [(reflog.COMMIT, False)]),
        ("git checkout -q side", [(reflog.SWITCH, False)]),
        ("git reset -q --hard side", [(reflog.RESET, False)]),
        ("git merge -q --no-ff side -m merge", [(reflog.MERGE, False)]),
        (f"git merge -q --no-ff --no-commit side && {COMMIT}", [(reflog.MERGE, True)]),
        (f"touch g && git add g && {COMMIT} && git rebase -q side", [(reflog.COMMIT, False), (reflog.REBASE, False)]),
        (f"echo 2 > f && git add f && {COMMIT} && ! git rebase side", [(reflog.COMMIT, False), (reflog.REBASE, True)]),
        (f"echo 2 > f && git add f && {COMMIT} && ! git rebase side && git rebase --abort", [(reflog.COMMIT, False)]),
    ],
)
def test_entries_are_read_as_operations(repo, command, expected):
    tree = WorkTree(str(repo.commit().root))
    repo.sh(SIDE)
    earlier = reflog.entries(tree)
    repo.sh(command)
    found = reflog.operations(earlier[0].commit, reflog.entries(tree)[: -len(earlier)][::-1])
    assert [(operation.kind, operation.by_hand) for operation in found] == expected
