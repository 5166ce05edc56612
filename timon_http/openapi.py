"""The OpenAPI 3.1 document, made from the routes and the operations' signatures."""

from collections import defaultdict
from importlib.metadata import version
from typing import Any

from timon_core.foundation.schema import Schema, arguments_schema, schema_of
from timon_http import problems
from timon_http.routes import Route, routes

Json = dict[str, Any]

_TEXT = {"type": "string"}
_OBJECT = {"type": "object"}


def _calls(description: str, **more: Json) -> Json:
    properties = {"label": _TEXT, "operation": _TEXT, "arguments": _OBJECT, **more}
    items = {"type": "object", "properties": properties, "required": [*properties]}
    return {"type": "array", "description": description, "items": items}


_PROBLEM = {
    "type": "object",
    "title": "Problem",
    "description": "RFC 9457. `code` is stable, `detail` names the value and `hint` the cure.",
    "properties": {
        "type": _TEXT,
        "title": _TEXT,
        "status": {"type": "integer"},
        "detail": _TEXT,
        "code": _TEXT,
        "hint": _TEXT,
        "actions": _calls("What `hint` names, each for POST /api/operations/{operation}."),
        "partial_actions": _calls("Those that lack the arguments in `missing`.", missing=_OBJECT),
    },
    "required": ["type", "title", "status", "detail", "code", "hint"],
}


def document() -> Json:
    paths: dict[str, Json] = defaultdict(dict, _beside_the_routes())
    for route in routes():
        paths[route.path][route.method.lower()] = _describe(route)
    records: dict[str, Schema] = {}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Timon", "version": version("timon")},
        "security": [{"token": []}],
        "paths": _with_references(paths, records),
        "components": {
            "schemas": records,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(route: Route) -> Json:
    operation = route.operation
    arguments = arguments_schema(operation)
    parameters, body = [], {}
    for name, schema in arguments["properties"].items():
        if f"{{{name}}}" in route.path:
            parameters += [_parameter(name, "path", schema, required=True)]
        elif name == "idempotency_key":
            parameters += [_parameter("Idempotency-Key", "header", schema)]
        elif route.has_body:
            body[name] = schema
        else:
            parameters += [
                _parameter(name, "query", schema, required=name in arguments["required"])
            ]
    described: Json = {
        "operationId": operation.name,
        "tags": [operation.name.partition(".")[0]],
        "summary": operation.summary,
        "description": f"{operation.description}\n\nIt needs `{operation.permission}`.",
        "parameters": parameters,
        "responses": _responses(schema_of(operation.result), status=route.status),
    }
    if body:
        required = [name for name in arguments["required"] if name in body]
        schema = arguments | {"properties": body, "required": required}
        described["requestBody"] = {"required": bool(required), **_content(schema)}
    return described


def _beside_the_routes() -> dict[str, Json]:
    after = {**_TEXT, "description": "Start after the event with this id. By default, from now."}
    name = {**_TEXT, "description": "The operationId of a route, such as tasks.create."}
    health = {
        "operationId": "health",
        "summary": "Say that the server is up.",
        "security": [],
        "responses": _responses(_OBJECT),
    }
    stream = {
        "operationId": "events.stream",
        "tags": ["events"],
        "summary": "Follow events as they happen. Each message's data is an Event.",
        "parameters": [
            _parameter("Last-Event-ID", "header", after),
            _parameter("cursor", "query", after),
        ],
        "responses": _responses(_TEXT, media_type="text/event-stream"),
    }
    call = {
        "operationId": "call",
        "summary": "Call an operation by its name, with all its arguments in the body.",
        "parameters": [_parameter("name", "path", name, required=True)],
        "requestBody": _content(_OBJECT),
        "responses": _responses(_OBJECT, status="2XX"),
    }
    id = {"type": "integer", "description": "The attachment's id."}
    download = {
        "operationId": "attachments.download",
        "tags": ["attachments"],
        "summary": "Download an attachment's bytes, under its own media type.",
        "parameters": [_parameter("id", "path", id, required=True)],
        "responses": _responses({}, media_type="*/*"),
    }
    shown = download | {
        "operationId": "cards.download",
        "tags": ["cards"],
        "summary": "Download the image, the video or the HTML that a card shows.",
        "parameters": [
            _parameter("id", "path", id | {"description": "The card's id."}, required=True)
        ],
    }
    agent = {"type": "string", "description": "The agent's name."}
    picture = download | {
        "operationId": "avatars.download",
        "tags": ["avatars"],
        "summary": "Download an agent's picture. This is its `icon_url`.",
        "parameters": [_parameter("name", "path", agent, required=True)],
    }
    trigger = {"type": "string", "description": "The trigger's name."}
    hook = {
        "operationId": "triggers.hook",
        "tags": ["triggers"],
        "summary": "Deliver a webhook, signed in the way that its trigger names.",
        "security": [],
        "parameters": [_parameter("name", "path", trigger, required=True)],
        "requestBody": _content(_OBJECT),
        "responses": _responses(_OBJECT),
    }
    return {
        "/api/hooks/{name}": {"post": hook},
        "/api/health": {"get": health},
        "/api/events": {"get": stream},
        "/api/attachments/{id}/content": {"get": download},
        "/api/cards/{id}/content": {"get": shown},
        "/api/agents/{name}/avatar/content": {"get": picture},
        "/api/operations/{name}": {"post": call},
    }


def _parameter(name: str, place: str, schema: Schema, *, required: bool = False) -> Json:
    return {
        "name": name,
        "in": place,
        "required": required,
        "description": schema["description"],
        "schema": {key: value for key, value in schema.items() if key != "description"},
    }


def _responses(
    schema: Schema, *, status: int | str = 200, media_type: str = "application/json"
) -> Json:
    return {
        str(status): {"description": "Done.", **_content(schema, media_type)},
        "default": {"description": "Refused.", **_content(_PROBLEM, problems.MEDIA_TYPE)},
    }


def _content(schema: Schema, media_type: str = "application/json") -> Json:
    return {"content": {media_type: {"schema": schema}}}


def _with_references(node: Any, records: dict[str, Schema]) -> Any:
    """Move each record's schema into `records`, so that a generated client has one class for it."""
    if isinstance(node, list):
        return [_with_references(each, records) for each in node]
    if not isinstance(node, dict):
        return node
    node = {key: _with_references(value, records) for key, value in node.items()}
    if node.get("type") != "object" or "title" not in node:
        return node
    records[node["title"]] = node
    return {"$ref": f"#/components/schemas/{node['title']}"}
