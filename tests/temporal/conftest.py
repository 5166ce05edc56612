"""Timon's server, Temporal and the workers are real processes, all on loopback."""

from pathlib import Path

import pytest

from tests.kit.server import timon_serve
from tests.kit.temporal import Farm, need_temporal, temporal_server


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.temporal)
            item.add_marker(pytest.mark.timeout(400))


@pytest.fixture(scope="session")
def address(request, tmp_path_factory):
    with temporal_server(need_temporal(request), tmp_path_factory.mktemp("temporal")) as address:
        yield address


@pytest.fixture
def farm(confined, address, stage, home, tmp_path, monkeypatch):
    """A pool that has no worker yet. Its coordinator and its workers confine."""
    stage.configure(pass_env=["WORKER"])
    monkeypatch.setenv("TIMON_WRITABLE_PATHS", str(stage.folder))
    with timon_serve(home) as server:
        farm = Farm(stage.timon, address, server.url, tmp_path / "workers")
        farm.server = server
        yield farm
        farm.close()


@pytest.fixture
def cast(stage):
    """As `stage.cast`, for an agent in the pool."""

    def cast(role, script, **options):
        stage.cast(role, script, **options)
        stage.timon.agents.update(f"acme.{role}", pool="farm")

    return cast
