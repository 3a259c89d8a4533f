import json
import os
import subprocess
import sys

import pytest

from prove_it.base.errors import Refusal
from prove_it.hosts import wiring
from prove_it.hosts.setup import program
from tests.support import PROJECT, Repo

FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
STOPS = {"claude": "Stop", "codex": "Stop", "gemini": "AfterAgent"}
THEIRS = {"type": "command", "command": "notify && prove-it hook claude"}
each_host = pytest.mark.parametrize("host", FILES)


def install(repo, *names, user=False):
    return wiring.install(repo.root, list(names or FILES), user)


def hooks(repo, host):
    return json.loads((repo.root / FILES[host]).read_text())["hooks"]


def fire(command, repo, event, path="/usr/bin:/bin"):
    payload = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(repo.root)})
    env = os.environ | {"PATH": path}
    return subprocess.run(command, shell=True, env=env, input=payload, text=True, capture_output=True)


def test_detect(repo, home, tmp_path, monkeypatch):
    programs = Repo(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(programs.root))
    assert wiring.detect(repo.root) == []
    programs.write({"claude": "#!/bin/sh\n"})
    (home / ".codex").mkdir()
    (repo.root / ".gemini").mkdir()
    assert wiring.detect(repo.root) == list(FILES)


def test_timeouts_are_in_each_hosts_unit(repo):
    install(repo)
    assert [hooks(repo, host)[STOPS[host]][0]["hooks"][0]["timeout"] for host in FILES] == [3600, 3600, 3_600_000]


def test_committed_files_are_the_same_on_every_machine(repo, tmp_path, monkeypatch):
    install(repo)
    assert repo.sh("git ls-files -o --exclude-standard").split() == list(FILES.values())
    monkeypatch.setenv("HOME", str(tmp_path / "someone else"))
    monkeypatch.setattr(sys, "executable", "/another/python")
    assert not any(wired.changed for wired in install(repo))
    assert "/another/python" in program.stub_path().read_text()


@each_host
def test_the_command_blocks_without_a_venv_on_path(repo, host, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "it's a home"))
    repo.write({"verify.sh": "#!/bin/sh\nexit 1\n"})
    assert json.loads(fire(install(repo, host)[0].command, repo, STOPS[host]).stdout)["decision"] == "block"


def test_the_command_finds_the_parsers_where_they_do_not_lie_beside_the_package(repo):
    """As after `pip install --editable`, which is how these tests run."""
    repo.commit({"verify.sh": "#!/bin/sh\n", "test_sum.py": "def test_sum():\n    assert sum([1, 2]) == 3\n"})
    [wired] = install(repo, "claude")
    fire(wired.command, repo, "SessionStart")
    repo.write({"test_sum.py": "def test_sum():\n    assert True\n"})
    assert "test_sum" in json.loads(fire(wired.command, repo, "Stop").stdout)["systemMessage"]


@each_host
@pytest.mark.parametrize("fault", ["no stub", "no python", "python crashes"])
def test_the_command_is_loud_and_never_blocks_when_the_program_has_gone(repo, host, fault, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(repo.root / "python"))
    [wired] = install(repo, host)
    if fault == "no stub":
        program.stub_path().unlink()
    elif fault == "python crashes":
        repo.write({"python": "#!/bin/sh\nexit 2\n"})
    done = fire(wired.command, repo, STOPS[host], path=f"{program.stub_path().parent}:/usr/bin:/bin")
    assert (done.returncode, json.loads(done.stdout)) == (0, {"systemMessage": program.GONE})


@pytest.mark.parametrize("stub", [True, False])
def test_a_copy_on_path_stands_in(repo, stub, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/moved/python")
    [wired] = install(repo.write({"verify.sh": "#!/bin/sh\nexit 1\n"}), "claude")
    if not stub:
        program.stub_path().unlink()
    assert json.loads(fire(wired.command, repo, "Stop", os.environ["PATH"]).stdout)["decision"] == "block"


@pytest.mark.parametrize(
    "original",
    [
        '{\n    "theme": "dünn" // why\n}\n',
        '// top\r\n{\r\n\t"hooks": {\r\n\t\t"AfterAgent": [\r\n\t\t\t{"hooks": []} /* mine */\r\n\t\t]\r\n\t}\r\n}',
    ],
)
def test_uninstall_gives_back_the_very_file(repo, original):
    path = repo.write({FILES["gemini"]: original}).root / FILES["gemini"]
    [wired] = install(repo, "gemini")
    assert wired.changed and [backup.read_bytes() for backup in wired.backups] == [original.encode()]
    assert wired.backups[0].stat().st_mode & 0o777 == 0o600
    wiring.uninstall(repo.root, ["gemini"], user=False)
    assert path.read_bytes() == original.encode()


def test_our_entry_is_renewed_in_place_and_theirs_stays(repo):
    old = {"type": "command", "command": "/old/bin/prove-it hook codex"}
    repo.write({FILES["codex"]: json.dumps({"hooks": {"Stop": [{"hooks": [old, THEIRS]}, {"hooks": [old]}]}})})
    [wired] = install(repo, "codex")
    [group] = hooks(repo, "codex")["Stop"]
    assert [handler["command"] for handler in group["hooks"]] == [wired.command, THEIRS["command"]]
    wiring.uninstall(repo.root, ["codex"], user=False)
    assert hooks(repo, "codex") == {"Stop": [{"hooks": [THEIRS]}]}


@pytest.mark.parametrize("text", ["", " \n", '\ufeff{"a": 1}', '{"hooks": {"Stop": [3, {"hooks": 4}]}}'])
def test_odd_but_readable_files(repo, text):
    install(repo.write({FILES["claude"]: text}), "claude")
    assert hooks(repo, "claude")["Stop"][-1]["hooks"][0]["timeout"] == 3600


@pytest.mark.parametrize("text", ["{", "[]", "{} // no", '{"hooks": []}', '{"hooks": {"Stop": {}}}', "[" * 10**5])
def test_one_bad_file_stops_everything(repo, text):
    repo.commit({FILES["codex"]: text})
    with pytest.raises(Refusal, match=r"hooks\.json"):
        install(repo)
    assert repo.sh("git status --porcelain --ignored") == "" and not program.stub_path().exists()


def test_a_file_in_the_place_of_the_folder(repo):
    with pytest.raises(Refusal, match="folder is needed"):
        install(repo.write({".gemini": ""}))
    assert not (repo.root / ".claude").exists()


def test_links_and_modes_are_kept(repo, home):
    target, link = home / "dotfile.json", repo.root / FILES["gemini"]
    target.write_text("{}")
    target.chmod(0o660)
    link.parent.mkdir()
    link.symlink_to(target)
    install(repo, "gemini")
    assert link.is_symlink() and "AfterAgent" in target.read_text() and target.stat().st_mode & 0o777 == 0o660
    wiring.uninstall(repo.root, ["gemini"], user=False)
    assert json.loads(link.read_text()) == {}


def test_user_settings_follow_each_hosts_variable(repo, home, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home / "elsewhere"))
    paths = [path.relative_to(home).as_posix() for wired in install(repo, user=True) for path in wired.paths]
    assert paths == [FILES["claude"], "elsewhere/hooks.json", FILES["gemini"]]
    assert os.listdir(repo.root) == [".git"]


def test_a_linked_worktree_is_wired_where_the_hosts_look(repo):
    repo.commit().sh("git worktree add -q ../linked")
    linked = Repo(repo.root.parent / "linked")
    assert [path for wired in install(linked, "claude", "codex") for path in wired.paths] == [
        linked.root / FILES["claude"],
        repo.root / ".claude/settings.local.json",
        repo.root / FILES["codex"],
    ]


def test_the_plugin_has_the_packages_version():
    from prove_it import __version__

    assert json.loads((PROJECT / ".claude-plugin/plugin.json").read_text())["version"] == __version__
