import pytest

from tests.quests.project import Project


@pytest.fixture
def project(repo):
    return Project(repo)
