import re
import shlex

from timon_cli.main import main
from timon_http.routes import routes


def test_every_route_wants_a_token_on_loopback_too(server):
    others = [("GET", "/api/events"), ("POST", "/mcp/timon"), ("POST", "/api/operations/users.me")]

    for method, path, *_ in [*routes(), *others]:
        answer = server.request(method, re.sub(r"{\w+}", "1", path), None, {"Authorization": None})
        assert answer.status == 401, path


def test_proxy_is_refused_until_the_hint_is_followed(server, monkeypatch):
    monkeypatch.setenv("TIMON_HOME", str(server.home))
    proxied = {"Host": "timon.example.com", "Origin": "https://timon.example.com"}

    refusal = server.request("GET", "/api/me", headers=proxied)
    assert (refusal.status, refusal.json["code"]) == (403, "forbidden")
    assert server.request("GET", "/api/health", headers=proxied).status == 200
    assert main(shlex.split(refusal.json["hint"].split("`")[1])[1:]) == 0

    assert server.request("GET", "/api/me", headers=proxied).status == 200
    assert server.request("POST", "/mcp/timon", {}, {"Origin": "https://other.test"}).status == 403


def test_role_needs_only_the_permission_of_its_call(server):
    timon = server.connect()
    timon.users.role_create("auditor", grant=["audit:read"])
    timon.users.role_update("auditor", revoke=["kanban:read"])
    timon.users.create("eve", role="auditor")
    eve = {"Authorization": f"Bearer {timon.tokens.create(user='eve').token}"}

    assert server.request("GET", "/api/audit", headers=eve).status == 200
    assert server.request("GET", "/api/tasks", headers=eve).status == 403
    assert server.request("GET", "/api/events", headers=eve).status == 403
