"""JSON-RPC's batches, which the protocol 2025-03-26 requires, over both transports."""

import contextlib
import json
import os
import subprocess

import pytest

from tests.kit.server import gunicorn
from timon_core import Forbidden
from timon_mcp.exchanges import Exchange
from timon_mcp.servers import server_named

INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}
STREAMED = {"Accept": "application/json, text/event-stream"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with gunicorn(tmp_path_factory.mktemp("home")) as running:
        running.connect().projects.create("acme", cwd=str(tmp_path_factory.mktemp("acme")))
        yield running


def request(id, method="ping", **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def tool(id, name, **arguments):
    return request(id, "tools/call", name=name, arguments=arguments)


def add(id, title):
    return tool(id, "kanban_add", title=title, project="acme")


def waiting(server, id):
    cursor = str(server.connect().queue.status().last_event_id)
    message = tool(id, "event_wait", cursor=cursor, seconds=60)
    message["params"]["_meta"] = {"progressToken": "p"}
    return message


def post(server, body, headers=None):
    return server.request("POST", "/mcp/timon", json.dumps(body), headers or {})


def titles(server):
    return [task.title for task in server.connect().tasks.list().items]


class Stdio:
    def __init__(self, process):
        self.process = process

    def send(self, body):
        print(json.dumps(body), file=self.process.stdin, flush=True)

    def read(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, body):
        self.send(body)
        return self.read()


@contextlib.contextmanager
def over_stdio(server, version="2025-03-26"):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = {**os.environ, "TIMON_HOME": str(server.home)}
    hello = {"capabilities": {}, "clientInfo": {"name": "old", "version": "1"}}
    with subprocess.Popen(["timon", "mcp", "serve"], env=env, **pipes) as process:
        client = Stdio(process)
        agreed = client.ask(request(0, "initialize", protocolVersion=version, **hello))
        assert agreed["result"]["protocolVersion"] == version
        client.send([INITIALIZED] if version == "2025-03-26" else INITIALIZED)
        yield client
        process.stdin.close()
        client.rest = [json.loads(line) for line in process.stdout]
    assert process.returncode == 0


@pytest.fixture(scope="module", params=["http", "stdio"])
def ask(request, server):
    if request.param == "http":
        yield lambda body: post(server, body).json
    else:
        with over_stdio(server) as client:
            yield client.ask


def test_each_request_of_a_batch_gets_its_own_reply(ask, server):
    response = {"jsonrpc": "2.0", "id": 9, "result": {}}
    good = [add("a", "Grüße 🎉"), INITIALIZED, response, request(2, "tools/list")]
    bad = [request(3, "initialize"), request(4, "nothing"), 5, [request(6)], tool(7, "kanban_get")]

    added, listed, *errors, refused = ask([*good, *bad])

    assert (added["id"], listed["id"], refused["id"]) == ("a", 2, 7)
    assert (
        server.connect().tasks.get(added["result"]["structuredContent"]["id"]).title == "Grüße 🎉"
    )
    assert listed == ask(request(2, "tools/list"))
    codes = [(each["id"], each["error"]["code"]) for each in errors]
    assert codes == [(3, -32600), (4, -32601), (None, -32600), (None, -32600)]
    assert refused["result"]["structuredContent"]["code"] == "invalid_input"


@pytest.mark.parametrize("size", [0, 51])
def test_batch_outside_the_limit_is_refused_whole(ask, server, size):
    refusal = ask([add(n, "One too many") for n in range(size)])

    assert (refusal["id"], refusal["error"]["code"]) == (None, -32600)
    assert f"has {size} messages. Send from 1 to 50" in refusal["error"]["message"]
    assert "One too many" not in titles(server)
    assert [each["id"] for each in ask([request(n) for n in range(50)])] == [*range(50)]


def test_later_protocol_has_no_batches(server):
    batch = [add(1, "Too new")]
    answer = post(server, batch, {"MCP-Protocol-Version": "2025-06-18"})
    with over_stdio(server, "2025-06-18") as client:
        assert client.ask(batch) == answer.json

    assert answer.status == 400
    assert "'2025-06-18' has no batches" in answer.json["error"]["message"]
    assert "Too new" not in titles(server)


def test_batch_without_a_request_is_only_accepted(server):
    answer = post(server, [INITIALIZED, INITIALIZED])

    assert (answer.status, answer.json) == (202, None)


def test_wait_in_a_batch_reports_progress_and_holds_up_no_later_call(server):
    body = json.dumps([waiting(server, 1), add(2, "Wake")])
    with server.open("POST", "/mcp/timon", body, STREAMED) as stream:
        streamed = [json.loads(line[5:]) for line in stream if line.startswith(b"data:")]
    with over_stdio(server) as client:
        written = [client.ask([waiting(server, 1), add(2, "Wake")]), client.read()]

    for progress, (woken, added) in (streamed, written):
        assert progress["params"] == {"progressToken": "p", "progress": 1}
        (event, *_) = woken["result"]["structuredContent"]["items"]
        assert event["task_id"] == added["result"]["structuredContent"]["id"]


def test_wait_in_a_batch_over_stdio_ends_when_cancelled_or_when_the_client_goes(server):
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
    with over_stdio(server) as client:
        assert client.ask([waiting(server, 1), request(2)])["method"] == "notifications/progress"
        assert [each["id"] for each in client.ask(cancel)] == [2]
        assert client.ask([waiting(server, 3)])["method"] == "notifications/progress"

    assert [each["id"] for each in client.rest[-1]] == [3]


def test_refused_listing_costs_a_batch_no_other_reply():
    def refuse(name, arguments):
        raise Forbidden("Not for you.", "Ask for it.")

    batch = [request(1, "tools/list"), request(2)]
    exchange = Exchange(server_named("timon"), refuse, batch, {}, stepwise=True)
    for each in exchange.pending:
        each.serve()

    refused, answered = exchange.reply.body
    assert (refused["id"], refused["error"]["data"]["code"]) == (1, "forbidden")
    assert answered == {"jsonrpc": "2.0", "id": 2, "result": {}}
