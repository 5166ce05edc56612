"""Timon's two MCP servers: one to act with, and one to ask the user with."""

from collections.abc import Callable
from typing import Any, NamedTuple

from timon_core import NotFound, Timon
from timon_core.foundation.operation import Arguments
from timon_core.rules.errors import show
from timon_mcp.names import ASK_SERVER, ASK_TOOLS, SERVER
from timon_mcp.tools import Call, Json, call_tool, describe, tools_for


class Server(NamedTuple):
    name: str
    list_tools: Callable[[Call], list[Json]]
    call_tool: Callable[[Call, str, Arguments], Json]


def _forms_for(call: Call) -> list[Json]:
    """Only Claude Code is listed `approve`: it needs to find it, and hides it from the model."""
    toolset: Any = call("missions.toolset", {})
    return [
        describe(name, Timon.operation(operation))
        for name, operation in ASK_TOOLS.items()
        if name != "approve" or toolset.permission_prompt
    ]


def _call_form(call: Call, name: str, arguments: Arguments) -> Json:
    result = call_tool(call, name, arguments, ASK_TOOLS)
    if name == "approve":  # Claude Code refuses a ruling that comes with anything but its text.
        del result["structuredContent"]
    return result


_SERVERS = {
    SERVER: Server(SERVER, tools_for, call_tool),
    ASK_SERVER: Server(ASK_SERVER, _forms_for, _call_form),
}


def server_named(name: str) -> Server:
    if name not in _SERVERS:
        raise NotFound(f"There is no MCP server {show(name)}.", f"Use {SERVER} or {ASK_SERVER}.")
    return _SERVERS[name]
