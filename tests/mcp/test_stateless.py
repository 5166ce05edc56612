"""The HTTP endpoint, message by message."""

import subprocess
import sys

import pytest

from tests.kit.server import gunicorn

ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with gunicorn(tmp_path_factory.mktemp("home")) as running:
        yield running


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


def mirrors(method, version="2026-07-28"):
    return {"MCP-Protocol-Version": version, "Mcp-Method": method}


@pytest.mark.parametrize(
    ("asked", "agreed"),
    [("2024-11-05", "2024-11-05"), ("2025-06-18", "2025-06-18"), ("1999-01-01", "2025-11-25")],
)
def test_handshake_agrees_on_a_version_and_opens_no_session(server, asked, agreed):
    answer = server.request("POST", "/mcp/timon", request("initialize", protocolVersion=asked))

    assert answer.json["result"]["protocolVersion"] == agreed
    assert answer.headers["Content-Type"] == "application/json"
    assert "Mcp-Session-Id" not in answer.headers


def test_notification_is_accepted_and_there_is_no_stream_to_get(server):
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    answer = server.request("POST", "/mcp/timon", notification)

    assert (answer.status, answer.json) == (202, None)
    assert server.request("GET", "/mcp/timon").status == 405


@pytest.mark.parametrize(
    ("body", "headers", "status", "code"),
    [
        ("{", {}, 400, -32700),
        ("[]", {}, 400, -32600),
        ({"jsonrpc": "2.0", "id": None, "method": "ping"}, {}, 400, -32600),
        (request("ping") | {"params": [1]}, {}, 400, -32602),
        (request("server/discover"), {}, 200, -32601),
        (request("tools/call", name="kanban_list", arguments=[1]), {}, 200, -32602),
        (request("tools/list"), mirrors("tools/list"), 400, -32602),
        (request("tools/list", _meta=ENVELOPE), mirrors("tools/list", "2031-01-01"), 400, -32022),
        (request("tools/list", _meta=ENVELOPE), mirrors("ping"), 400, -32020),
        (
            request("tools/call", name="kanban_list", _meta=ENVELOPE),
            mirrors("tools/call"),
            400,
            -32020,
        ),
        (request("prompts/list", _meta=ENVELOPE), mirrors("prompts/list"), 404, -32601),
    ],
)
def test_bad_message_gets_the_protocols_error(server, body, headers, status, code):
    answer = server.request("POST", "/mcp/timon", body, headers)

    assert (answer.status, answer.json["error"]["code"]) == (status, code)
    assert answer.json["id"] == (body["id"] if isinstance(body, dict) else None)


def test_http_server_does_not_import_the_sdk():
    script = "import sys, timon_http; timon_http.create_app(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert "timon_mcp.stateless" in modules
    assert not {"mcp", "mcp_types", "pydantic"} & {*modules}
