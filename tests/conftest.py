import contextlib
import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.kit.agent_calls import waiting_process
from tests.kit.clock import Clock
from tests.kit.fork_server import ForkServer
from tests.kit.isolation import OUTER_ENVIRONMENT, own_network, scrub_environment
from tests.kit.repository import Repo
from tests.kit.stage import Stage
from timon_core import Timon
from timon_core.host.delivery.warm_checkouts.observed_reads import records_reads

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

pytest_plugins = ["tests.kit.programs", "tests.kit.tiers"]


def pytest_configure(config):
    """Scrub the environment, so that no test can reach an agent CLI that is signed in."""
    if "PYTEST_XDIST_WORKER" not in os.environ and getattr(config.option, "numprocesses", None):
        return  # This process only hands out tests. Each worker scrubs its own environment.
    config.stash[OUTER_ENVIRONMENT] = dict(os.environ)
    shield = Path(tempfile.mkdtemp(prefix="timon-tests-"))
    config.add_cleanup(lambda: shutil.rmtree(shield, ignore_errors=True))
    scrub_environment(shield)


def pytest_collection_finish():
    """What is loaded by now stays to the end, so the collector need not search it again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("TIMON_HOME", str(tmp_path / "home"))


@pytest.fixture
def confined(request, monkeypatch):
    """Confinement as it is by default. Mark the test as one that `needs("bwrap")`."""
    if wanted := getattr(request, "param", True):
        monkeypatch.delenv("TIMON_CONFINEMENT")
    return wanted


@pytest.fixture
def reads_recorded(tmp_path):
    if not records_reads(tmp_path):
        pytest.skip("This file system keeps no times of access.")


@pytest.fixture
def loopback_only():
    with own_network():
        yield


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(scope="session")
def _new_home(tmp_path_factory):
    """Copying a new home is far quicker than running the migrations."""
    Timon.open(path := tmp_path_factory.mktemp("new") / "home").close()
    return path


@pytest.fixture
def opened_home(home, _new_home):
    if not home.exists():
        shutil.copytree(_new_home, home)
    return home


@pytest.fixture
def timon(opened_home, clock):
    with Timon.open(opened_home, clock=clock) as handle:
        yield handle


@pytest.fixture(scope="session")
def fork_server():
    with contextlib.closing(ForkServer()) as fork_server:
        yield fork_server


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture(scope="session")
def agent_calls(tmp_path_factory):
    with waiting_process(tmp_path_factory.mktemp("calls")) as fifo:
        yield fifo


@pytest.fixture
def stage(timon, repo, home, tmp_path, agent_calls):
    """The project `acme`, with a coder that adds a file and a reviewer that approves."""
    stage = Stage(timon, repo, home, tmp_path / "stage", agent_calls)
    yield stage
    stage.close()
