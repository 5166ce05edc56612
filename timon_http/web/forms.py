"""A form's fields, which are all text, as an operation's arguments."""

import json
import re
from collections.abc import Iterator, Mapping

from timon_core import InvalidInput
from timon_core.foundation.json_values import is_concealed
from timon_core.foundation.operation import Operation, Parameter
from timon_core.foundation.schema import schema_of
from timon_core.rules.errors import show
from timon_core.rules.values import Pairs
from timon_http.arguments import typed


def arguments_from(operation: Operation, fields: Mapping[str, object]) -> dict[str, object]:
    """A list has an item to a line. An empty field is null where the operation takes that."""
    arguments: dict[str, object] = {}
    for name, value in _unpaired(fields):
        parameter = operation.parameters.get(name)
        arguments[name] = _read(parameter, value) if parameter and isinstance(value, str) else value
    return arguments


def _read(parameter: Parameter, text: str) -> object:
    schema = schema_of(parameter.hint)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if schema.get("type") == "array":
        return typed(lines, schema)
    if not lines and parameter.nullable:
        return None
    if not lines and parameter.hint is bool:
        return False  # A box that is not ticked has no value.
    if parameter.hint == Pairs:
        return _pairs(parameter.name, lines)
    if schema.get("type") == "object":
        return document(parameter.name, text)
    if is_concealed(parameter.hint) and len(lines) == 1:
        return text.strip("\r\n")  # A pasted token brings a line's end. A key file needs its own.
    return typed(text, schema)


def _pairs(field: str, lines: list[str]) -> dict[str, str]:
    """The messages repeat no line, since it may hold a secret."""
    pairs: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        name, *value = re.split(r" *[=:] *", line, maxsplit=1)
        if not value or name in pairs:
            fault = "repeats a name" if value else "has no value"
            cure = "Give each name one line, as NAME=VALUE or Name: value."
            raise InvalidInput(f"Entry {number} of {field} {fault}.", cure)
        pairs[name] = value[0]
    return pairs


def document(field: str, text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        rest = text[getattr(error, "pos", 0) :].strip().partition("\n")[0][:30]
        raise InvalidInput(
            f"The {field} is not JSON: "
            + (f"it goes wrong at {show(rest)}." if rest else "it ends early."),
            'Write it like {"name": "value", "count": 3}: double quotes, and no comma at the end.',
        ) from None


def _unpaired(fields: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """One control can set two arguments: `backend model` with the value `claude opus`."""
    for name, value in fields.items():
        if " " in name and isinstance(value, str):
            yield from zip(name.partition(" ")[::2], value.partition(" ")[::2], strict=True)
        else:
            yield name, value
