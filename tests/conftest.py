"""Every test gets its own home, state folder and git identity."""

import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from prove_it.hosts.table import VARIABLE_PREFIXES
from tests.support import Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

INHERITED = ("PROVE_IT_", "GIT_", "XDG_", "AI_AGENT", "NO_COLOR", "FORCE_COLOR", *VARIABLE_PREFIXES)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or every process compiles the package anew
    monkeypatch.delenv("CI", raising=False)  # it makes `prove-it run` a full run
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
    return home


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    return Repo(tmp_path / "repo")
