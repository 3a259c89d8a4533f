import functools
import shutil

import pytest

from tests.run.proving import Project


@pytest.fixture
def project(repo):
    return functools.partial(Project, repo)


@pytest.fixture(params=["bash", "dash", "zsh"])
def in_each_shell(request, repo):
    return functools.partial(Project, repo, shell=shutil.which(request.param) or pytest.skip(f"needs {request.param}"))
