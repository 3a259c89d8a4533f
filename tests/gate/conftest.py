import pytest

from tests.agent import TOUCH, Agent, python_project


@pytest.fixture
def warm(repo):
    """An agent in a Python project, after one green turn and a new prompt."""
    agent = Agent(python_project(repo)).begin()
    assert not agent.do(TOUCH).stop().block
    return agent.prompt()
