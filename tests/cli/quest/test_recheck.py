import pytest

from prove_it.quests.store import open_store


@pytest.mark.parametrize(("code", "verdicts"), [(0, []), (1, ["FAIL"]), (3, ["REVIEW"]), (2, ["UNCHECKED"])])
def test_it_reports_and_changes_nothing(project, code, verdicts):
    project.repo.write({"code": "0"})
    project.scan(gate='exit "$(cat code)"').answer(2)
    project.repo.write({"code": str(code)})
    before = project.database()

    done = project.run("recheck")

    assert done.exit_code == code
    assert ("quest 2, bee" in done.stdout) == bool(code)
    assert [quest["verdict"] for quest in project.json("recheck")["quests"]] == verdicts
    assert project.database() == before


def test_the_gate_gets_the_stored_submission(project):
    project.scan(gate="cat >> seen")
    project.repo.write({"sub/draft": "first"})
    project.ok("submit", 1, "--file", "draft", cwd="sub")
    project.repo.write({"sub/draft": "second"})

    project.ok("recheck")

    first, second = (project.root / "seen").read_text().splitlines()
    assert first == second


def test_a_doubt_that_a_person_accepted_is_not_raised_again(project):
    project.scan().answer(1, "unsure")
    project.ok("review", 1, "--accept")

    assert project.ok("recheck").startswith("1 of 1")


def test_a_pass_written_straight_into_the_database_is_found(project):
    with open_store(str(project.scan().root)) as store:
        store.db.execute("UPDATE quests SET state = 'PASS' WHERE id = 2")

    done = project.run("recheck")

    assert done.exit_code == 2
    assert "no submission is on record" in done.stdout
