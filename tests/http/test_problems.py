import re

import pytest

from tests.kit.server import gunicorn
from timon_core import InvalidInput
from timon_http.arguments import BODY_LIMIT, FILES_LIMIT
from timon_http.routes import ROUTES

BESIDE_THE_ROUTES = [
    "GET /api/openapi.json",
    "GET /api/events",
    "POST /api/operations/tasks.list",
    "POST /mcp/timon",
    "GET /api/nowhere",
]


def problem(answer, status):
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert answer.status == answer.json["status"] == status
    own = {"code", "hint", "actions", "partial_actions"}
    assert answer.json.keys() == {"type", "title", "status", "detail", *own}
    return answer.json


@pytest.mark.parametrize(
    "header", [None, "Bearer", "Bearer timon_made-up", "Bearer é", "Basic eA=="]
)
def test_only_health_answers_without_a_good_token(server, header):
    headers = {"Authorization": header}

    for request in [*ROUTES, *BESIDE_THE_ROUTES]:
        answer = server.request(*re.sub(r"{\w+}", "1", request).split(), headers=headers)
        assert problem(answer, 401)["code"] == "unauthenticated", request
        assert answer.headers["WWW-Authenticate"] == "Bearer"
    assert server.request("GET", "/api/health", headers=headers).json == {"status": "ok"}


def test_token_has_its_accounts_rights_until_it_is_revoked(server):
    owner = server.connect()
    owner.users.create("guest", role="viewer")
    token = owner.tokens.create(user="guest")
    guest = {"Authorization": f"bearer {token.token}"}

    assert server.request("GET", "/api/me", headers=guest).json["name"] == "guest"
    assert problem(server.request("POST", "/api/queue/pause", headers=guest), 403)
    owner.tokens.revoke(token.id)
    assert problem(server.request("GET", "/api/me", headers=guest), 401)


@pytest.mark.parametrize(
    ("line", "body", "status", "value", "cure"),
    [
        ("POST /api/tasks", {"title": 42}, 400, "42 is not a valid title", "Give text"),
        ("POST /api/tasks", {"title": "T", "priority": "3"}, 400, "'3'", "whole number"),
        ("POST /api/tasks", {"title": "T", "priority": 9}, 400, "9", "from 1 to 5"),
        ("POST /api/tasks", '{"title": "T", "priority": NaN}', 400, "nan", "from 1 to 5"),
        ("POST /api/tasks", {"title": " "}, 400, "' '", "not empty"),
        ("POST /api/tasks", {"title": "\ud800"}, 400, "ud800", "UTF-8"),
        ("POST /api/tasks", {"title": "T", "project": "nope"}, 404, "'nope'", "acme"),
        ("POST /api/tasks", None, 400, "title is missing", "Give title"),
        ("POST /api/tasks", '["T"]', 400, "['T'] is not a JSON object", "by name"),
        ("POST /api/tasks", '{"title": "T",}', 400, "line 1 column", "JSON object"),
        ("POST /api/tasks", b'{"title": "\xe9"}', 400, "0xe9", "UTF-8"),
        pytest.param("POST /api/tasks", "[" * 100_000, 400, "too deeply", "flatter", id="deep"),
        pytest.param("POST /api/tasks", "9" * 10_000, 400, "digits", "JSON", id="huge number"),
        ("PATCH /api/tasks/1", {"id": 2}, 400, "'id' is given twice", "Leave one"),
        ("GET /api/tasks/abc", None, 400, "'abc' is not a valid id", "whole number"),
        ("GET /api/tasks?limit=1&limit=2", None, 400, "['1', '2']", "from 1 to 1,000"),
        ("GET /api/tasks?colour=red", None, 400, "'colour'", "status"),
        ("DELETE /api/tasks/1?chain=maybe", None, 400, "'maybe'", "true or false"),
        ("GET /api/events?cursor=abc", None, 400, "'abc'", "cursor"),
        ("GET /api/events/next?seconds=61", None, 400, "61", "from 0 to 60"),
        ("POST /api/operations/projects._register", {}, 404, "_register", "openapi.json"),
        ("GET /api/taks", None, 404, "'/api/taks'", "openapi.json"),
        ("PUT /api/tasks", {}, 405, "takes no PUT", "GET, POST"),
    ],
)
def test_bad_input_is_named_with_its_cure_and_changes_nothing(
    server, line, body, status, value, cure
):
    before = server.connect().queue.status().last_event_id

    told = problem(server.request(*line.split(), body), status)

    assert told["code"] == ("not_found" if status == 404 else "invalid_input")
    assert value in told["detail"]
    assert cure in told["hint"]
    assert server.connect().queue.status().last_event_id == before


def test_body_past_the_limit_is_refused_before_it_is_sent(server):
    def told(path, limit, token=server.token):
        promised = {"Content-Length": str(limit + 1), "Authorization": f"Bearer {token}"}
        return problem(server.request("POST", path, b"", promised), 413)["detail"]

    server.connect().users.create("onlooker", role="viewer")
    viewer = server.connect().tokens.create(user="onlooker").token

    assert "21 MiB" in told("/api/projects", BODY_LIMIT)
    assert "155 MiB" in told("/api/tasks", FILES_LIMIT)
    assert "21 MiB" in told("/api/tasks", BODY_LIMIT, viewer)


def test_chunked_body_past_the_limit_is_refused(server):
    assert problem(server.request("POST", "/api/projects", [b" " * BODY_LIMIT, b"{}"]), 413)


def test_client_that_sends_too_much_hears_why(server):
    text = "🎉" * 1_000_000

    with pytest.raises(InvalidInput, match="21 MiB"):
        server.connect().tasks.done(1, comment=text, summary=text)


def test_a_bug_is_logged_and_answered_without_its_details(home, tmp_path):
    (tmp_path / "faulty.py").write_text(
        "import types, timon_http\n"
        "app = timon_http.create_app()\n"
        "app.add_route('/bug', types.SimpleNamespace(on_get=lambda *_: {}['inner detail']))\n"
    )
    with gunicorn(home, f"--pythonpath={tmp_path}", app="faulty:app") as server:
        told = problem(server.request("GET", "/bug"), 500)

        assert told["code"] == "error"
        assert "inner detail" not in str(told)
        assert "KeyError: 'inner detail'" in server.output()
