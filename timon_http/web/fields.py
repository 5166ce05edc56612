"""An operation's parameters as the fields of a form, so that neither is described twice."""

import json
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

from timon_core import Timon
from timon_core.foundation import versions
from timon_core.foundation.json_values import is_concealed, to_json
from timon_core.foundation.operation import Parameter
from timon_core.foundation.schema import Schema, schema_of
from timon_core.rules.values import Pairs
from timon_core.rules.versions import Version

_LONGEST_LINE = 10_000  # Characters. What may be longer gets a text area.

Control = Literal["line", "area", "number", "flag", "choice"]


class Field(NamedTuple):
    name: str
    help: str
    control: Control
    value: Any
    text: str  # The value, as `forms.arguments_from` reads it back.
    schema: Schema
    required: bool
    nullable: bool
    concealed: bool


def fields_of(operation: str, record: object = None) -> SimpleNamespace:
    """Each field holds the record's attribute of that name, or else its default."""
    return SimpleNamespace(
        **{
            name: field_of(parameter, _value(parameter, record))
            for name, parameter in Timon.operation(operation).parameters.items()
        }
    )


def version_of(operation: str, record: object) -> Version:
    """Empty for a form that edits no record."""
    if record is None or operation not in versions.READERS:
        return {}
    return versions.version_of(Timon.operation(operation), record)


def _value(parameter: Parameter, record: object) -> object:
    if isinstance(record, Mapping):
        return record.get(parameter.name, parameter.default)
    return getattr(record, parameter.name, parameter.default)


def field_of(parameter: Parameter, value: object) -> Field:
    schema, text = schema_of(parameter.hint), _text(parameter, value)
    return Field(
        name=parameter.name,
        help=parameter.doc,
        control="area" if "\n" in text else _control(schema),
        value=value,
        text=text,
        schema=schema,
        required=parameter.required,
        nullable=parameter.nullable,
        concealed=is_concealed(parameter.hint),
    )


def _control(schema: Schema) -> Control:
    match schema:
        case {"enum": _}:
            return "choice"
        case {"type": "boolean"}:
            return "flag"
        case {"type": "integer"}:
            return "number"
        case {"type": "array" | "object"}:
            return "area"
    return "area" if schema.get("maxLength", 0) > _LONGEST_LINE else "line"


def _text(parameter: Parameter, value: object) -> str:
    match to_json(value):
        case None:
            return ""
        case list(items):
            return "\n".join(items)
        case dict(pairs) if parameter.hint == Pairs:
            return "\n".join(f"{name}={text}" for name, text in pairs.items())
        case dict(document):
            return json.dumps(document, indent=2, ensure_ascii=False)
    return str(value)
