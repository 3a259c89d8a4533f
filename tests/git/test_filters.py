"""Git converts files on their way into a commit. The bytes on disk are what verify.sh reads."""

import shutil
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prove_it.git.nested import beyond_commit
from prove_it.state.snapshots import load_last_look
from tests.git.watch import Watch
from tests.support import Repo

COMMIT = "git add -A && git commit -qm work --allow-empty"
CRLF, LF = r"printf 'x = 1\r\n' > f.py", r"printf 'x = 1\n' > f.py"
FILTER = "echo '*.py filter=x' > .gitattributes && git config filter.x.clean"
LINE_ENDS = [
    "git config core.autocrlf input",
    "git config core.autocrlf true",
    "echo '* text=auto' > .gitattributes",
    "echo '*.py text eol=lf' > .gitattributes",
    "echo '*.py text eol=crlf' > .gitattributes",
]
CASES = [(setup, first, edit) for setup in LINE_ENDS for first, edit in ((LF, CRLF), (CRLF, LF))]
CASES += [
    (f"{FILTER} 'sed /debug/d'", LF, "echo 'debug()' >> f.py"),
    (f"{FILTER} 'sed s/[0-9]/N/'", LF, "echo 'x = 2' > f.py"),
    ("echo '*.py ident' > .gitattributes", "echo '$Id$' > f.py", "echo '$Id: broken $' > f.py"),
]


@pytest.mark.parametrize(("setup", "first", "edit"), CASES)
@pytest.mark.parametrize("at_once", [False, True])
def test_an_edit_that_git_drops_counts_and_its_commit_does_not(repo, setup, first, edit, at_once):
    repo.sh(f"{setup} && {first} && {COMMIT}")
    watch = Watch(repo)
    assert watch.after(f"{edit} && {COMMIT}" if at_once else edit) == ["f.py"]
    for command in ("true", COMMIT, "touch f.py", COMMIT):
        assert watch.after(command) == []
    if "filter" not in setup:  # only running it could tell
        assert beyond_commit(watch.tree, watch.last.base, watch.last) == {}
    assert watch.after(f"{first} && {COMMIT}") == ["f.py"]


def test_a_checkout_with_other_line_ends_is_no_change(repo):
    repo.sh(f"{LF} && {COMMIT} && git config core.autocrlf true && rm f.py && git checkout -q f.py")
    watch = Watch(repo)
    first = watch.last.id
    assert watch.after("touch f.py") == []
    assert watch.after("echo more >> f.py") == watch.after("git checkout -q f.py") == ["f.py"]
    assert watch.last.id == first


def test_a_committed_file_is_watched_no_longer_than_it_differs(repo):
    watch = Watch(repo.commit())
    watch.after(f"git config core.autocrlf input && {CRLF} && echo y > g.py")
    watch.after(COMMIT)
    assert list(watch.last.files) == list(load_last_look(watch.tree).watched) == ["f.py"]
    watch.after("echo more >> f.py")
    assert list(beyond_commit(watch.tree, watch.last.base, watch.last)) == ["f.py"]


def test_a_filter_is_never_run(repo):
    repo.sh(f"{FILTER} 'touch ../ran; cat' && {LF} && {COMMIT} && rm ../ran")
    assert Watch(repo).after("echo 'x = 2' > f.py") == ["f.py"]
    assert not (repo.root.parent / "ran").exists()


@pytest.mark.parametrize("configured_late", [False, True])
def test_git_lfs_is_not_needed(repo, home, monkeypatch, configured_late):
    (home / "bin").mkdir()
    for name in ("git", "sh"):
        (home / "bin" / name).symlink_to(shutil.which(name))
    repo.commit({".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "1\n"})
    monkeypatch.setenv("PATH", str(home / "bin"))
    configure = "git config filter.lfs.process 'git-lfs filter-process' && git config filter.lfs.required true"
    repo.sh("true" if configured_late else configure)
    assert Watch(repo).after(f"{configure} && echo 2 > a.bin") == ["a.bin"]


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_a_file_in_git_lfs_counts_by_its_content(repo):
    repo.sh(f"git lfs install --local && git lfs track '*.bin' && echo 1 > a.bin && {COMMIT}")
    watch = Watch(repo)
    assert watch.last.files == {} and watch.after("sleep 1; touch a.bin") == []
    assert watch.after("echo 2 > a.bin") == ["a.bin"]
    assert watch.after(COMMIT) == []


WRITES = st.builds(r"printf 'x = {}{}\n' > f.py".format, st.integers(1, 2), st.sampled_from(["", r"\r"]))
STEPS = st.one_of(WRITES, WRITES.map(f"{{}} && {COMMIT}".format), st.sampled_from([COMMIT, "git add -A", "touch f.py"]))


@settings(max_examples=15)
@given(st.sampled_from([*LINE_ENDS, f"{FILTER} 'sed s/[0-9]/N/'"]), WRITES, st.lists(STEPS, min_size=4, max_size=8))
def test_a_step_is_a_change_exactly_when_the_bytes_differ(setup, first, steps):
    with tempfile.TemporaryDirectory() as folder:
        repo = Repo(f"{folder}/repo")
        repo.sh(f"{setup} && {first} && {COMMIT}")
        watch = Watch(repo)
        for step in steps:
            before = (repo.root / "f.py").read_bytes()
            assert bool(watch.after(step)) == ((repo.root / "f.py").read_bytes() != before), step
