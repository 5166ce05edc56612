"""Timon's two MCP servers: one to act with, and one to ask the user with."""

from collections.abc import Callable
from functools import partial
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


_SERVERS = {
    SERVER: Server(SERVER, tools_for, call_tool),
    ASK_SERVER: Server(ASK_SERVER, _forms_for, partial(call_tool, tools=ASK_TOOLS)),
}


def server_named(name: str) -> Server:
    if name not in _SERVERS:
        raise NotFound(f"There is no MCP server {show(name)}.", f"Use {SERVER} or {ASK_SERVER}.")
    return _SERVERS[name]
