import contextlib
from importlib import import_module

import pytest

from tests.forges.kit.team import Team
from timon_core.host.forges.adapters import connect
from timon_core.rules.forges.locations import Place

# Each of these modules of the kit has `site(request, path)`, a context manager that gives a `Site`.
KINDS = [
    pytest.param("github", marks=pytest.mark.needs("npm")),
    "gitlab",
    pytest.param("gitea", marks=pytest.mark.needs("gitea")),
]


@pytest.fixture(params=KINDS)
def site(request, repo):
    """A forge that has the user's repository, as its remote `origin`."""
    with import_module(f"tests.forges.kit.{request.param}").site(request, repo.path) as site:
        repo.git("remote", "add", "origin", site.remote)
        yield site


@pytest.fixture
def adapter(site, tmp_path):
    """Gives a new adapter, as each look makes one, with the token of this account."""
    place = Place(site.kind, site.url, site.repo)
    with contextlib.ExitStack() as stack:
        yield lambda user="timon": stack.enter_context(
            connect(place, site.tokens[user], "the test", tmp_path / "replies")
        )


@pytest.fixture
def team(stage, site, tmp_path):
    """The project `acme` on that forge, where people merge."""
    return Team(stage, site, tmp_path)
