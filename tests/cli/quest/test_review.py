import getpass
import os
import pty
import subprocess

import pytest

from tests.quests.project import shell_of
from tests.support import PROVE_IT


@pytest.fixture
def doubtful(project):
    """Three quests in REVIEW and one TODO, with a gate that exits as the file `code` says."""
    project.repo.write({"code": "3"})
    project.scan(["ant", "bee", "cat", "dog"], gate='exit "$(cat code)"')
    for quest_id in (1, 2, 3):
        project.answer(quest_id, "maybe")
    return project


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("command", ["review", "review 1 --accept", "confirm", "drop items --yes"])
def test_an_agent_is_refused(doubtful, host, command):
    before = doubtful.database()

    assert "only a person" in doubtful.refusal(*command.split(), env=shell_of(host))
    assert doubtful.database() == before


def test_the_queue_shows_the_item_the_answer_and_the_doubt(doubtful):
    shown = doubtful.ok("review")

    assert "  Item: bee\n  Answer answer: maybe\n  gate: expected exit 0; got exit 3\n" in shown
    assert "dog" not in shown
    assert [quest["id"] for quest in doubtful.json("review")["quests"]] == [1, 2, 3]


def test_the_record_says_who_settled(doubtful):
    doubtful.ok("review", 1, "--accept")
    doubtful.ok("review", "--all", "--reject")

    assert [(quest["state"], (quest["settled_by"] or "").split(" at ")[0]) for quest in doubtful.quests()] == [
        ("PASS", f"accepted by {getpass.getuser()}"),
        *[("DONE", f"rejected by {getpass.getuser()}")] * 2,
        ("TODO", ""),
    ]
    assert doubtful.ok("review") == "No quest is in REVIEW.\n"


@pytest.mark.parametrize(("code", "state"), [("0", "PASS"), ("1", "DONE"), ("3", "REVIEW")])
def test_the_gate_tries_again(doubtful, code, state):
    doubtful.repo.write({"code": code})

    assert f"Quest 1 is {state}" in doubtful.ok("review", 1, "--retry")
    assert doubtful.quests()[0]["state"] == state


@pytest.mark.parametrize(
    "arguments", ["1 4 --accept", "1 4 --retry", "1 --retry", "--accept", "1 --accept --reject", "1 --all --reject"]
)
def test_a_refused_review_changes_nothing(doubtful, arguments):
    doubtful.repo.write({"code": "9"})
    before = doubtful.database()

    doubtful.refusal("review", *arguments.split())

    assert doubtful.database() == before


def test_a_terminal_asks_about_each(doubtful):
    ours, theirs = pty.openpty()
    os.write(ours, b"a\ns\nq\n")

    subprocess.run(
        [PROVE_IT, "quest", "review"], cwd=doubtful.root, stdin=theirs, stdout=theirs, check=True, timeout=60
    )

    os.close(ours)
    os.close(theirs)
    assert doubtful.counts() == {"PASS": 1, "REVIEW": 2, "TODO": 1}


def test_a_dropped_list_is_gone_and_its_ids_are_not_reused(project):
    project.scan().ok("next", env=shell_of())

    assert project.run("drop", "items", stdin="n\n").exit_code == 1
    project.ok("drop", "items", stdin="y\n")

    assert "no quest list" in project.refusal("next")
    assert project.scan().json("next")["id"] == 4
    assert project.counts() == {"TODO": 3}


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_secrets_in_an_answer_are_not_shown(doubtful, options):
    doubtful.run("submit", 4, "password=plum7", "note=ghp_" + "plum7" * 8)

    said = doubtful.ok("review", 4, *options)

    assert "[redacted]" in said
    assert "plum7" not in said
