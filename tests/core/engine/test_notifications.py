import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.kit.service import Service
from timon_core import Forbidden, InvalidInput
from timon_core.engine.conversations import notifications


@pytest.fixture
def phone():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got += [json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]]
            self.send_response(server.status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.status = [], 200
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_webhook_gets_each_notification_in_order_after_an_outage(timon, phone, clock):
    timon.notifications.send("Before it was set")
    timon.notifications.forward(webhook=f"http://127.0.0.1:{phone.server_port}/secret-topic")
    phone.status = 503
    timon.notifications.send("One", title="News")
    timon.notifications.send("Two")
    timon.engine.run(until_idle=True)

    assert timon.notifications.forward().problem == "The webhook answered 503."
    phone.status = 200
    clock.advance(minutes=5)
    timon.engine.run(until_idle=True)
    assert phone.got == ["News: One", "News: One", "Two"]
    assert "secret-topic" not in f"{timon.events.list()} {timon.notifications.forward()}"


def test_webhook_that_drips_is_given_up_at_the_time_limit(timon, monkeypatch):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while request.wfile.write(b"a"):
            time.sleep(0.01)

    monkeypatch.setattr(notifications, "_PATIENCE", 0.3)
    with Service() as service:
        service.answer = drip
        timon.notifications.forward(webhook=service.url)
        timon.notifications.send("One")
        timon.engine.run(until_idle=True)

    assert "had not answered after 0.3 seconds" in timon.notifications.forward().problem


def test_webhook_is_sent_the_password_in_its_address(timon):
    with Service() as service:
        timon.notifications.forward(webhook=service.url.replace("//", "//ada:key@"))
        timon.notifications.send("One")
        timon.engine.run(until_idle=True)

    assert [each.headers["Authorization"] for each in service.requests] == ["Basic YWRhOmtleQ=="]


def test_webhook_with_an_impossible_port_is_refused_when_it_is_set(timon):
    with pytest.raises(InvalidInput, match="no valid host and port"):
        timon.notifications.forward(webhook="http://127.0.0.1:99999/topic")


def test_command_gets_a_blocked_task_as_data(stage, tmp_path):
    stage.timon.notifications.forward(command=f'echo "$TIMON_MESSAGE" >> {tmp_path}/got')
    id = stage.add()
    stage.timon.tasks.block(id, reason="$(touch gotcha)")
    stage.run()

    assert (tmp_path / "got").read_text() == f"#{id} blocked: $(touch gotcha)\n"


def test_agent_cannot_flood_the_user(stage):
    _, agent = stage.agent_at_work()
    for _ in range(30):
        agent.notifications.send("Look")

    with pytest.raises(Forbidden, match="30 notifications"):
        agent.notifications.send("Look")
