"""GitHub's published OpenAPI description, as the judge of requests and replies.

It is stricter than the description in one way: a field or a parameter that is not described is a
violation, so that the adapter and the stand-in cannot agree on a name that GitHub does not have.
"""

import functools
import json
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema_rs

PACKAGES = Path(__file__).parents[1] / "node_modules/@octokit"
# The description leaves these out for most operations: no sign-in, no right, not there, gone.
_ANYWHERE = (401, 403, 404, 410)
_FILLERS = {
    "uri": "https://example.invalid/",
    "date-time": "2020-01-01T00:00:00Z",
    "email": "someone@example.invalid",
    "string": "",
    "integer": 0,
    "number": 0,
    "boolean": False,
    "array": [],
}


class Violation(AssertionError):
    pass


@functools.cache
def _description():
    return json.loads((PACKAGES / "openapi/generated/api.github.com.json").read_bytes())


def _resolved(part):
    while "$ref" in part:
        _, _, kind, name = part["$ref"].split("/")
        part = _description()["components"][kind][name]
    return part


def _plain(schema):
    """As JSON Schema, which has no `nullable`."""
    schema = dict(_resolved(schema))
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _plain(schema[key])
    for key in schema.keys() & {"allOf", "anyOf", "oneOf"}:
        schema[key] = [_plain(each) for each in schema[key]]
    if "properties" in schema:
        schema["properties"] = {name: _plain(each) for name, each in schema["properties"].items()}
    return {"anyOf": [schema, {"type": "null"}]} if schema.get("nullable") else schema


def _shape(schema, given):
    """The one form of the schema that is meant."""
    schema = _resolved(schema)
    if "allOf" in schema:
        parts = [_shape(each, None) for each in schema["allOf"]]
        properties = {k: v for part in parts for k, v in part.get("properties", {}).items()}
        required = [name for part in parts for name in part.get("required", [])]
        return {"type": "object", "properties": properties, "required": required}
    if forms := schema.get("oneOf") or schema.get("anyOf"):
        forms = [_shape(each, given) for each in forms]
        names = given.keys() if isinstance(given, dict) else set()
        return next((f for f in forms if names <= f.get("properties", {}).keys()), forms[0])
    return schema


def _filler(schema):
    if _resolved(schema).get("nullable"):
        return None
    shape = _shape(schema, None)
    if "enum" in shape:
        return shape["enum"][0]
    found = _FILLERS.get(shape.get("format"), _FILLERS.get(shape.get("type"), {}))
    return _filled(shape, found)


def _filled(schema, given):
    """With every required field that `given` lacks."""
    shape = _shape(schema, given)
    if isinstance(given, list):
        return [_filled(shape.get("items", {}), each) for each in given]
    if not (isinstance(given, dict) and "properties" in shape):
        return given
    known = shape["properties"]
    if unknown := given.keys() - known.keys():
        raise Violation(f"The description has no field {', '.join(sorted(unknown))}.")
    lacking = {
        name: _filler(known[name]) for name in shape.get("required", ()) if name not in given
    }
    return lacking | {name: _filled(known[name], each) for name, each in given.items()}


class Operation:
    def __init__(self, described):
        self.name, self._described = described["operationId"], described
        parameters = map(_resolved, described.get("parameters", ()))
        self._parameters = {(each["in"], each["name"]): each for each in parameters}
        self._validators = {}

    def _check(self, what, schema, value):
        if what not in self._validators:
            self._validators[what] = jsonschema_rs.Draft4Validator(_plain(schema))
        for error in self._validators[what].iter_errors(value):
            raise Violation(f"{self.name}, {what} at {error.instance_path}: {error.message}")

    def parameters(self, place, given):
        """Checked, and with numbers as numbers. `place` is path or query."""
        values = {}
        for name, text in given.items():
            if (place, name) not in self._parameters:
                raise Violation(f"{self.name} has no parameter {name}.")
            schema = _resolved(self._parameters[place, name]["schema"])
            is_number = schema.get("type") == "integer" and text.isdecimal()
            values[name] = int(text) if is_number else text
            self._check(name, schema, values[name])
        for (where, name), each in self._parameters.items():
            if where == place and each.get("required") and name not in given:
                raise Violation(f"{self.name} needs the parameter {name}.")
        return values

    def check_body(self, body):
        described = _resolved(self._described.get("requestBody", {}))
        if body is not None and not described:
            raise Violation(f"{self.name} takes no body.")
        if body is not None or described.get("required"):
            schema = described["content"]["application/json"]["schema"]
            self._check("the request", schema, body)
            _filled(schema, body)  # For its refusal of unknown fields.

    def reply(self, status, body):
        """The body, completed and checked."""
        if described := self._described["responses"].get(str(status)):
            schema = (
                _resolved(described).get("content", {}).get("application/json", {}).get("schema")
            )
        elif status in _ANYWHERE:
            schema = {"$ref": "#/components/schemas/basic-error"}
        else:
            raise Violation(f"{self.name} never answers {status}.")
        if schema:
            self._check(f"the reply {status}", schema, body := _filled(schema, body))
        elif body is not None:
            raise Violation(f"{self.name} answers {status} with no body.")
        return body


@functools.cache
def _routes():
    """Those with fewer variables first: /issues/comments is no issue."""
    paths = sorted(_description()["paths"], key=lambda path: path.count("{"))
    return [(path, re.split(r"(?<=.)/", path)) for path in paths]


@functools.cache
def _operation(method, template):
    return Operation(_description()["paths"][template][method])


@functools.cache
def operation_at(method, path):
    """With the values in the path, unquoted."""
    parts = re.split(r"(?<=.)/", path)
    for template, wanted in _routes():
        if len(wanted) != len(parts) or method.lower() not in _description()["paths"][template]:
            continue
        pairs = list(zip(wanted, parts, strict=True))
        if all(name == part or (name.startswith("{") and part) for name, part in pairs):
            values = {name[1:-1]: unquote(part) for name, part in pairs if name.startswith("{")}
            operation = _operation(method.lower(), template)
            return operation, operation.parameters("path", values)
    raise Violation(f"The description has no {method} {path}.")
