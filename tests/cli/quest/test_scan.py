import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.quests.project import Project, shell_of
from tests.support import Repo, prove_it


def test_the_store_is_at_the_top_ignores_itself_and_is_found_from_below(project):
    project.repo.commit({"a/b/items.txt": "ant\n"})

    project.ok("scan", "b/items.txt", "--gate-command", "../gate.sh", cwd="a")

    assert (project.root / ".prove-it/quests.db").exists()
    assert project.repo.sh("git status --porcelain") == ""
    assert project.json("next", cwd="a/b")["item"] == "ant"
    assert project.answer(1, cwd="a/b")["state"] == "PASS"


def test_a_project_needs_no_git_and_can_be_moved(project):
    shutil.rmtree(project.root / ".git")
    project.scan()

    project.root = project.root.rename(project.root.with_name("moved"))

    assert project.answer(1)["state"] == "PASS"
    assert project.json("export", "out.csv")["notes"] == []


def test_a_nested_repository_keeps_its_own_lists(project):
    project.scan()
    inner = Project(Repo(project.root / "inner")).scan(["dog"])

    assert (inner.items(), project.items()) == (["dog"], ["ant", "bee", "cat"])


@pytest.mark.parametrize("command", ["next", "status", "submit 1", "export o.csv", "review", "recheck", "rules"])
def test_no_list_is_an_error_even_below_the_ledger(project, command):
    (project.root / ".prove-it").mkdir()

    assert "no quest list" in project.refusal(*command.split())


def test_a_second_scan_adds_and_keeps_progress(project):
    project.scan()
    project.answer(1)
    project.answer(2, "bad")
    project.repo.write({"items.txt": "dog\nbee\nant\n"})

    said = project.ok("scan", "items.txt", env=shell_of())

    assert "Added 1 quest" in said
    assert "kept in the list: 1" in said
    assert [(q["id"], q["item"], q["state"], q["tries"]) for q in project.quests()] == [
        (1, "ant", "PASS", 0),
        (2, "bee", "TODO", 1),
        (3, "cat", "TODO", 0),
        (4, "dog", "TODO", 0),
    ]


@pytest.mark.parametrize(
    "change", ["--gate-command true", "--gate email", "--tries 9", "--set a=b", "--prompt easy", "--reviewer true"]
)
def test_the_terms_are_fixed_at_scan(project, change):
    before = project.scan().database()

    assert change.split()[0] in project.refusal("scan", "items.txt", *change.split())
    assert "only a person" in project.refusal("scan", "items.txt", *change.split(), "--change-gate", env=shell_of())
    assert project.database() == before


def test_a_person_changes_the_gate(project):
    project.scan(["ant", "bee"], "--prompt", "Name it.").answer(1)

    project.ok("scan", "items.txt", "--gate-command", "false", "--tries", "1", "--change-gate")

    assert project.json("next")["prompt"] == "Name it."
    assert project.answer(2)["state"] == "DONE"
    assert project.counts() == {"PASS": 1, "DONE": 1}
    assert "History: changed by" in project.ok("rules")


def test_only_a_persons_scan_refreshes_the_other_columns(project):
    project.scan(["name,limit", "ant,1"], source="t.csv")
    project.repo.write({"t.csv": "name,limit\nant,999\n"})

    project.ok("scan", "t.csv", env=shell_of())
    assert project.json("next")["columns"] == {"limit": "1"}
    project.ok("scan", "t.csv")
    assert project.json("next")["columns"] == {"limit": "999"}


def test_another_column_needs_another_list(project):
    project.scan(["name,city", "ant,Oslo"], source="t.csv")

    assert "--list" in project.refusal("scan", "t.csv", "--col", "city")
    project.ok("scan", "t.csv", "--col", "city", "--list", "cities", "--gate-command", "true")

    assert project.items("--list", "cities") == ["Oslo"]
    assert "t, cities" in project.refusal("scan", "t.csv")


def test_several_lists(project):
    project.scan(["ant"]).scan(["ant", "bee"], source="sub/items.txt", gate="false")

    assert [each["name"] for each in project.json("status")["lists"]] == ["items", "items-2"]
    assert project.counts() == {"TODO": 3}
    assert project.counts("--list", "items-2") == {"TODO": 2}
    assert [project.answer(n)["verdict"] for n in (1, 2)] == ["PASS", "FAIL"]
    assert project.json("next")["id"] == 2
    assert "items, items-2" in project.refusal("export", "o.csv")
    assert "items, items-2" in project.refusal("next", "--list", "other")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs a gate"),
        (["--gate", "magic"], "coverage, email, faithful"),
        (["--gate", "email", "--gate-command", "true"], "not both"),
        (["--gate-command", " "], "empty command"),
        (["--gate-command", "true", "--set", "oops"], "KEY=VALUE"),
        (["--gate-command", "true", "--list", "a;b"], "cannot name a list"),
        (["--gate-command", "true", "--timeout", "nan"], "seconds"),
        (["--gate-command", "true", "--glob", "*"], "does not apply"),
        (["--gate-command", "true", "--prompt", "\udcff"], "utf-8"),
    ],
)
def test_a_refused_scan_leaves_nothing(project, arguments, cause):
    project.repo.write({"items.txt": "ant\n"})

    assert cause in project.refusal("scan", "items.txt", *arguments)
    assert not (project.root / ".prove-it").exists()


def test_a_missing_extra_is_named(project, tmp_path, monkeypatch):
    (tmp_path / "email_validator.py").write_text("raise ModuleNotFoundError(name='email_validator')")
    (tmp_path / "pip.py").touch()
    needs = ["click", "httpx>=0.28; extra == 'email'", 'lxml>=6; extra == "email"', "ruff; extra == 'dev'"]
    (tmp_path / "prove_it-1.dist-info").mkdir()
    (tmp_path / "prove_it-1.dist-info/METADATA").write_text("".join(f"Requires-Dist: {need}\n" for need in needs))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    done = prove_it("quest", "scan", "gate.sh", "--gate", "email", cwd=project.root)

    assert done.returncode == 2
    python, *words = shlex.split(done.stderr.partition("Install that with: ")[2])
    assert Path(python).parent == Path(sys.executable).parent
    assert words == ["-m", "pip", "install", "httpx>=0.28", "lxml>=6"]
