import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from prove_it.hosts.shell_paths import named_paths


def names_the_side(command):
    return any(f"{path}/".startswith("/w/side/") for path in named_paths(command, "/w/repo"))


@pytest.mark.parametrize(
    "command",
    [
        *("cd ../side && make", "git -C ../side commit -am x", "git worktree add -q -b b ../side", "cd ..; rm side/a"),
        *("echo x > ../side/a", "echo x 2>>../side/a", "cp a ../side/", "sed -i s/a/b/ '../side/a b'"),
        *("git -C .. clone repo side", "npm --prefix=../side install", 'W=../side; cd "${W}" && touch a'),
        *("bash -lc 'cd ../side && rm a'", "sh <<EOF\ncd ../side\nrm a\nEOF", "(cd ../side; rm a)"),
        *("python - <<'EOF'\nopen('../side/a', 'w')\nEOF", "cat > a <<EOF\nit's\nEOF\nrm ../side/a"),
        *("for d in ../side; do touch $d/a; done", "rm \\\n ../side/a", "x=$(cd ../side && make)"),
    ],
)
def test_a_command_that_may_write_there(command):
    assert names_the_side(command)


@pytest.mark.parametrize(
    "command",
    [
        *("cat ../side/a > b", "cp ../side/a .", "git -C ../side status; make", "(cd ../side && git log); rm a"),
        *("../side/.venv/bin/pytest", ". ../side/.venv/bin/activate && make", "patch < ../side/a", "make # ../side"),
        *("git pull ../side main", "git push ../side", "git clone ../side", "git clone --depth 1 ../side copy"),
        *("cat > a <<EOF\nrm '../side/a'\nEOF", "git commit -m 'as in ../side/a'", "diff a ../side/a 2>&1 | tee b"),
    ],
)
def test_a_command_that_only_reads_there(command):
    assert not names_the_side(command)


def test_the_folder_of_a_writing_command_is_named():
    assert named_paths("make >/dev/null", "/w/repo") == ["/w/repo"]


@given(st.lists(st.sampled_from(["cd ", "sh -c ", "git -C ", "<<E", "E", "a=", "$a", *" '\"\\;>()\n~\0/."])))
def test_any_text_gives_absolute_paths(parts):
    assert all(os.path.isabs(path) and "\0" not in path for path in named_paths("".join(parts), "/w"))
