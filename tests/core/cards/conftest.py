import pytest

from tests.kit.talk import Talker


@pytest.fixture
def talker(stage):
    return Talker(stage)


@pytest.fixture
def mission(talker):
    """A conversation in mid-turn: its id, and a handle that acts as its agent."""
    return talker.at_work()


@pytest.fixture
def agent(mission):
    return mission[1]
