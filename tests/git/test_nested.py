import pytest

from prove_it.git.diff import SnapshotDiff
from prove_it.git.nested import file_changes
from prove_it.state.snapshots import Snapshot
from tests.git.watch import SUBMODULE, Watch

UPDATE = "git -c protocol.file.allow=always submodule update -q --init"
UPSTREAM = "(cd ../lib && echo theirs > g && git add g && git commit -qm theirs)"


@pytest.fixture
def outer(repo):
    repo.commit({".gitignore": "*.log\n"}).sh(SUBMODULE)
    return repo


@pytest.mark.parametrize(
    "then", ["true", "git -C lib commit -qam inner", "git -C lib commit -qam inner && git commit -qam outer"]
)
def test_an_edit_in_a_submodule_is_listed_and_read(outer, then):
    diff = Watch(outer).diff(f"echo word > lib/f && {then}")
    assert (diff.paths, diff.old("lib/f"), diff.new("lib/f")) == (["lib/f"], "1\n", "word\n")
    assert diff.mentions("word") == ["lib/f"] and diff.files() == [".gitignore", ".gitmodules", "lib/f"]
    assert not diff.too_large("lib/f")


def test_an_unchanged_submodule_is_read_too(outer):
    diff = Watch(outer).diff("touch new")
    assert diff.paths == ["new"] and diff.old("lib/f") == diff.new("lib/f") == "1\n"


@pytest.mark.parametrize(("only", "paths"), [({"lib"}, ["lib/f", "lib/g"]), ({"lib/g"}, ["lib/g"]), (set(), [])])
def test_only_names_a_submodule_or_a_file_in_it(outer, only, paths):
    diff = Watch(outer).diff("echo 2 | tee lib/f lib/g", only)
    assert diff.paths == paths and sorted(diff.paths + diff.earlier) == ["lib/f", "lib/g"]


def test_what_an_update_brings_is_not_judged(outer):
    diff = Watch(outer).diff(f"{UPSTREAM} && git -C lib pull -q && echo 2 > lib/f && git -C lib commit -qam own")
    assert (diff.paths, diff.earlier) == (["lib/f"], ["lib/g"])


def test_files_count_in_a_submodule_that_is_not_initialised(outer):
    outer.sh("git submodule deinit -q lib")
    watch = Watch(outer)
    diff = watch.diff("mkdir lib/tests && echo x | tee lib/tests/test_a.py lib/run.log")
    assert diff.paths == ["lib/tests/test_a.py"] and diff.new("lib/tests/test_a.py") == "x\n"
    assert watch.after("echo y > lib/tests/test_a.py") == watch.after("rm -r lib/*") == ["lib/tests/test_a.py"]


def test_a_submodule_that_is_initialised_and_edited_in_one_turn(outer):
    outer.sh("git submodule deinit -q lib")
    diff = Watch(outer).diff(f"{UPDATE} && echo 2 > lib/f")
    assert (diff.paths, diff.old("lib/f"), diff.new("lib/f")) == (["lib/f"], "1\n", "2\n")


def test_a_removed_submodule_is_listed_by_its_folder(outer):
    diff = Watch(outer).diff("git submodule deinit -q lib")
    assert diff.paths == ["lib"] and diff.new("lib") is diff.new("lib/f") is None


def test_a_new_repository_is_judged_and_a_new_clone_is_not(outer):
    made = (
        "git init -q own && cd own && echo 1 > a && git add a && git commit -qm a && git init -q deep && touch deep/b"
    )
    diff = Watch(outer).diff(f"git clone -q ../lib cloned && {made}")
    assert (diff.paths, diff.earlier) == (["own/a", "own/deep/b"], ["cloned/f"]) and diff.new("own/deep/b") == ""


def test_a_snapshot_is_compared_with_a_commit_file_by_file(outer):
    watch = Watch(outer)
    commit = Snapshot(watch.last.base)
    assert file_changes(watch.tree, commit, watch.last) == file_changes(watch.tree, watch.last, commit) == {}
    watch.after("echo 2 > lib/f")
    assert (
        list(file_changes(watch.tree, commit, watch.last))
        == SnapshotDiff(watch.tree, commit, watch.last).paths
        == ["lib/f"]
    )


def test_a_repository_that_git_cannot_read_goes_by_its_files(outer):
    outer.sh("git clone -q ../lib broken && mkdir broken/deep && rm -r broken/.git/objects/??")
    watch = Watch(outer)
    assert watch.after("true") == []
    diff = watch.diff("echo 1 > broken/deep/f")
    assert diff.paths == ["broken"] and diff.new("broken") is None
