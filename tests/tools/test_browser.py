import base64
import json
import os
import shutil
import signal
import socket
import struct
import sys
import zlib
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from tests.kit.clock import wait_for
from tests.kit.service import Service
from tests.kit.tool_user import using
from timon_core import Forbidden, InvalidInput, Unavailable
from timon_core.foundation.home import Home
from timon_core.host.team.chromium import Chromium

TEAL = (0, 128, 128)
SHOW_SERVERS = 'cat "$TIMON_MCP_CONFIG"'


@pytest.fixture
def site():
    headers = {"Content-Type": "text/html", "Set-Cookie": "seen=yes; Max-Age=3600"}
    with Service() as service:
        service.answer = lambda request: request.reply("<body bgcolor=teal>Hi", headers=headers)
        yield service


def first_pixel(png):
    """No filter changes it, since it has no neighbour before it."""
    data, at = b"", 8
    while at < len(png):
        size, kind = struct.unpack_from(">I4s", png, at)
        data += png[at + 8 : at + 8 + size] * (kind == b"IDAT")
        at += size + 12
    return tuple(zlib.decompress(data)[1:4])


def visit(home, project, site, path):
    """Gives the cookie that the browser sent."""
    port = Chromium(Home(home), project).devtools().port
    urlopen(Request(f"http://127.0.0.1:{port}/json/new?{site.url}{path}", method="PUT")).close()
    (request,) = wait_for(lambda: [each for each in site.requests if each.path == path])
    return request.headers["Cookie"]


@pytest.mark.needs("bwrap")
def test_confined_browser_shows_the_agents_own_server_and_nothing_of_the_machine(
    loopback_only, confined, chromium, stage, home, site
):
    timon = stage.timon
    (home / "note.txt").write_text("Private words")
    (stage.folder / "index.html").write_text("<body bgcolor=teal>Hi")
    calls = [
        ("navigate_page", {"pageId": 1, "url": (home / "note.txt").as_uri()}),
        ("navigate_page", {"pageId": 1, "url": site.url}),
        ("navigate_page", {"pageId": 1, "url": "http://localhost:8000/"}),
        ("take_screenshot", {"pageId": 1}),
    ]
    serve = f"""{sys.executable} -um http.server -b 127.0.0.1 -d "$STAGE" > "$STAGE/served" 2>&1 &
        until grep -q Serving "$STAGE/served"; do sleep 0.02; done"""
    stage.cast("worker", f'{serve}\n{using("timon-browser", *calls)} > "$STAGE/results"')
    timon.config.set("readable_paths", str(Path(__file__).parents[1] / "kit"))
    timon.config.set("confinement", "off")
    assert not timon.browsers.start("acme").confined
    timon.config.set("confinement", "auto")
    stage.run()
    assert timon.browsers.list().items == ()

    assert timon.browsers.start("acme").confined
    id = stage.add(type="chore")
    stage.run()

    assert stage.task(id).status == "DONE", stage.why(id)
    note, *_, image = map(json.loads, (stage.folder / "results").read_text().splitlines())
    assert "ERR_FILE_NOT_FOUND" in note["text"]
    assert site.requests == []
    assert first_pixel(base64.b64decode(image["data"])) == TEAL
    assert first_pixel(timon.browsers.picture("acme").content) == TEAL


def test_browser_that_an_agent_starts_outlives_its_turn_and_serves_the_next(chromium, stage):
    def servers():
        id = stage.add(type="chore", extra_mcp_servers=[])
        stage.run()
        return json.loads(stage.task(id).comment)["mcpServers"]

    stage.cast("worker", f"timon browser start >&2; {SHOW_SERVERS}")
    assert "timon-browser" not in servers()

    stage.cast("worker", SHOW_SERVERS)
    server = servers()["timon-browser"]
    assert {"--no-usage-statistics", "--no-performance-crux"} < set(server["args"])
    assert server["env"]["CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS"] == "1"

    assert not stage.timon.browsers.stop("acme").running
    assert "timon-browser" not in servers()
    assert [each.kind for each in stage.events("browser")] == ["browser.started", "browser.stopped"]


def test_each_project_keeps_cookies_of_its_own(chromium, stage, timon, home, site):
    timon.users.create("kim", role="member")
    timon.projects.create("other")
    timon.projects.update("other", members=["owner"])
    for project in ("acme", "other", "acme"):
        timon.browsers.start(project)
    assert [each.project for each in timon.browsers.list().items] == ["acme", "other"]
    assert [each.project for each in stage.account("kim").browsers.list().items] == ["acme"]
    with pytest.raises(Forbidden):
        stage.account("kim").browsers.picture("other")

    assert visit(home, "acme", site, "/first") is None
    wait_for(lambda: first_pixel(timon.browsers.picture("acme").content) == TEAL)
    timon.browsers.stop("acme")
    timon.browsers.start("acme")

    assert visit(home, "acme", site, "/again") == "seen=yes"
    assert visit(home, "other", site, "/other") is None


def test_browser_starts_again_after_its_keeper_was_killed(chromium, stage, timon, home):
    timon.browsers.start("acme")
    os.kill(int((home / "browsers/acme/run/started").read_text()), signal.SIGKILL)
    wait_for(lambda: not timon.browsers.list().items)

    assert timon.browsers.start("acme").running
    assert timon.browsers.picture("acme").content.startswith(b"\x89PNG")


def test_browser_that_does_not_answer_is_still_listed_and_stopped(chromium, stage, timon, home):
    timon.browsers.start("acme")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        announced = home / "browsers/acme/own/profile/DevToolsActivePort"
        announced.write_text(f"{deaf.getsockname()[1]}\n/gone")

        assert [(each.running, each.pages) for each in timon.browsers.list().items] == [(True, ())]
        assert not timon.browsers.stop("acme").running


def test_what_is_missing_is_named_with_its_cure(stage, timon, tmp_path, monkeypatch):
    true = shutil.which("true")
    monkeypatch.setenv("PATH", str(tmp_path))
    timon.config.set("host.binaries.chromium", "~/nowhere")
    with pytest.raises(Unavailable, match=r"'~/nowhere' was not found.*apt install chromium"):
        timon.browsers.start("acme")
    timon.config.set("host.binaries.chromium", true)
    with pytest.raises(Unavailable, match=r"Install Node\.js"):
        timon.browsers.start("acme")
    with pytest.raises(InvalidInput, match="No project is named"):
        timon.browsers.start()
    assert timon.browsers.list().items == ()


@pytest.mark.parametrize("version", ["v18.20.4", "v20.18.3", "v22.11.0"])
def test_node_that_the_server_refuses_is_named_before_anything_starts(
    stage, timon, tmp_path, monkeypatch, version
):
    for name in ("node", "npx", "chromium"):
        (tmp_path / name).write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    with pytest.raises(Unavailable, match=f"'{version}' will not do.*nodejs.org"):
        timon.browsers.start("acme")


def test_program_that_ends_at_once_is_quoted(chromium, stage, timon):
    timon.config.set("host.binaries.chromium", "ls")

    with pytest.raises(Unavailable, match=r"did not start: .*ls: .*--headless"):
        timon.browsers.start("acme")
