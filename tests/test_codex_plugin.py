"""The plugin that Codex installs, laid out as Codex lays it out. tests/real_hosts has the real thing."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from prove_it.hosts.codex import setup as codex
from prove_it.hosts.handlers import ours_by_event
from tests.hosts.checkout import copy_checkout
from tests.support import PROJECT

PLUGIN = PROJECT / "codex-plugin"
HOOKS = ours_by_event(json.loads((PLUGIN / "hooks/hooks.json").read_text()))


class Installed:
    def __init__(self, codex_home, clone, repo):
        self.config, self.clone, self.repo = codex_home / "config.toml", clone, repo
        self.root = codex_home / "plugins/cache/prove-it/prove-it/local"
        self.add()
        self.config.write_text(f'[marketplaces.prove-it]\nsource_type = "local"\nsource = {json.dumps(str(clone))}\n')

    def add(self):
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.copytree(PLUGIN, self.root)
        os.utime(self.root, ns=(time.time_ns(),) * 2)

    def stop(self, session="s", **env):
        payload = json.dumps({"hook_event_name": "Stop", "session_id": session, "cwd": str(self.repo.root)})
        env = os.environ | {"CLAUDE_PLUGIN_ROOT": str(self.root), "PROVE_IT_SANDBOX": "0"} | env
        command = HOOKS["Stop"][0]["command"]
        done = subprocess.run(command, shell=True, env=env, input=payload, text=True, capture_output=True, check=True)
        return json.loads(done.stdout) | {"stderr": done.stderr}


@pytest.fixture
def installed(tmp_path, repo, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex's home"))
    repo.write({"verify.sh": "#!/bin/sh\nexit 1\n"})
    return Installed(tmp_path / "codex's home", copy_checkout(tmp_path / 'a "clone" é'), repo)


def test_its_files_stay_as_they_were_approved():
    """Any change makes every user approve the hooks again. If that is worth it, say so in the changelog."""
    files = sorted(path for path in PLUGIN.rglob("[!.]*") if path.is_file() and path.suffix != ".pyc")
    digest = hashlib.sha256(b"".join(bytes(path.relative_to(PLUGIN)) + path.read_bytes() for path in files))
    assert digest.hexdigest()[:16] == "629579cb84624217"


def test_it_has_the_events_and_time_outs_that_init_wires():
    assert {event: handler["timeout"] for event, [handler] in HOOKS.items()} == codex.SETUP.timeouts


def test_first_sessions_at_once_are_all_gated(installed):
    with ThreadPoolExecutor() as pool:
        assert [answer["decision"] for answer in pool.map(installed.stop, "abcd")] == ["block"] * 4


def test_a_change_to_the_clone_arrives_only_with_an_upgrade(installed):
    installed.stop()
    (installed.clone / "hooks/prove-it").write_text("""#!/bin/sh\necho '{"version": 2}'\n""")
    assert installed.stop("later")["decision"] == "block"
    installed.add()
    assert installed.stop()["version"] == 2


@pytest.mark.parametrize("gone", [".", "hooks"])
def test_the_copy_outlives_its_clone_and_a_failed_upgrade(installed, gone):
    installed.stop()
    shutil.rmtree(installed.clone / gone)
    assert installed.stop("later")["decision"] == "block"
    installed.add()
    assert installed.stop("last")["decision"] == "block"


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("", "no marketplace named prove-it"),
        ("[", "could not copy itself"),
        ('[marketplaces.prove-it]\nsource_type = "local"\nsource = "/moved"', "/moved"),
    ],
)
def test_with_nothing_to_copy_it_warns_and_names_the_cause(installed, config, cause):
    installed.config.write_text(config)
    answer = installed.stop()
    assert "UNVERIFIED" in answer["systemMessage"] and "decision" not in answer
    assert cause in answer["stderr"] and "Traceback" not in answer["stderr"]


@pytest.mark.parametrize("mode", ["a-w", "a+w"])
def test_the_copys_folders_are_the_users_whatever_the_clones_are(installed, mode):
    """A read-only folder could be neither moved into place nor cleared away, except by root."""
    subprocess.run(["chmod", "-R", mode, installed.clone], check=True)
    assert installed.stop()["decision"] == "block"
    data = installed.config.with_name("plugins") / "data"
    assert {folder.stat().st_mode for folder in data.glob("**/")} == {data.stat().st_mode}


def test_a_relative_codex_home_is_not_looked_for_in_the_project(installed, monkeypatch):
    monkeypatch.chdir(installed.repo.root)
    assert installed.stop(CODEX_HOME="home")["decision"] == "block"
    assert not (installed.repo.root / "home").exists()


def test_an_old_python3_is_passed_over(installed, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(shutil.which("false"))
    assert "Python 3.11" in installed.stop(PATH=f"{tmp_path}/bin")["stderr"]
    (tmp_path / "bin/python3.13").symlink_to(os.path.realpath(sys.executable))
    assert installed.stop(PATH=f"{tmp_path}/bin:/usr/bin:/bin")["decision"] == "block"
