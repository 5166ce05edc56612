"""A form's fields, which are all text, as an operation's arguments."""

from collections.abc import Iterator, Mapping

from timon_core.foundation.operation import Operation
from timon_core.foundation.schema import schema_of
from timon_http.arguments import typed


def arguments_from(operation: Operation, fields: Mapping[str, object]) -> dict[str, object]:
    """A list has an item to a line. An empty field is null where the operation takes that."""
    arguments: dict[str, object] = {}
    for name, value in _unpaired(fields):
        parameter = operation.parameters.get(name)
        if parameter is None or not isinstance(value, str):
            arguments[name] = value
        elif (schema := schema_of(parameter.hint)).get("type") == "array":
            lines = [line.strip() for line in value.splitlines()]
            arguments[name] = typed([line for line in lines if line], schema)
        elif value.strip() or not parameter.nullable:
            arguments[name] = typed(value, schema)
        else:
            arguments[name] = None
    return arguments


def _unpaired(fields: Mapping[str, object]) -> Iterator[tuple[str, object]]:
    """One control can set two arguments: `backend model` with the value `claude opus`."""
    for name, value in fields.items():
        if " " in name and isinstance(value, str):
            yield from zip(name.partition(" ")[::2], value.partition(" ")[::2], strict=True)
        else:
            yield name, value
