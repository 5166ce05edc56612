"""JSON Schema from annotations. Plain and inline: some MCP clients load no tool otherwise."""

import inspect
from collections.abc import Sequence
from datetime import datetime
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import attrs

from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import Operation, Parameter
from timon_core.rules.values import AtMost, Between, Pairs, Text

Schema = dict[str, Any]

_SCALARS: dict[Any, Schema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    bytes: {"type": "string", "contentEncoding": "base64"},
    datetime: {"type": "string", "format": "date-time"},
    NoneType: {"type": "null"},
}


def arguments_schema(operation: Operation) -> Schema:
    parameters = operation.parameters.values()
    return {
        "type": "object",
        "properties": {parameter.name: parameter_schema(parameter) for parameter in parameters},
        "required": [parameter.name for parameter in parameters if parameter.required],
        "additionalProperties": False,
    }


def parameter_schema(parameter: Parameter) -> Schema:
    """Null is offered only where it means something: to clear a field."""
    hint = parameter.hint | None if parameter.clearable else parameter.hint
    schema = schema_of(hint, given=True)
    if parameter.default not in (None, ()):
        schema["default"] = to_json(parameter.default)
    return schema | {"description": parameter.doc}


def schema_of(hint: Any, *, given: bool = False) -> Schema:
    """`given` is for an argument, whose records may leave fields out."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return schema_of(arguments[0], given=given) | _limits(arguments[1])
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin in (Union, UnionType):
        return {"anyOf": [schema_of(argument, given=given) for argument in arguments]}
    if origin in (Sequence, tuple):
        return {"type": "array", "items": schema_of(arguments[0], given=given)}
    if hint == Pairs:
        return {"type": "object", "additionalProperties": schema_of(str)}
    if origin is dict:
        return {"type": "object"}
    if attrs.has(origin or hint):
        return _given_record(hint) if given else _record(origin or hint, arguments)
    return {} if hint is Any else dict(_SCALARS[hint])


def _limits(limit: Between | Text | AtMost) -> Schema:
    if isinstance(limit, Between):
        return {"minimum": limit.low, "maximum": limit.high}
    if isinstance(limit, AtMost):
        return {"maxItems": limit.items}
    return {"maxLength": limit.longest}


def _given_record(record: Any) -> Schema:
    properties = {}
    for name, hint in get_type_hints(record, include_extras=True).items():
        bare = get_args(hint)[0] if NoneType in get_args(hint) else hint
        properties[name] = schema_of(bare, given=True)
    required = [field.name for field in attrs.fields(record) if field.default is attrs.NOTHING]
    return {"type": "object", "properties": properties, "required": required}


def _record(record: Any, arguments: tuple[Any, ...]) -> Schema:
    hints = get_type_hints(record, include_extras=True)
    properties = {
        name: schema_of(hint[arguments] if getattr(hint, "__parameters__", ()) else hint)
        for name, hint in hints.items()
    }
    return {
        "type": "object",
        "title": "".join(cls.__name__ for cls in (*arguments, record)),
        "description": inspect.getdoc(record) or "",
        "properties": properties,
        "required": list(properties),
    }
