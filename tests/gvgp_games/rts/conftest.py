import pytest

from goalwright import Agent


@pytest.fixture(scope="session")
def school(tmp_path_factory):
    """A folder with a knowledge base that has learned the game, and its demonstrations as files."""
    folder = tmp_path_factory.mktemp("school")
    with Agent(folder / "goalwright.db") as agent:
        agent.learn("rts")
        agent.demonstrations("rts", folder / "shown")
    return folder
