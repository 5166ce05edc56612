import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import openapi_spec_validator
import pytest

from tests.kit.server import gunicorn
from timon_core import Timon
from timon_http.routes import ROUTES, routes

TASK = {"title": "Add --version", "project": "acme"}


def test_every_operation_has_one_route():
    assert sorted(ROUTES.values()) == sorted(operation.name for operation in Timon.catalog())


@pytest.mark.parametrize("route", routes(), ids=lambda route: route.operation.name)
def test_route_fits_its_operation(route):
    parameters = route.operation.parameters

    for field in re.findall(r"{(\w+)}", route.path):  # A mission's tool may leave out its project.
        assert parameters[field].required or field == "project"
    assert route.method != "GET" or route.operation.kind != "write"


def test_task_is_created_read_changed_and_deleted(server):
    created = server.request("POST", "/api/tasks", TASK | {"model": "small"})
    path = f"/api/tasks/{created.json['id']}"

    assert created.status == 201
    assert server.request("GET", path).json == created.json
    changed = server.request("PATCH", path, {"priority": 5, "model": None})
    assert (changed.status, changed.json["priority"], changed.json["model"]) == (200, 5, None)
    deleted = server.request("DELETE", f"{path}?chain=true")
    assert deleted.json == {"task_ids": [created.json["id"]], "rescued": []}
    assert server.request("GET", path).status == 404


def test_query_is_read_by_the_parameters_types(server):
    ids = [server.request("POST", "/api/tasks", TASK).json["id"] for _ in range(2)]
    query = f"project=acme&title=007&priority=5&depends_on={ids[0]}&depends_on={ids[1]}"

    task = server.request("POST", f"/api/tasks?{query}").json

    assert (task["title"], task["priority"], task["depends_on"]) == ("007", 5, ids)
    first = server.request("GET", "/api/tasks/?limit=1").json
    second = server.request("GET", f"/api/tasks?limit=1&cursor={first['next_cursor']}").json
    assert len(first["items"]) == len(second["items"]) == 1
    assert first["items"] != second["items"]


@pytest.mark.parametrize(
    "body",
    [
        '\ufeff{"title": "Grüße", "project": "acme"}\r\n'.encode(),
        [b'{"title": "Gr\xc3', b'\xbc\xc3\x9fe", "project": "acme"}'],
    ],
    ids=["saved with a byte order mark", "chunked"],
)
def test_body_is_read_as_people_send_it(server, body):
    as_curl_does = {"Content-Type": "application/x-www-form-urlencoded"}

    assert server.request("POST", "/api/tasks", body, as_curl_does).json["title"] == "Grüße"


def test_longest_description_fits_in_a_body(server):
    text = "🎉" * 1_000_000

    assert server.connect().tasks.create(**TASK, description=text).description == text


def test_creation_sent_many_times_with_one_key_happens_once(home, tmp_path):
    key = {"Idempotency-Key": "release-7"}
    with gunicorn(home, "--preload", "--workers=2", "--threads=4") as server:
        server.connect().projects.create("acme", cwd=str(tmp_path))
        with ThreadPoolExecutor(8) as pool:
            sent = [*pool.map(lambda _: server.request("POST", "/api/tasks", TASK, key), range(16))]
        other = server.request("POST", "/api/tasks", TASK | {"priority": 1}, key)

        assert {(answer.status, answer.json["id"]) for answer in sent} == {(201, 1)}
        assert (other.status, other.json["code"]) == (409, "conflict")
        assert len(server.connect().tasks.list().items) == 1


def test_making_the_app_leaves_no_thread_and_no_connection(tmp_path):
    # SQLite removes the log when the last connection closes.
    script = """if True:
        import os, sys, threading, timon_http
        app = timon_http.create_app(sys.argv[1])
        print(threading.active_count(), *sorted(os.listdir(sys.argv[1])))
    """
    command = [sys.executable, "-c", script, tmp_path / "given"]

    assert subprocess.check_output(command, text=True).split() == ["1", "locks", "timon.db"]


def test_openapi_document_is_valid_and_names_every_route(server):
    document = server.request("GET", "/api/openapi.json").json

    openapi_spec_validator.validate(document, cls=openapi_spec_validator.OpenAPIV31SpecValidator)
    for route in routes():
        described = document["paths"][route.path][route.method.lower()]
        assert described["operationId"] == route.operation.name


@pytest.mark.parametrize(
    ("method", "path", "body", "response"),
    [
        ("POST", "/api/tasks", TASK, "201"),
        ("POST", "/api/tasks", {}, "default"),
        ("GET", "/api/tasks", None, "200"),
        ("GET", "/api/queue", None, "200"),
        ("GET", "/api/config", None, "200"),
        ("GET", "/api/events/history", None, "200"),
    ],
)
def test_answers_match_the_openapi_document(server, method, path, body, response):
    document = server.request("GET", "/api/openapi.json").json
    answer = server.request(method, path, body)

    content = document["paths"][path][method.lower()]["responses"][response]["content"]
    schema = content[answer.headers["Content-Type"]]["schema"]
    jsonschema.validate(answer.json, schema | {"components": document["components"]})


def test_creation_answers_201_also_where_its_name_starts_with_a_noun(server):
    rule = server.request("POST", "/api/memory/rules", {"text": "Be brief.", "scope": "global"})

    assert rule.status == 201
