"""What is asked of Codex. That it holds is shown in tests/real_hosts/test_plugin.py."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from prove_it.base.errors import Refusal
from prove_it.hosts import ancestors
from prove_it.hosts.codex.adapter import ADAPTER as codex
from prove_it.hosts.contract import STOP, Event
from tests.support import Repo

WRITE = {"sandbox_policy": {"type": "workspace-write"}}
PASS_THROUGH = '#!/bin/sh\nshift 4\nexec env -i PATH="$PATH" "$@"\n'


@pytest.fixture
def programs(tmp_path, monkeypatch):
    folder = Repo(tmp_path / "bin").write({"codex": PASS_THROUGH})
    monkeypatch.setenv("PATH", f"{folder.root}:/usr/bin:/bin")
    return folder


@pytest.fixture
def prefix(repo, tmp_path, programs):
    def ask(*contexts):
        records = [{"type": "turn_context", "payload": context} for context in contexts]
        (tmp_path / "log").write_text("".join(json.dumps(record) + "\n" for record in records))
        return codex.sandbox(Event(STOP, cwd="/my work", transcript=str(tmp_path / "log")), str(repo.root), "/scratch")

    return ask


def state(command):
    return json.loads(next(word for word in command if "permissionProfile" in word))


def writable(command):
    entries = state(command)["permissionProfile"]["file_system"]["entries"]
    return [
        entry["path"].get("path") or entry["path"]["value"]["kind"] for entry in entries if entry["access"] == "write"
    ]


def test_the_latest_profile_is_passed_on_with_the_scratch_folder(prefix):
    entry = {"path": {"type": "path", "path": "/data"}, "access": "write"}
    profile = {"type": "managed", "network": "enabled", "file_system": {"type": "restricted", "entries": [entry]}}
    command = prefix(WRITE, {"permission_profile": profile, **WRITE})
    assert writable(command) == ["/data", "/scratch"]
    assert state(command)["permissionProfile"]["network"] == "enabled"
    assert state(command)["sandboxCwd"] == "file:///my%20work"


def test_a_policy_without_a_profile(prefix):
    policy = {"type": "workspace-write", "writable_roots": ["/data"], "exclude_slash_tmp": True}
    assert writable(prefix({"sandbox_policy": policy})) == ["/my work", "/data", "tmpdir", "/scratch"]
    assert writable(command := prefix({"sandbox_policy": {"type": "read-only"}})) == ["/scratch"]
    assert state(command)["permissionProfile"]["network"] == "restricted"


def test_the_command_runs_in_the_root_with_our_variables_whatever_codex_filters(prefix, repo):
    command = [*prefix(WRITE), "sh", "-c", 'pwd; echo "$PROVE_IT_BASE${OTHER:-}"']
    env = os.environ | {"PROVE_IT_BASE": "it's\n$two lines", "OTHER": "withheld"}
    assert subprocess.check_output(command, env=env, text=True) == f"{repo.root}\nit's\n$two lines\n"


def test_no_sandbox_for_an_agent_that_has_none(prefix, monkeypatch):
    assert prefix({"sandbox_policy": {"type": "danger-full-access"}}) == []
    assert prefix({"permission_profile": {"type": "disabled"}}) == []
    assert prefix() == []
    monkeypatch.setenv("PROVE_IT_SANDBOX", "0")
    assert prefix(WRITE) == []


def test_a_bare_name_as_macos_gives_it_is_not_looked_up_in_the_work_tree(prefix, repo, monkeypatch):
    monkeypatch.setattr(ancestors, "programs", lambda: iter([(1, "codex")]))
    monkeypatch.setenv("PATH", str(repo.write({"codex": PASS_THROUGH}).root), prepend=os.pathsep)
    with pytest.raises(Refusal, match="outside the work tree"):
        prefix(WRITE)


def test_a_policy_keeps_the_folders_that_codex_protects(prefix):
    entries = state(prefix(WRITE))["permissionProfile"]["file_system"]["entries"]
    kept = {entry["path"].get("path") for entry in entries if entry["access"] == "read"}
    assert kept >= {f"/my work/{name}" for name in (".git", ".agents", ".codex", ".aws")}


def test_it_fails_closed(prefix, programs, repo, monkeypatch):
    def refusal(*contexts):
        with pytest.raises(Refusal, match="PROVE_IT_SANDBOX=0") as raised:
            prefix(*contexts)
        return str(raised.value)

    assert "unknown" in refusal({"sandbox_policy": {"type": "new"}})
    assert "cannot be read" in refusal(3)
    programs.write({"codex": "#!/bin/sh\necho no namespaces >&2; exit 1\n"})
    assert "no namespaces" in refusal(WRITE)
    monkeypatch.setenv("PATH", str(repo.root))
    assert "no `codex`" in refusal(WRITE)
    repo.write({"codex": PASS_THROUGH})
    assert "outside the work tree" in refusal(WRITE)


@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not run a copy of its shell")
def test_with_no_transcript_the_calling_codex_is_still_asked_for_a_sandbox(tmp_path):
    parent = shutil.copy("/bin/bash", tmp_path / "codex")
    (tmp_path / "sandbox").write_text("echo asked >&2; exit 1")  # what this stand-in makes of `codex sandbox`
    code = "from prove_it.hosts.codex.adapter import *; ADAPTER.sandbox(Event(STOP), '/repo', '/scratch')"
    done = subprocess.run([parent, "-c", f'{sys.executable} -c "{code}"; :'], cwd=tmp_path, capture_output=True)
    assert b"sandbox did not start (asked)" in done.stderr
