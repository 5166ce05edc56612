import pytest

from tests.kit.service import Service


@pytest.fixture
def service(timon):
    """A receiver on loopback, which an admin has allowed."""
    with Service() as service:
        timon.config.set("private_addresses", service.url)
        yield service


@pytest.fixture
def alerts(timon):
    def messages():
        return [e.message for e in timon.notifications.list().items if e.kind == "notification"]

    return messages
