DONE = 'echo done > "$item"'
SCRIPT = """#!/usr/bin/env bash
set -euo pipefail
check() ( shift; "$@" )
[ -z "${PROVE_IT_LIB:-}" ] || . "$PROVE_IT_LIB"
check whole test ! -e harm
"""


def test_a_pass_that_later_work_broke_is_repaired(night):
    run = night.todo(2).work(f"{DONE}; [ $item = m1.txt ] || echo TODO again > m1.txt")

    assert (run["exit"], night.log()) == (0, ["tidy: m1.txt", "tidy: m2.txt", "tidy: repair m1.txt"])


def test_items_that_undo_each_other_end_with_a_person(night):
    run = night.todo(2).work(f"echo TODO $n | tee m1.txt > m2.txt; {DONE}")

    assert (run["exit"], night.counts()) == (1, {"PASS": 4, "REVIEW": 1})


def test_a_pass_that_rests_on_an_ignored_file_does_not_count(night):
    night.todo(1, "test -e cache || sh clean.sh {}", **{".gitignore": "cache\n"})

    assert night.work("touch cache")["exit"] == 1


def test_a_new_red_is_traced_to_its_item_and_repaired(night):
    night.todo(4, **{"verify.sh": SCRIPT})

    run = night.work(f"{DONE}; case $item$n in m2.txt1) touch harm;; m2.txt3) rm harm;; esac")

    assert (run["exit"], night.log()[-1]) == (0, "tidy: repair m2.txt")
    assert [each.verdict for each in night.tries(5)] == ["FAIL", "PASS"]
    assert "the check whole" in (night.home / "prompt").read_text()


def test_a_red_that_is_not_mended_is_not_green(night):
    night.todo(1, **{"verify.sh": SCRIPT})

    done = night.run("run", *night.agent(f"{DONE}; touch harm"))

    assert (done.exit_code, night.counts()) == (1, {"PASS": 1, "DONE": 1})
    assert "verify.sh is red on the branch since" in done.stdout


def test_an_old_red_blames_no_item(night):
    done = night.todo(1, **{"verify.sh": SCRIPT, "harm": ""}).run("run", *night.agent(DONE))

    assert (done.exit_code, night.counts()) == (1, {"PASS": 1})
    assert "was red before" in done.stdout


def test_an_edit_of_verify_sh_goes_to_a_person(night):
    night.todo(1, **{"verify.sh": SCRIPT}).work(f"{DONE}; rm verify.sh")

    assert (night.counts(), night.log()) == ({"REVIEW": 1}, [])


def test_known_failures_are_paid_off(night):
    test = "from app import one\n\n\ndef test_one():\n    assert one() == 1\n"
    script = SCRIPT.replace("whole test ! -e harm", "tests python -B -m pytest -q -p no:cacheprovider")
    night.repo.commit({"verify.sh": script, "app.py": "def one():\n    return 1 + 1\n", "test_app.py": test})
    night.repo.sh("prove-it known add; git add -A; git commit -qm known")
    source = ("--from-command", "prove-it known --names --check tests")
    night.ok("scan", *source, "--list", "tidy", "--gate", "each", "--set", "command=python -B -m pytest -q {}")

    run = night.work("printf 'def one():\\n    return 2 - 1\\n' > app.py")

    assert (run["exit"], night.log()) == (0, ["tidy: test_app.py::test_one"])
