"""`timon serve`, with real agent processes."""

import os
import shlex
import signal
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from urllib.parse import urlsplit

import pytest

from tests.kit.clock import wait_for
from tests.kit.server import timon_serve
from timon_core import InvalidInput, Unavailable
from timon_http.server import serve

APPROVE_OVER_MCP = """
import asyncio, json, os
from mcp import Client
from mcp.client.oauth import BearerAuth

async def main():
    server = json.load(open(os.environ["TIMON_MCP_CONFIG"]))["mcpServers"]["timon"]
    token = server["headers"]["Authorization"].removeprefix("Bearer ")
    async with Client(server["url"], auth=BearerAuth(token)) as client:
        verdict = {"id": int(os.environ["TIMON_TASK_ID"]), "verdict": "approved"}
        assert not (await client.call_tool("kanban_mark_as_done", verdict)).is_error

asyncio.run(main())
"""


def child(server, role):
    """The id of the server's own child with that role, if it is running."""
    table = subprocess.check_output(["ps", "-ww", "-eo", "pid=,ppid=,args="], text=True)
    for pid, parent, command in (row.split(None, 2) for row in table.splitlines()):
        if int(parent) == server.process.pid and f"children {role}" in command:
            return int(pid)
    return None


def is_free(url):
    try:
        socket.create_server(("127.0.0.1", urlsplit(url).port)).close()
    except OSError:
        return False
    return True


def test_task_lands_with_agents_that_close_over_http_and_mcp(stage, repo, home):
    coder = 'echo "$TIMON_URL" > url.txt; echo "$TIMON_TOKEN" > "$STAGE/token"; close summary=Done'
    reviewer = shlex.join([sys.executable, "-c", APPROVE_OVER_MCP])
    stage.cast("coder", coder, closes_on_exit=False)
    stage.cast("reviewer", reviewer, closes_on_exit=False)

    with timon_serve(home) as server:
        id = server.request("POST", "/api/tasks", {"title": "T", "project": "acme"}).json["id"]
        merged = wait_for(lambda: server.request("GET", f"/api/tasks/{id}").json["merged_sha"])
        spent = {"Authorization": f"Bearer {(stage.folder / 'token').read_text().strip()}"}
        late = server.request("POST", "/mcp/timon", {}, spent)

    assert repo.holds(merged)
    assert repo.read("url.txt") == f"{server.url}\n"
    assert stage.runs() == ["code", "review"]
    assert (late.status, "turn has ended" in late.json["detail"]) == (401, True)


def test_agent_outlives_each_end_of_the_server_and_the_next_one_lands_its_work(stage, repo, home):
    stage.cast("coder", "signal started; await go; echo work > work.txt; close")
    id, bind = stage.add(), "127.0.0.1:0"

    def has_engine():
        return stage.timon.queue.status().engine_running

    def end_a_server(bind, stop):
        with timon_serve(home, bind) as server, server.open("GET", "/api/events") as stream:
            wait_for(lambda: has_engine() and stage.signalled("started"))

            os.killpg(server.process.pid, stop)  # The whole group, as a terminal does.

            stream.read()
            assert server.process.wait() == (-stop if stop == signal.SIGKILL else 0), stop
            wait_for(lambda: is_free(server.url) and not has_engine())
            assert "Traceback" not in server.output(), stop
        return urlsplit(server.url).netloc

    for stop in signal.SIGTERM, signal.SIGINT, signal.SIGKILL:
        bind = end_a_server(bind, stop)
    with timon_serve(home, bind):
        stage.signal("go")
        wait_for(lambda: stage.task(id).merged_sha)
    assert repo.read("work.txt") == "work\n"
    assert stage.runs() == ["code", "review"]


@pytest.mark.needs("ps")
def test_children_that_die_are_started_again(stage, home):
    with timon_serve(home) as server:
        for role in "engine", "web":
            os.kill(wait_for(partial(child, server, role)), signal.SIGKILL)
            told = f"The {role} process was killed by signal 9"
            wait_for(lambda told=told: told in server.output())

        id = server.connect().tasks.create(title="T", project="acme").id

        assert wait_for(lambda: server.connect().tasks.get(id).merged_sha)


def test_engine_that_cannot_start_ends_the_server_with_the_reason(home):
    with timon_serve(home) as server, closing(sqlite3.connect(home / "timon.db")) as database:
        database.execute("PRAGMA user_version = 9999")

        assert server.process.wait() == 1
        assert "Upgrade Timon" in server.output()
        assert "5 early ends in a row" in server.output()
        assert is_free(server.url)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has 127.0.0.2 from the start.")
def test_agents_come_by_loopback_whatever_the_address(stage, repo, home):
    stage.cast("coder", 'echo "$TIMON_URL" > url.txt')
    id = stage.add()

    with timon_serve(home, "127.0.0.2:0") as server:
        wait_for(lambda: server.connect().tasks.get(id).merged_sha)

    assert repo.read("url.txt").strip() == f"http://127.0.0.1:{urlsplit(server.url).port}"


@pytest.mark.parametrize("bind", ["3010", ":3010", "localhost", "127.0.0.1:99999", "http://a:1"])
def test_bad_address_is_refused_with_the_form(bind, home):
    with pytest.raises(InvalidInput, match=f"'{bind}'.*HOST:PORT"):
        serve(bind)
    assert not home.exists()


def test_taken_address_is_refused_with_the_cure():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        bind = f"127.0.0.1:{taken.getsockname()[1]}"

        with pytest.raises(Unavailable, match=f"{bind} is in use.*another port"):
            serve(bind)


def test_twenty_agents_stream_while_the_cli_and_http_write(stage, timon, home):
    timon.config.set("max_running", 20)
    stage.cast("worker", 'signal "started-$TIMON_TASK_ID"; while seq 200; do sleep 0.05; done')
    running = [stage.add(type="chore") for _ in range(20)]

    def by_http(title):
        return server.request("POST", "/api/tasks", {"title": title, "project": "acme"}).status

    def by_cli(title):
        command = ["timon", "task", "create", "--title", title, "--project", "acme"]
        done = subprocess.run(command, capture_output=True, text=True)
        return done.returncode, done.stderr

    with timon_serve(home) as server, ThreadPoolExecutor(4) as shells, ThreadPoolExecutor(8) as web:
        wait_for(lambda: all(stage.signalled(f"started-{id}") for id in running))
        commands = shells.map(by_cli, [f"CLI {n}" for n in range(12)])
        requests = web.map(by_http, [f"HTTP {n}" for n in range(200)])

        assert set(requests) == {201}
        assert set(commands) == {(0, "")}
        assert len(server.connect().tasks.log(running[0]).items) > 200
        assert server.connect().queue.stop().task_ids == tuple(running)
        status = server.connect().queue.status()
        assert (status.counts.pending, status.working) == (20 + 12 + 200, ())
        assert "locked" not in server.output()
