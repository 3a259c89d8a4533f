import json
import subprocess

import pytest

from prove_it.quests import sources
from prove_it.quests.store import open_store
from prove_it.ratchet import REVIEW, Fact, Progress
from tests.quests.project import shell_of
from tests.support import PROVE_IT

TOKEN = "ghp_" + "a1B2" * 9
STAFF = ["name,API key,city", "ant,plum7harbour,Oslo", "bee,pear8island,Lima"]


def all_that_is_shown(project):
    commands = [("next",), ("status",), ("review",), ("recheck",), ("rules",)]
    return "".join(project.run(*each, *form).output for each in commands for form in ((), ("--json",)))


@pytest.mark.parametrize("secret", [TOKEN, "fig9meadow"])
@pytest.mark.parametrize("code", [0, 1, 2, 3])
def test_a_secret_in_a_gates_words_is_neither_shown_nor_stored(project, secret, code):
    facts = {"rule": secret, "facts": [dict.fromkeys(("field", "expected", "actual"), f"401 for {secret}")]}
    project.repo.write({"reply": json.dumps(facts), ".env": "DB_PASSWORD=fig9meadow\n"})
    project.scan(gate=f"cat reply; exit {code}")

    said = project.run("submit", 1, "a=1").output

    assert "401" in said
    assert secret not in said + all_that_is_shown(project)
    assert not project.holds(secret)


def test_only_the_gate_gets_a_secret_column(project):
    reviewer = """cat > reviewed; echo '{"pass": true, "issues": []}'"""
    project.repo.write({"gate.sh": "#!/bin/sh\ngrep -q plum7harbour || { echo no login with pear8island; exit 3; }"})
    project.scan(STAFF, "--reviewer", reviewer, source="t.csv")
    said = project.ok("next")

    assert [project.answer(n)["verdict"] for n in (1, 2)] == ["PASS", "REVIEW"]

    assert "API key: [redacted]\n  city: Oslo" in said
    said += all_that_is_shown(project) + (project.root / "reviewed").read_text()
    assert "plum7harbour" not in said
    assert "pear8island" not in said
    assert not project.holds("plum7harbour") + project.holds("pear8island")


def test_an_agents_edit_of_a_secret_cell_does_not_reach_the_gate(project):
    project.scan(STAFF, source="t.csv").repo.sh("sed s/plum7/easy/ t.csv > new; mv new t.csv")

    assert "no longer has them" in project.refusal("submit", 1, "answer=good", env=shell_of())


def test_a_secret_column_does_not_become_the_items_by_default(project):
    project.repo.write({"t.csv": "password,name\nplum7harbour,ant\n"})

    assert "--col" in project.refusal("scan", "t.csv", "--gate-command", "true")


def test_a_recheck_reads_the_source_once(project, monkeypatch):
    project.scan(STAFF, source="t.csv")
    assert [project.answer(n)["verdict"] for n in (1, 2)] == ["PASS", "PASS"]
    reads, read = [], sources.text.read_delimited
    monkeypatch.setattr(sources.text, "read_delimited", lambda *given: reads.append(given) or read(*given))

    assert project.json("recheck")["still_pass"] == 2
    assert len(reads) == 1


@pytest.mark.parametrize("secret", [TOKEN, "fig9meadow", "plum7harbour"])
def test_a_reason_for_skipping_is_redacted(project, secret):
    project.scan(STAFF, source="t.csv").repo.write({".env": "DB_PASSWORD=fig9meadow\n"})

    subprocess.run([PROVE_IT, "quest", "skip", "1", "--reason", f"ant/{secret}/ expired"], cwd=project.root, check=True)

    assert project.quest(1).progress.facts[0].actual == "ant/[redacted]/ expired"
    assert not project.holds(secret)


def test_a_quest_whose_source_is_gone_can_be_skipped_and_its_secret_is_still_known(project):
    project.scan(STAFF, source="t.csv").repo.sh("rm t.csv gate.sh")

    project.ok("skip", 1, "--reason", "it refused 'plum7harbour', twice")

    assert project.quest(1).progress.facts[0].actual == "it refused '[redacted]', twice"


def test_an_export_hides_all_of_a_secret_that_begins_with_another(project):
    project.scan(["name,password,API key", "ant,plum7,plum7harbour"], source="t.csv")
    progress = Progress(REVIEW, 0, [Fact("login", "a pass", "refused plum7harbour today")])
    with open_store(str(project.root)) as store:
        store.save(store.quest(1).replace(progress=progress))

    project.ok("export", "out.csv")

    assert "refused [redacted] today" in (project.root / "out.csv").read_text()
