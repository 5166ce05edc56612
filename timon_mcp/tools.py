"""Operations as tools, in the protocol's own JSON. Both transports serve exactly this."""

import functools
import json
import logging
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

import attrs

from timon_core import Forbidden, NotFound, Timon, TimonError
from timon_core.foundation import plugins
from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import Arguments, Operation
from timon_core.foundation.schema import arguments_schema
from timon_core.rules.board.attachments import File, check_inline
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.errors import show, some
from timon_mcp.cures import with_tools
from timon_mcp.short_lists import SHORT_LISTS
from timon_mcp.tool_list import SERVER, SERVER_TOOLS, TOOLS
from timon_mcp.tool_search import FINDERS, found, is_excluded, unwrapped

Json = dict[str, Any]
Call = Callable[[str, Arguments], object]  # As `Timon.call`.

# Any other verb that writes is marked destructive, which is the safe mistake.
_ADDITIVE_VERBS = {
    "create",
    "demo_create",
    "add",
    "comment",
    "follow_up",
    "promote",
    "done",
    "land",
    "spawn",
    "start",
    "send",
    "reply",
    "fork",
    "rule_add",
    "question",
    "plan",
    "approve",
    "propose",
    "show_media",
    "render",
}

log = logging.getLogger("timon")


@functools.cache
def list_tools() -> list[Json]:
    return [describe(name, Timon.operation(operation)) for name, operation in TOOLS.items()]


def tools_for(call: Call) -> list[Json]:
    toolset: Any = call("missions.toolset", {})
    if toolset.complete:
        return _with_plugins(call)

    def listed(name: str) -> bool:
        # A CLI that prompts hides what is denied, and can ask a person only about a listed tool.
        left_to_cli = toolset.permission_prompt and is_excluded(name, toolset.excluded_tools)
        return left_to_cli or name in SHORT_LISTS[toolset.work]

    return [*(tool for tool in _with_plugins(call) if listed(tool["name"])), *FINDERS]


def _of_plugins() -> dict[str, Operation]:
    named = {each.name.replace(".", "_"): each for each in plugins.operations()}
    return {name: op for name, op in named.items() if not op.people_only and name not in TOOLS}


def _with_plugins(call: Call) -> list[Json]:
    if not (added := _of_plugins()):
        return list_tools()
    listed: Any = call("plugins.list", {})
    on = {plugin.name for plugin in listed.items if plugin.enabled}
    return [*list_tools(), *(describe(name, op) for name, op in added.items() if op.plugin in on)]


def _find(call: Call, arguments: Arguments) -> Json:
    toolset: Any = call("missions.toolset", {})
    tools = _with_plugins(call)
    return found(
        [tool for tool in tools if not is_excluded(tool["name"], toolset.excluded_tools)], arguments
    )


def _unwrap(call: Call, arguments: Arguments) -> tuple[str, Arguments]:
    """The CLI withholds an excluded tool by its name, which it does not see here."""
    name, inner = unwrapped(arguments)
    toolset: Any = call("missions.toolset", {})
    if is_excluded(name, toolset.excluded_tools):
        raise Forbidden(
            f"{show(name)} is excluded by your agent or its repository.",
            "Unless it is in your list of tools, do without it.",
        )
    return name, inner


def _operation_of(name: str, server: str) -> str:
    tools = SERVER_TOOLS[server]
    if server == SERVER and name not in tools:
        tools = tools | {tool: operation.name for tool, operation in _of_plugins().items()}
    if name in tools:
        return tools[name]
    cure = "See tools/list, or use tool_find."
    if other := next((each for each, names in SERVER_TOOLS.items() if name in names), None):
        cure = f"Call it on the server {other}."
    elif close := get_close_matches(name[:100], tools):
        cure = f"The nearest: {some(close)}. {cure}"
    raise NotFound(f"The server {server} has no tool {show(name)}.", cure)


def call_tool(call: Call, name: str, arguments: Arguments, server: str = SERVER) -> Json:
    """Never raises: a model can act only on an error that reaches it as a result."""
    try:
        if (server, name) == (SERVER, "tool_call"):
            name, arguments = _unwrap(call, arguments)
        if (server, name) == (SERVER, "tool_find"):
            return _result(_find(call, arguments), failed=False)
        result = call(_operation_of(name, server), arguments)
        if isinstance(result, File):
            check_inline(arguments["id"], result)
        if isinstance(result, Why):
            named = result.actions + result.partial_actions
            reason, hint = with_tools(result.reason, named), with_tools(result.hint, named)
            result = attrs.evolve(result, reason=reason, hint=hint)
        return _result(to_json(result), failed=False)
    except TimonError as error:
        hint = with_tools(error.hint, error.actions + error.partial_actions)
        return _result(error.as_json() | {"hint": hint}, failed=True)
    except Exception:
        log.exception("The tool %s failed.", name)
        bug = TimonError(
            f"{name} met an error that Timon did not expect.",
            "This is a bug. The server's log has the details.",
        )
        return _result(bug.as_json(), failed=True)


def _result(data: Json, *, failed: bool) -> Json:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return {
        "content": [{"type": "text", "text": text}],
        "structuredContent": data,
        "isError": failed,
    }


def describe(name: str, operation: Operation) -> Json:
    hints = {"readOnlyHint": operation.kind != "write" and operation.permission.endswith(":read")}
    if not hints["readOnlyHint"]:
        hints["destructiveHint"] = operation.function.__name__ not in _ADDITIVE_VERBS
    return {
        "name": name,
        "description": operation.description,
        "inputSchema": _trimmed(arguments_schema(operation)),
        "annotations": hints,
    }


def _trimmed(schema: Any) -> Any:
    """Drop the limits that a model never meets: it pays for the list in every turn."""
    if isinstance(schema, list):
        return [_trimmed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    dropped = {"maxLength", "maxItems"}
    if schema.get("maximum") == 2**53:
        dropped |= {"minimum", "maximum"}
    return {key: _trimmed(value) for key, value in schema.items() if key not in dropped}
