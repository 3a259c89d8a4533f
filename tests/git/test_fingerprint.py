import os
import shutil
import subprocess
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prove_it.base.worktree import WorkTree
from prove_it.git.fingerprint import look
from tests.git.watch import SUBMODULE, Watch
from tests.support import Repo

FILES = {"a.txt": "a\n", "dir/b.txt": "b\n", ".gitignore": "*.log\n", "dir/.gitignore": "/out/\n*.tmp\n!keep.tmp\n"}


@pytest.fixture
def watch(repo):
    return Watch(repo.commit(FILES))


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("echo x > a.txt", ["a.txt"]),
        ("cp -p a.txt ../stamp && echo x > a.txt && touch -r ../stamp a.txt", ["a.txt"]),
        ("echo x > a.txt && git add a.txt", ["a.txt"]),
        ("echo x > a.txt && git commit -qam x", ["a.txt"]),
        ("git config core.fileMode false && chmod +x a.txt", ["a.txt"]),
        ("rm a.txt && mkdir a.txt && echo x > a.txt/c", ["a.txt", "a.txt/c"]),
        ("ln -s nowhere link", ["link"]),
        ("echo x > 'odd \"\\\n name'", ['odd "\\\n name']),
        ("git update-index --assume-unchanged a.txt && echo x > a.txt", ["a.txt"]),
        ("git update-index --skip-worktree a.txt && echo x > a.txt && git commit -qm x --allow-empty", ["a.txt"]),
        ("git update-index --skip-worktree a.txt && rm a.txt && git commit -qm x --allow-empty", ["a.txt"]),
        ("mkdir -p .git/info && echo c > .git/info/exclude && echo x > c", ["c"]),
        ("echo c > ../ignore && git config core.excludesFile $PWD/../ignore && echo x > c", ["c"]),
        ("mkdir new && echo '*' > new/.gitignore && echo x > new/c", ["new/.gitignore", "new/c"]),
        ("echo x > forced.log && git add -f forced.log", ["forced.log"]),
        ("mkdir .new && echo '*' > .new/.gitignore", [".new/.gitignore"]),
        ("git config core.autocrlf input && printf 'a\\r\\n' > a.txt", ["a.txt"]),
        ("git init -q nested && echo x > nested/c", ["nested"]),
        ("touch a.txt && echo x > ignored.log && git commit -qm x --allow-empty", []),
        ("git rm -q --cached a.txt && git commit -qm untrack", []),
        ("mkdir .pytest_cache && echo '*' > .pytest_cache/.gitignore && echo x > .pytest_cache/c", []),
        ("mkdir env && echo '*' > env/.gitignore && touch env/pyvenv.cfg", []),
        ("git worktree add -q inner && echo x > inner/a.txt", []),
        ("git worktree add -q inner && git add -A && git commit -qm slip && echo x > inner/a.txt", []),
        ("mkdir 'a[*' && echo c > 'a[*/.gitignore' && echo x > 'a[*/c'", ["a[*/.gitignore", "a[*/c"]),
        ("mkfifo pipe && rm a.txt && mkfifo a.txt", ["a.txt"]),
    ],
)
def test_what_counts_as_a_change(watch, command, paths):
    assert watch.after(command) == paths


def test_a_file_stays_visible_under_a_new_rule_while_old_rules_still_hide(watch):
    assert watch.after("echo 'c*' >> .gitignore") == [".gitignore"]
    made = "mkdir dir/out dir/deep && touch c dir/out/f dir/deep/f.tmp dir/keep.tmp dir/c.log"
    assert watch.after(made) == ["c", "dir/keep.tmp"]
    assert watch.after("echo more > c") == ["c"]


def test_many_hidden_files_and_large_ones_go_by_their_stat_data(watch):
    watch.after("echo deps >> .gitignore && mkdir deps && cd deps && seq 600 | xargs touch")
    assert watch.after("head -c 6000000 /dev/zero > large") == ["large"]
    assert watch.after("echo x >> large && echo x > deps/1") == ["deps/1", "large"]
    assert {watch.last.files[path][1][:4] for path in ("deps/1", "large")} == {"stat"}
    assert watch.after("git add -A && git commit -qm large") == []


def test_an_ignored_verify_sh_and_its_run_bit_count(repo):
    watch = Watch(repo.commit({".gitignore": "verify.sh\n", "verify.sh": "#!/bin/sh\n"}))
    ids = {watch.last.id}
    for command in ("echo true >> verify.sh", "chmod -x verify.sh"):
        watch.after(command)
        ids.add(watch.last.id)
    assert len(ids) == 3


def test_a_submodule_counts_by_its_content(repo):
    repo.commit(FILES).sh(SUBMODULE)
    watch = Watch(repo)
    assert watch.after("echo 2 > lib/f") == ["lib"]
    assert watch.after("echo 3 > lib/f") == ["lib"]
    assert watch.after("git -C lib commit -qam inner && git commit -qam outer") == []
    assert watch.after("echo g > ../ignore && git -C lib config core.excludesFile $PWD/../ignore && touch lib/g") == [
        "lib"
    ]


@pytest.mark.parametrize("inherited", ["UNRELATED", "GIT_CONFIG"])
def test_a_nested_repositorys_own_filters_are_never_run(watch, monkeypatch, inherited):
    watch.repo.sh("git init -q nested && cd nested && echo 1 > f && git add f && git commit -qm f")
    setup = "git config filter.x.clean 'touch ../../ran; cat' && git config filter.x.required true"
    watch.repo.sh(f"cd nested && {setup} && echo '* filter=x' > .gitattributes && echo 2 > f")
    monkeypatch.setenv(inherited, os.devnull)
    assert watch.after("true") == ["nested"]
    assert not (watch.repo.root.parent / "ran").exists()
    watch.repo.sh("git -C nested status && test -e ../ran")


@pytest.mark.parametrize("folder", [".", "nested"])
def test_hooks_from_the_config_are_never_run(watch, folder):
    ran = watch.repo.root.parent / "ran"
    watch.repo.sh(f"git init -q {folder} && git -C {folder} config hook.x.event post-index-change")
    watch.repo.sh(f"cd {folder} && git config hook.x.command 'touch {ran}; :' && touch f && git add f")
    if not ran.exists():
        pytest.skip("needs git 2.54")
    ran.unlink()
    assert watch.after("true") and not ran.exists()


def test_a_look_starts_no_program_but_git(watch, home, monkeypatch):
    """Before 2.36, git takes `core.fsmonitor=false` for the name of one."""
    Repo(home / "bin").write({"false": f"#!/bin/sh\ntouch {home}/ran\nexit 1\n"})
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    assert watch.after("git config core.fsmonitor false && echo x > a.txt") == ["a.txt"]
    assert not (home / "ran").exists()


def test_a_state_folder_inside_the_tree_does_not_count(repo, monkeypatch):
    monkeypatch.setenv("PROVE_IT_STATE_DIR", str(repo.root / "state"))
    assert Watch(repo.commit(FILES)).after("true") == []


@pytest.mark.parametrize(
    "opening",
    [
        "mkdir dir",
        "git config sparse.expectFilesOutsideOfPatterns true && mkdir dir",
        "git sparse-checkout add dir",
        "git sparse-checkout disable",
    ],
)
def test_a_sparse_checkout_is_not_a_mass_deletion_and_hides_no_edit(repo, opening):
    repo.commit(FILES).sh("git config index.sparse true && git sparse-checkout init --cone")
    watch = Watch(repo)
    assert watch.last.files == {}
    assert watch.after(opening) == []
    assert watch.after("echo x > dir/b.txt") == ["dir/b.txt"]


def test_a_rule_counts_that_the_users_own_untracked_cache_has_seen_first(repo):
    repo.commit(FILES).sh("git config core.untrackedCache true && git config status.showUntrackedFiles all")
    repo.sh("touch -t 202001010000 .gitignore dir/.gitignore && git status && git status")
    hide = "mkdir -p .git/info && echo c > .git/info/exclude && echo x > c"
    assert Watch(repo).after(f"{hide} && git commit -qm x --allow-empty && git status") == ["c"]


def test_a_merge_conflict_and_a_repository_made_anew(watch):
    watch.after("git checkout -qb side && echo 1 > a.txt && git commit -qam 1 && git checkout -q main")
    assert watch.after("echo 2 > a.txt && git commit -qam 2 && ! git merge side") == ["a.txt"]
    watch.repo.sh("rm -rf .git && git init -q --object-format=sha256 && git add -A && git commit -qm new")
    assert look(watch.tree).snapshot.id != watch.last.id


def test_the_users_git_folder_is_never_written_and_its_hooks_never_run(repo, monkeypatch):
    repo.commit({**FILES, "hooks/post-index-change": "#!/bin/sh\ntouch ran\n"})
    repo.sh(
        "git config core.hooksPath hooks && echo a > same-as-a && echo new > a.txt && git config core.splitIndex true"
    )
    other = Repo(repo.root.parent / "other").commit({"z": "z"})

    def inventory():
        return {path: path.stat().st_mtime_ns for path in (repo.root / ".git").rglob("*")}

    before = inventory()
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.root / ".git/index"))
    assert sorted(look(WorkTree(str(repo.root))).snapshot.files) == ["a.txt", "same-as-a"]
    assert inventory() == before and not (repo.root / "ran").exists()


NAMES = st.sampled_from(["a", "b", "d/c"])
STEPS = st.one_of(
    st.builds("mkdir -p d && rm -f {0} && echo {1} > {0}".format, NAMES, st.integers(0, 1)),
    st.builds("rm -f {}".format, NAMES),
    st.builds("[ ! -f {0} ] || chmod {1}x {0}".format, NAMES, st.sampled_from("+-")),
    st.builds("mkdir -p d && rm -f {0} && ln -s nowhere {0}".format, NAMES),
    st.sampled_from(["git add -A", "git add -A; git commit -qm x", "git stash -qu", "git reset -q --hard HEAD~"]),
)


@settings(max_examples=20)
@given(st.lists(STEPS, min_size=5, max_size=12))
def test_ids_are_equal_exactly_when_the_content_is(steps):
    folder = tempfile.mkdtemp()
    repo, seen = Repo(f"{folder}/repo"), set()
    tree = WorkTree(str(repo.root), f"{folder}/state")
    for step in steps:
        repo.sh(f"({step}) || true")
        paths = [repo.root / name for name in ("a", "b", "d/c")]
        content = tuple(p.is_symlink() or (p.exists() and (p.read_text(), p.stat().st_mode & 0o100)) for p in paths)
        seen.add((content, look(tree).snapshot.id))
    assert len(seen) == len({content for content, _ in seen}) == len({name for _, name in seen})
    shutil.rmtree(folder)


def test_an_idle_look_at_untracked_files_still_sees_each_kind_of_write(watch):
    watch.after("mkdir new && echo 1 > new/a && echo 2 > new/b && sleep 0.03")
    for command, paths in (
        ("cp -p new/a ../stamp && echo 3 > new/a && touch -r ../stamp new/a", ["new/a"]),
        ("mv new/a c && mv new/b new/a && mv c new/b", ["new/a", "new/b"]),
        ("chmod +x new/b", ["new/b"]),
        ("touch new/a", []),
    ):
        assert watch.after("true") == []
        assert watch.after(f"{command} && sleep 0.03") == paths


def test_files_and_repositories_that_come_and_go_never_fail_a_look(watch):
    files = "for n in $(seq 30); do echo $n > t$n.py; done; ln -s a link; git init -q --template= scratch"
    loop = f"while [ ! -e ../enough ]; do {files}; rm -rf t*.py link scratch; done"
    with subprocess.Popen(loop, shell=True, cwd=watch.repo.root):
        try:
            seen = {look(watch.tree).snapshot.id for _ in range(30)}
        finally:
            (watch.repo.root.parent / "enough").touch()
    assert len(seen) > 1 and watch.after("true") == []


def test_a_damaged_private_index_is_built_again(watch):
    assert watch.after(f"echo x > a.txt && echo junk > {watch.tree.state}/index") == ["a.txt"]
