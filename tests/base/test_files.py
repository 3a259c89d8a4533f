import pytest

from prove_it.base.files import state_dir


@pytest.mark.parametrize(("xdg", "base"), [("/state", "/state"), ("", "/h/.local/state"), ("state", "/h/.local/state")])
def test_a_relative_state_home_is_ignored(monkeypatch, xdg, base):
    monkeypatch.delenv("PROVE_IT_STATE_DIR", raising=False)
    monkeypatch.setenv("HOME", "/h")
    monkeypatch.setenv("XDG_STATE_HOME", xdg)
    assert state_dir() == f"{base}/prove-it"
