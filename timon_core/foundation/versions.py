"""The operations that edit a record, and how that record is read again."""

from collections.abc import Callable
from typing import Any

from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import Arguments, Operation
from timon_core.rules import versions as rules
from timon_core.rules.errors import InvalidInput, NotFound, show

# A `get` takes the arguments that name the record. A `list` is searched for its `name`,
# and a workflow's draft for its `node`.
READERS = {
    "agents.update": "get",
    "backends.add": "list",
    "config.set": "get",
    "ideas.update": "get",
    "identity.put": "get",
    "mcp_servers.put": "get",
    "pipelines.create": "get",
    "projects.update": "get",
    "routines.update": "get",
    "secrets.update": "list",
    "skills.put": "get",
    "tasks.update": "get",
    "triggers.update": "get",
    "users.update": "list",
    "workflow_drafts.node_update": "node",
    "workflows.update": "get",
}

Call = Callable[[str, Arguments], Any]


def version_of(operation: Operation, record: object) -> rules.Version:
    return rules.version_of(_fields(operation, record))


def check(call: Call, operation: Operation, arguments: Arguments, seen: rules.Version) -> None:
    rules.check_unchanged(seen, _fields(operation, _record(call, operation, arguments)))


def _fields(operation: Operation, record: object) -> dict[str, object]:
    names = (name for name in operation.parameters if hasattr(record, name))
    return {name: to_json(getattr(record, name)) for name in names}


def _record(call: Call, operation: Operation, arguments: Arguments) -> object:
    if (reader := READERS.get(operation.name)) is None:
        raise InvalidInput(f"{operation.name} takes no version.", "Call it without one.")
    key = {it.name: arguments.get(it.name) for it in operation.parameters.values() if it.positional}
    key.pop("value", None)
    if reader == "node":
        return call("workflows.get", {"id": key["id"]}).draft.node(key["node_id"])
    if reader == "get":
        return call(f"{operation.area}.get", key or {"id": arguments.get("name")})
    for record in call(f"{operation.area}.list", {}).items:
        if record.name == key["name"]:
            return record
    raise NotFound(f"{show(key['name'])} has been removed meanwhile.", "Add it again.")
