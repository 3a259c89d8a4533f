import functools
import os
import shutil
import sys

import pytest

from tests.run.proving import Project

ZSH = shutil.which("zsh")


@pytest.fixture(autouse=True)
def few_tools(home, monkeypatch):
    """Whatever is installed on the PATH meanwhile would end reuse."""
    folders = [os.path.dirname(program) for program in (sys.executable, shutil.which("git"), ZSH) if program]
    monkeypatch.setenv("PATH", os.pathsep.join([*folders, "/usr/bin", "/bin"]))


@pytest.fixture
def project(repo):
    return functools.partial(Project, repo)


@pytest.fixture(params=["bash", "dash", "zsh"])
def in_each_shell(request, repo):
    return functools.partial(Project, repo, shell=shutil.which(request.param) or pytest.skip(f"needs {request.param}"))
