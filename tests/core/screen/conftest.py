import pytest

from tests.kit.missions import talking


@pytest.fixture
def agent(timon):
    """The main agent, in a conversation that the owner started."""
    return talking(timon)


@pytest.fixture
def kim(timon):
    """A member."""
    timon.users.create("kim", role="member")
    return timon.acting_as(timon.tokens.create(user="kim").token)


@pytest.fixture
def acme(timon, repo):
    return timon.projects.create("acme", cwd=repo.path)
