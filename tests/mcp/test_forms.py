import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.kit.clock import wait_for
from tests.kit.mcp_client import over_http, over_stdio
from tests.kit.server import gunicorn, timon_serve
from tests.kit.talk import Talker
from timon_core import Timon
from timon_core.foundation.remote import Remote

QUESTIONS = [{"question": "What shall it be called?"}]
AZURE = {"answers": [{"text": "Azure"}]}


@pytest.fixture
def token(stage):
    id, _ = Talker(stage).at_work()
    return (stage.folder / f"token-{id}").read_text().strip()


def open_card(timon):
    return wait_for(lambda: timon.cards.list(waiting=True).items)[0]


def post_question(server, token):
    params = {"name": "question", "arguments": {"questions": QUESTIONS}}
    params["_meta"] = {"progressToken": "p"}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    return server.open("POST", "/mcp/timon_ask", message, headers)


def messages(stream):
    return (json.loads(line[5:]) for line in stream if line.startswith(b"data:"))


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_client_waits_for_the_answer(timon, home, token, transport):
    with contextlib.ExitStack() as stack:
        if transport == "http":
            way = over_http(stack.enter_context(gunicorn(home)).url, token, server="timon_ask")
        else:
            way = over_stdio(server="timon_ask", TIMON_HOME=home, TIMON_TOKEN=token)
        client = stack.enter_context(way)
        call = client.start("question", questions=QUESTIONS)
        timon.cards.answer(open_card(timon).id, "reply", data=AZURE)

        assert call.result().structured_content["answer"]["answers"][0]["text"] == "Azure"
        assert [tool.name for tool in client.tools()] == ["question", "kanban_plan"]


def test_form_outlives_the_server_that_its_agent_waited_on(timon, home, token):
    with gunicorn(home) as server, post_question(server, token) as stream:
        said = messages(stream)
        assert next(said)["method"] == "notifications/progress"
        server.process.terminate()
        assert "End your turn" in list(said)[-1]["result"]["structuredContent"]["message"]

    with gunicorn(home) as server, post_question(server, token) as stream:
        server.connect().cards.answer(1, "reply", data=AZURE)
        assert list(messages(stream))[-1]["result"]["structuredContent"]["choice"] == "reply"
    assert len(timon.cards.list().items) == 1


@pytest.fixture
def answered(monkeypatch):
    """The operations for which a connected handle has had an answer."""
    names, request = set(), Remote._request

    def noting(remote, operation, arguments):
        result = request(remote, operation, arguments)
        names.add(operation.name)
        return result

    monkeypatch.setattr(Remote, "_request", noting)
    return names


def test_connected_handle_waits_through_a_restart_of_engine_and_server(
    stage, home, token, answered
):
    with ThreadPoolExecutor() as pool:
        with timon_serve(home) as server:
            agent, person = Timon.connect(server.url, token), server.connect()
            ending = pool.submit(person.missions.wait, 1)
            form = pool.submit(agent.forms.question, questions=QUESTIONS)
            card = open_card(person)
            wait_for(lambda: answered >= {"missions.wait", "forms.question"})
        with timon_serve(home, server.url.removeprefix("http://")):
            person.cards.answer(card.id, "reply", data=AZURE)
            assert form.result().choice == "reply"
            stage.signal("go")
            assert ending.result().answer == "answer 1"


def test_page_of_an_agent_is_downloaded_and_never_run(timon, home, token):
    id = timon.acting_as(token).exhibits.render(title="T", html="<script>go()</script>").card_id

    with gunicorn(home) as server, server.open("GET", f"/api/cards/{id}/content") as page:
        assert page.read() == b"<script>go()</script>"
        assert page.headers["Content-Disposition"].startswith("attachment")
        assert page.headers["Content-Security-Policy"].startswith("sandbox")


def test_form_without_a_seat_stays_open_and_leaves_the_server_free(timon, home, token):
    with gunicorn(home, "--threads=2") as server, post_question(server, token) as first:
        next(messages(first))
        with post_question(server, token) as second:
            (turned_away,) = messages(second)

        assert turned_away["result"]["structuredContent"]["code"] == "unavailable"
        assert server.request("GET", "/api/missions/1/answer").status == 503
        assert server.connect().cards.answer(1, "cancel").state == "answered"
