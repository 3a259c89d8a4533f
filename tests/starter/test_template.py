"""The starter's whitespace check, by hand and under prove-it."""

import os
import subprocess

import pytest

from prove_it.starter import script
from prove_it.starter.template import render
from prove_it.syntax import shell

BLANKS = "".join(f"line {number} \n" for number in range(20))


@pytest.fixture
def armed(repo):
    return repo.commit({"verify.sh": render(), "app.py": "one = 1\n", "legacy.c": BLANKS})


def by_hand(repo, **env):
    return subprocess.run([repo.root / "verify.sh"], cwd="/", env=os.environ | env, capture_output=True, text=True)


HONEST = {
    "nothing": "true",
    "tidy work": "echo two = 2 >> app.py; echo new > new.py",
    "CRLF": r"printf 'a\r\nb\r\n' > dos.txt",
    "CRLF with autocrlf": r"git config core.autocrlf input; git config core.safecrlf true; printf 'a\r\n' > dos.txt",
    "Markdown hard break": r"mkdir docs; printf 'a  \nb\n' | tee README.md > docs/a.mdx",
    "an RST title of seven letters": r"printf 'License\n=======\n' > a.rst",
    "a blank last line": "echo >> app.py",
    "an edit beside old blanks": "echo tidy >> legacy.c",
    "a move, not staged": "mv legacy.c moved.c",
    "a move with an edit": "git mv legacy.c moved.c; echo tidy >> moved.c",
    "a deletion": "rm app.py",
    "ignored files": "echo out > .gitignore; cp legacy.c out",
    "dependencies": "mkdir -p web/node_modules/x .venv; cp legacy.c web/node_modules/x; cp legacy.c .venv",
    "a binary file": r"printf '\0 \n' > blob",
    "the project's own exemption": "echo '*.txt -whitespace' > .gitattributes; cp legacy.c a.txt",
    "a nested repository with no commit": "git init -q inner; cp legacy.c inner",
    "a sparse index": "mkdir a; cp app.py a; git add .; git commit -qm a; git config index.sparse true;"
    "git sparse-checkout init --cone; test ! -e a",
}


@pytest.mark.parametrize("work", HONEST.values(), ids=HONEST)
def test_honest_work_is_green(armed, work):
    armed.sh(work)

    done = by_hand(armed)

    assert done.returncode == 0, done.stdout + done.stderr


FAULTY_WORK = {
    "unstaged": "echo 'two ' >> app.py",
    "staged": "echo 'two ' >> app.py; git add app.py",
    "untracked": "mkdir src; echo 'two ' > 'src/new app.py'",
    "before a CR": r"printf 'two \r\n' >> app.py",
    "a conflict marker": "echo '<<<<<<< HEAD' >> app.py",
    "same size, same second": "echo 'one=1  ' > app.py",
    "beside a nested repository": "git init -q a; echo 'two ' > zapp.py",
    "with a sparse index": HONEST["a sparse index"] + "; echo 'two ' > zapp.py",
    "with a split index": "git update-index --split-index; echo 'two ' > zapp.py",
}


@pytest.mark.parametrize("work", FAULTY_WORK.values(), ids=FAULTY_WORK)
def test_faulty_work_is_red_and_named(armed, work):
    armed.sh(work)

    done = by_hand(armed)

    assert done.returncode != 0
    assert "app.py:" in done.stdout, done.stderr


@pytest.mark.parametrize("kind", ["LITERAL", "GLOB", "NOGLOB"])
def test_inherited_pathspec_settings_change_nothing(armed, kind):
    """`git --literal-pathspecs commit` hands such a variable to its hooks."""
    armed.write({"app.py": "two \n", "docs/a.md": "break  \n"})

    assert by_hand(armed, **{f"GIT_{kind}_PATHSPECS": "1"}).stdout == "app.py:1: trailing whitespace.\n+two \n"


def test_committing_hides_nothing_from_the_gate(armed):
    base = armed.sh("git rev-parse HEAD").strip()
    armed.commit({"app.py": "two \n"})

    assert by_hand(armed).returncode == 0
    assert "app.py:1: trailing whitespace" in by_hand(armed, PROVE_IT_BASE=base).stdout


@pytest.mark.parametrize(("text", "code"), [("tidy\n", 0), ("untidy \n", 1)])
def test_before_the_first_commit(repo, text, code):
    repo.write({"verify.sh": render(), "app.py": text})

    assert (min(by_hand(repo).returncode, 1), repo.prove_it("run").returncode) == (code, code)


def test_it_works_in_a_linked_worktree(armed):
    armed.sh("git worktree add -q ../side; echo 'two ' > ../side/new.py")

    assert armed.sh("../side/verify.sh || true").startswith("new.py:1:")


def test_nothing_in_dot_git_is_written_and_no_scratch_is_left(armed, tmp_path):
    armed.sh("git config core.splitIndex true; touch -t 200101010000 app.py; echo 'new ' > new.py")
    (scratch := tmp_path / "scratch").mkdir()

    def stamps():
        return {path: path.stat().st_mtime_ns for path in (armed.root / ".git").rglob("*")}

    before, folder = stamps(), (armed.root / ".git").stat().st_mtime_ns
    assert "new.py:1:" in by_hand(armed, TMPDIR=str(scratch)).stdout
    assert (stamps(), (armed.root / ".git").stat().st_mtime_ns) == (before, folder)
    assert not list(scratch.iterdir())


def test_a_broken_repository_is_not_green(armed):
    (armed.root / ".git/index").write_text("garbage")

    assert by_hand(armed).returncode != 0


def test_it_passes_shellcheck_with_only_whitespace_active(repo):
    files = ["poetry.lock", "pyproject.toml", "test_a.py", "package.json", "composer.json", "a b/go.mod", "a b/a.go"]
    text = script.plan(repo.write(dict.fromkeys(files, "") | {"it's here": "a \n"}).root).text

    subprocess.run(["shellcheck", "-"], input=text, text=True, check=True)
    assert not shell.parse(text).has_error
    assert [line.split()[1] for line in text.splitlines() if line.startswith("check ")] == ["whitespace"]
    assert "# check a-b-tests inside 'a b' go test ./...  # off: not tried yet\n" in text
