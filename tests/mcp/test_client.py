"""The official client against both transports, before and after the handshake was dropped."""

import json
import subprocess

import pytest

from tests.kit.mcp_client import over_http, over_stdio
from tests.kit.server import gunicorn
from timon_core import Timon
from timon_mcp.tool_list import TOOLS
from timon_mcp.tools import list_tools

VERSIONS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with gunicorn(tmp_path_factory.mktemp("home")) as running:
        running.connect().projects.create("acme", cwd=str(tmp_path_factory.mktemp("acme")))
        yield running


@pytest.fixture(scope="module", params=[f"{t}-{m}" for t in ("stdio", "http") for m in VERSIONS])
def client(request, server):
    transport, mode = request.param.split("-")
    if transport == "stdio":
        opening = over_stdio(mode=mode, TIMON_HOME=server.home)
    else:
        opening = over_http(server.url, server.token, mode=mode)
    with opening as connected:
        assert connected.protocol_version == VERSIONS[mode]
        yield connected


def test_client_loads_every_tool(client):
    tools = client.tools()

    assert [tool.name for tool in tools] == list(TOOLS)
    assert [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools] == list_tools()


def test_result_comes_as_text_and_as_structure(client, server):
    result = client.call("kanban_add", title='Grüße, "世界" 🎉', project="acme")

    assert not result.is_error
    assert json.loads(result.content[0].text) == result.structured_content
    assert server.connect().tasks.get(result.structured_content["id"]).title == 'Grüße, "世界" 🎉'


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "value", "cure"),
    [
        ("kanban_add", {"title": ["a"]}, "invalid_input", "['a']", "Give text"),
        ("kanban_add", {"title": "T", "priority": 9}, "invalid_input", "9", "from 1 to 5"),
        ("kanban_add", {"title": ""}, "invalid_input", "''", "not empty"),
        ("kanban_add", {"title": "T", "project": "nope"}, "not_found", "'nope'", "project"),
        ("kanban_add", {"titel": "T"}, "invalid_input", "'titel'", "title"),
        ("tokens.create", {}, "not_found", "'tokens.create'", "tools/list"),
    ],
)
def test_refusal_is_a_result_that_names_value_and_cure(
    client, server, tool, arguments, code, value, cure
):
    before = server.connect().queue.status().last_event_id

    result = client.call(tool, **arguments)

    refusal = json.loads(result.content[0].text)
    assert result.is_error
    assert refusal == result.structured_content
    assert refusal["code"] == code
    assert value in refusal["message"]
    assert cure in refusal["hint"]
    assert server.connect().queue.status().last_event_id == before


def test_a_waiting_call_holds_up_no_other(client, server):
    cursor = str(server.connect().queue.status().last_event_id)
    waiting = client.start("event_wait", cursor=cursor, seconds=60)

    assert not client.call("kanban_add", title="Wake up", project="acme").is_error

    assert "Wake up" in waiting.result().structured_content["items"][0]["message"]


def test_stdio_server_works_on_a_remote_timon_as_its_token(server):
    with Timon.open(server.home) as timon:
        timon.users.create("guest", role="viewer")
        token = timon.tokens.create(user="guest").token

    with over_stdio(TIMON_URL=server.url, TIMON_TOKEN=token) as client:
        assert not client.call("kanban_list").is_error
        assert client.call("kanban_add", title="T").structured_content["code"] == "forbidden"


def test_stdio_client_that_gave_up_its_probe_can_still_shake_hands():
    meta = {"protocolVersion": "2026-07-28", "clientCapabilities": {}}
    probe = {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}}
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    hello["clientInfo"] = {"name": "impatient", "version": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    with subprocess.Popen(["timon", "mcp", "serve"], **pipes) as server:
        for id, (method, params) in enumerate([("server/discover", probe), ("initialize", hello)]):
            request = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
        _, answer = (json.loads(server.stdout.readline()) for _ in range(2))

    assert (answer["result"]["protocolVersion"], server.returncode) == ("2025-11-25", 0)


def test_unknown_server_is_refused_by_name(server):
    command = ["timon", "mcp", "serve", "--server", "timon_permission"]
    done = subprocess.run(command, capture_output=True, text=True, input="")
    answer = server.request("POST", "/mcp/timon_permission", {})

    assert (done.returncode, done.stdout, answer.status) == (1, "", 404)
    assert "no MCP server 'timon_permission'" in answer.json["detail"]
    assert answer.json["detail"] in done.stderr
