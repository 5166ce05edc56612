"""Timon's MCP servers: to act, to ask the user, and to search a project's index."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from timon_core import NotFound, Timon
from timon_core.foundation.operation import Arguments
from timon_core.rules.errors import show, some
from timon_mcp.tool_list import ASK_SERVER, ASK_TOOLS, INDEX_SERVER, INDEX_TOOLS, SERVER
from timon_mcp.tools import Call, Json, call_tool, describe, tools_for

_UNATTENDED = ("task", "code-self", "errand")  # Every form would be refused.


class Server(NamedTuple):
    name: str
    list_tools: Callable[[Call], list[Json]]
    call_tool: Callable[[Call, str, Arguments], Json]


def _forms_for(call: Call) -> list[Json]:
    """Only Claude Code is listed `approve`: it needs to find it, and hides it from the model."""
    toolset: Any = call("missions.toolset", {})
    if not toolset.complete and toolset.work in _UNATTENDED:
        return []
    return [
        describe(name, Timon.operation(operation))
        for name, operation in ASK_TOOLS.items()
        if name != "approve" or toolset.permission_prompt
    ]


def _call_form(call: Call, name: str, arguments: Arguments) -> Json:
    result = call_tool(call, name, arguments, ASK_SERVER)
    if name == "approve":  # Claude Code refuses a ruling that comes with anything but its text.
        del result["structuredContent"]
    return result


def _index_tools(_: Call) -> list[Json]:
    return [describe(name, Timon.operation(target)) for name, target in INDEX_TOOLS.items()]


_SERVERS = {
    SERVER: Server(SERVER, tools_for, call_tool),
    ASK_SERVER: Server(ASK_SERVER, _forms_for, _call_form),
    INDEX_SERVER: Server(INDEX_SERVER, _index_tools, partial(call_tool, server=INDEX_SERVER)),
}


def server_named(name: str) -> Server:
    if name not in _SERVERS:
        raise NotFound(f"There is no MCP server {show(name)}.", f"Use one of {some(_SERVERS)}.")
    return _SERVERS[name]
