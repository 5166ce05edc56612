import pytest

from tests.kit.server import gunicorn


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Shared by a module's tests. It has the project `acme`, and no engine."""
    with gunicorn(tmp_path_factory.mktemp("home")) as running:
        running.connect().projects.create("acme", cwd=str(tmp_path_factory.mktemp("acme")))
        yield running
