from tests.quests.conftest import project

__all__ = ["project"]
