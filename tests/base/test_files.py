import os

import pytest

from prove_it.base.files import state_dir, write_atomic
from prove_it.state import store
from prove_it.state.runs import Locks


@pytest.mark.parametrize(("xdg", "base"), [("/state", "/state"), ("", "/h/.local/state"), ("state", "/h/.local/state")])
def test_a_relative_state_home_is_ignored(monkeypatch, xdg, base):
    monkeypatch.delenv("PROVE_IT_STATE_DIR", raising=False)
    monkeypatch.setenv("HOME", "/h")
    monkeypatch.setenv("XDG_STATE_HOME", xdg)
    assert state_dir() == f"{base}/prove-it"


def test_a_users_file_is_on_disk_before_it_replaces_the_old_one_and_state_never_waits(tmp_path, monkeypatch):
    path, synced = tmp_path / "settings", []
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file.fileno()).st_size, path.read_bytes())))
    write_atomic(str(path), b"newer")
    store.save(str(tmp_path / "state"), Locks())
    assert synced == [(5, b"old")] and path.read_bytes() == b"newer"
