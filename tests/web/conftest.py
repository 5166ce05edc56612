"""A real server, and a real Chromium that can reach nothing but loopback."""

import shutil

import pytest

from tests.kit.talk import Talker
from tests.web.visitor import Visitor


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("browser")


@pytest.fixture
def server(fork_server, home):
    """Two workers, so that no test can rely on meeting the same one twice. It has no engine."""
    with fork_server.gunicorn(home, "--workers=2", "--threads=8", "--keep-alive=600") as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    # The shell opens a tab in a fraction of the time, since it draws no browser around it.
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    assert program, "These tests need Chromium. On Debian: apt-get install chromium."
    expect.set_options(timeout=30_000)
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=[only_loopback, "--no-proxy-server"]
        )


@pytest.fixture
def visitor(browser, server, timon):
    """A browser that is not signed in. Any error in its console fails the test."""
    visitor = Visitor(browser, server.url, timon)
    yield visitor
    visitor.leave()
    assert visitor.errors == []


@pytest.fixture
def page(visitor):
    """A tab on the board, signed in as the owner."""
    return visitor.sign_in()


@pytest.fixture
def talker(stage):
    return Talker(stage)


@pytest.fixture
def agent(talker):
    """A handle that acts as the agent of mission 1, whose turn lasts until the signal `go`."""
    return talker.at_work()[1]


@pytest.fixture
def chat(agent, visitor):
    """A tab on that mission."""
    page = visitor.sign_in()
    page.goto("/chat/1")
    return page
