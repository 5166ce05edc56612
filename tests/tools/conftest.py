"""Chromium, its MCP server and the embedding model, all real. `tox -e tools` installs for them."""

import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kit.isolation import OUTER_ENVIRONMENT
from tests.tools.mirror import mirror  # noqa: F401
from timon_core.rules.access.settings import Settings
from timon_core.rules.team import inherited_environment

PNPM = Path(__file__).parent / "node_modules/pnpm"
SERVER = Path(__file__).parent / "node_modules/.bin/chrome-devtools-mcp"
ONLY_LOOPBACK = "--host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'"
DOWNLOAD = """
import sys
from timon_core.host.team.embedding import embed
embed(["ready"], *sys.argv[1:])
"""


def pytest_itemcollected(item):
    if {"chromium", "embedding_model"} & set(item.fixturenames):
        item.add_marker("tools")


def need(what, found):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"No {what}. Run `tox -e tools`.")
    return found


def put(name, text):
    (file := Path.home() / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def outer(request, name):
    path = request.config.stash[OUTER_ENVIRONMENT]["PATH"]
    return Path(need(name, shutil.which(name) or shutil.which(name, path=path))).resolve()


@pytest.fixture
def chromium(timon, tmp_path, monkeypatch, request):
    path = request.config.stash[OUTER_ENVIRONMENT]["PATH"]
    real, node = (need(name, shutil.which(name, path=path)) for name in ("chromium", "node"))
    need(SERVER.name, SERVER.exists())
    (folder := tmp_path / "programs").mkdir()
    # A confined one goes through Timon's proxy, so its test has a network of its own.
    flags = ONLY_LOOPBACK + " --no-proxy-server" * ("confined" not in request.fixturenames)
    (folder / "chromium").write_text(f'#!/bin/sh\nexec {real} {flags} "$@"\n')
    (folder / "chromium").chmod(0o755)
    (folder / "node").symlink_to(node)
    (folder / SERVER.name).symlink_to(SERVER)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    yield
    for project in timon.projects.list().items:
        timon.browsers.stop(project.slug)


@pytest.fixture(scope="session")
def downloaded(request):
    need("fastembed", importlib.util.find_spec("fastembed"))
    cache = request.config.cache.mkdir("models")
    outer = inherited_environment.allowed(
        request.config.stash[OUTER_ENVIRONMENT], ["HF_HUB_*", "HF_ENDPOINT"]
    )
    subprocess.run(
        [sys.executable, "-c", DOWNLOAD, Settings().index__model, cache],
        env=outer | {"HOME": os.environ["HOME"]},
        check=True,
    )
    return cache


@pytest.fixture
def embedding_model(downloaded, timon, home, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (home / "models").symlink_to(downloaded)
