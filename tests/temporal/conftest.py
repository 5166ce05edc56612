"""Timon's server, Temporal and the workers are real processes, all on loopback."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.conftest import OUTER_ENVIRONMENT
from tests.kit.farm import Farm, temporal_server
from tests.kit.server import timon_serve

INSTALLED = Path(__file__).parents[2] / ".temporal/bin"


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.temporal)
            item.add_marker(pytest.mark.timeout(400))


@pytest.fixture(scope="session")
def temporal_program(request):
    path = f"{INSTALLED}{os.pathsep}{request.config.stash[OUTER_ENVIRONMENT]['PATH']}"
    if not (program := shutil.which("temporal", path=path)) or not find_spec("temporalio"):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Missing: Temporal's server, or the extra temporal. See docs/remote.md.")
    return program


@pytest.fixture(scope="session")
def address(temporal_program, tmp_path_factory):
    with temporal_server(temporal_program, tmp_path_factory.mktemp("temporal")) as address:
        yield address


@pytest.fixture
def farm(address, stage, home, tmp_path):
    """A pool that has no worker yet."""
    stage.configure(pass_env=["WORKER"])
    stage.timon.config.set("writable_paths", str(stage.folder))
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
