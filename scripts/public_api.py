"""Write the snapshot of the public API: `python -m scripts.public_api`.

It has one line for each name, with what a caller relies on. An entry belongs to the one that is
named before its last " > ".
"""

import argparse
import inspect
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import attrs

import timon_core
import timon_core.plugin
import timon_core.records
import timon_http
from scripts.breaks import Api, Facts, breaks
from timon_cli.commands import COMMANDS, PROGRAMS
from timon_cli.find_command import command_named
from timon_core import Timon, TimonError
from timon_core.engine.engine import Engine
from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import Operation
from timon_core.foundation.schema import schema_of
from timon_core.rules.access.settings import KEYS
from timon_http.openapi import document
from timon_mcp.tool_list import SERVER_TOOLS
from timon_mcp.tool_search import FINDERS
from timon_mcp.tools import describe

SNAPSHOT = Path(__file__).parent.parent / "tests/compatibility/public_api.json"

Entries = Iterator[tuple[str, Facts]]


def current() -> Api:
    return {**dict(python()), **dict(commands()), **dict(routes()), **dict(tools())}


def python() -> Entries:
    for module in (timon_core, timon_core.records, timon_core.plugin, timon_http):
        for name in module.__all__:
            yield f"name {module.__name__}.{name}", {}
            member = getattr(module, name)
            if inspect.isfunction(member):
                yield from function(f"function {name}", member)
            elif inspect.isclass(member):
                yield from _class(member, is_built=module is timon_core.plugin)
    yield from _class(Engine)
    for each in Timon.catalog():
        if each.plugin is None:
            yield from operation(each)
    for key, field in KEYS.items():
        yield f"setting {key}", {"default": to_json(field.default)}


def operation(declared: Operation) -> Entries:
    key = f"operation {declared.name}"
    rights = {"needs": declared.permission, "people_only": declared.people_only}
    yield key, {"gives": _types(declared.result), **rights}
    yield from _records(declared.result)
    for position, each in enumerate(declared.parameters.values()):
        hint = each.hint | None if each.nullable else each.hint
        facts = _taken(hint, each.required, each.default)
        yield f"{key} > {each.name}", facts | ({"position": position} if each.positional else {})
        yield from _given_records(each.hint)


def function(key: str, called: Callable[..., Any]) -> Entries:
    signature = inspect.signature(called)
    yield key, {"gives": _types(signature.return_annotation)}
    declared = [each for each in signature.parameters.values() if each.name != "self"]
    for position, each in enumerate(declared):
        required = each.default is each.empty and "VAR" not in each.kind.name
        plain = each.default if isinstance(each.default, str | int | float) else None
        facts = {"takes": _types(each.annotation), "required": required, "default": plain}
        by_position = {} if each.kind is each.KEYWORD_ONLY else {"position": position}
        yield f"{key} > {each.name}", facts | by_position


def _class(cls: type, *, is_built: bool = False) -> Entries:
    key = f"class {cls.__name__}"
    if issubclass(cls, TimonError):
        bases = [base.__name__ for base in cls.mro() if issubclass(base, TimonError)]
        yield key, {"code": cls.code, "is": bases}
    yield from _records(cls)
    if is_built and attrs.has(cls):
        yield from function(f"{key}()", cls)
    for name, member in vars(cls).items():
        if name.startswith("_"):
            continue
        if inspect.isfunction(getattr(member, "__func__", member)):
            yield from function(f"{key}.{name}", getattr(cls, name))
        elif isinstance(member, property) or cls is Timon:
            yield f"{key}.{name}", {}


def _records(hint: Any, within: tuple[type, ...] = ()) -> Entries:
    """The fields of each record that a result may hold."""
    for record in _classes_in(hint):
        if record not in within:
            for name, field in _fields(record).items():
                words = {"words": found} if (found := _words(field)) else {}
                yield f"record {record.__name__}.{name}", {"gives": _types(field), **words}
                yield from _records(field, (*within, record))


def _given_records(hint: Any) -> Entries:
    for record in _classes_in(hint):
        yield (key := f"argument {record.__name__}"), {}
        for field in attrs.fields(record):
            inner, required = _fields(record)[field.name], field.default is attrs.NOTHING
            default = (
                field.default.factory() if hasattr(field.default, "factory") else field.default
            )
            yield f"{key} > {field.name}", _taken(inner, required, None if required else default)
            yield from _given_records(inner)


def _taken(hint: Any, required: bool, default: object) -> Facts:
    schema = schema_of(hint, given=True)
    schema = schema.get("anyOf", [schema])[0]
    limits = {name: value for name, value in schema.items() if name.startswith(("min", "max"))}
    words = {"words": found} if (found := _words(hint)) else {}
    facts = {"takes": _types(hint), **words, "required": required, "default": to_json(default)}
    return facts | limits


def _fields(record: type) -> dict[str, Any]:
    hints = get_type_hints(record, include_extras=True)
    return {field.name: hints[field.name] for field in attrs.fields(record)}


def _classes_in(hint: Any) -> Iterator[type]:
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[0]
    if inspect.isclass(cls := get_origin(hint) or hint) and attrs.has(cls):
        yield cls
    for inner in get_args(hint):
        yield from _classes_in(inner)


def _words(hint: Any) -> list[str]:
    if get_origin(hint) is Literal:
        return list(get_args(hint))
    return [word for inner in get_args(hint) for word in _words(inner)]


def _types(hint: Any) -> list[str]:
    """A union's members by their bare names, since the modules that define them are private."""
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _types(inner[0])
    if origin in (Union, UnionType):
        return sorted({name for member in inner for name in _types(member)})
    if origin is Literal:
        return ["word"]
    if isinstance(hint, str):
        return sorted(hint.split(" | "))
    if isinstance(hint, list):
        return [f"[{', '.join(' | '.join(_types(each)) for each in hint)}]"]
    if origin:
        return [origin.__name__ + _types(list(inner))[0]]
    special = {None: "None", NoneType: "None", ...: "...", inspect.Parameter.empty: "Any"}
    return [special.get(hint) or getattr(hint, "__forward_arg__", None) or hint.__name__]


def commands() -> Entries:
    for name in [*COMMANDS, *PROGRAMS]:
        command = command_named(name)
        assert command is not None
        yield (key := f"command timon {name}"), {"calls": COMMANDS.get(name)}
        yield from flags(key, command.parser)


def flags(key: str, parser: argparse.ArgumentParser) -> Entries:
    bare = [action for action in parser._actions if not action.option_strings]
    groups = [group._group_actions for group in parser._mutually_exclusive_groups if group.required]
    for action in parser._actions:
        takes = ["one", "many"] if action.nargs in ("+", "*") else ["one"]
        unsaid = action.default is argparse.SUPPRESS or action.dest == "manager"  # It is the OS's.
        facts: Facts = {
            "takes": ["nothing"] if action.nargs == 0 else takes,
            "default": None if unsaid else to_json(action.default),
            **({"words": list(action.choices)} if action.choices else {}),
        }
        required = (action.required and action.nargs != "*") or any(action is g[0] for g in groups)
        for index, flag in enumerate(action.option_strings or [f"word {bare.index(action) + 1}"]):
            yield f"{key} > {flag}", facts | {"required": required and not index}


def routes() -> Entries:
    for path, methods in document()["paths"].items():
        for method, route in methods.items():
            status, _ = route["responses"]
            key = f"route {method.upper()} {path}"
            yield key, {"calls": route["operationId"], "status": status}
            for each in route.get("parameters", ()):
                yield f"{key} > {each['name']}", {"in": each["in"], "required": each["required"]}
            for body in route.get("requestBody", {}).get("content", {}).values():
                yield from _properties(key, body["schema"])


def tools() -> Entries:
    for server, names in SERVER_TOOLS.items():
        for name, target in names.items():
            yield (key := f"tool {server} {name}"), {"calls": target}
            yield from _properties(key, describe(name, Timon.operation(target))["inputSchema"])
    for finder in FINDERS:
        yield (key := f"tool timon {finder['name']}"), {}
        yield from _properties(key, finder["inputSchema"])


def _properties(key: str, schema: Mapping[str, Any]) -> Entries:
    """Their types and defaults are their operation's."""
    for name in schema.get("properties", ()):
        yield f"{key} > {name}", {"required": name in schema.get("required", ())}


def stored() -> Api:
    api: Api = json.loads(SNAPSHOT.read_text("utf-8"))
    return api


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--accept-breaks", action="store_true", help="Write it in spite of them.")
    accept, api = parser.parse_args().accept_breaks, current()
    found = breaks(stored(), api) if SNAPSHOT.exists() else []
    print(*found, sep="\n", end="\n" * bool(found))
    if found and not accept:
        sys.exit("These would break a caller. Undo them, or add --accept-breaks.")
    lines = (f"{json.dumps(key)}: {json.dumps(api[key])}" for key in sorted(api))
    SNAPSHOT.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
