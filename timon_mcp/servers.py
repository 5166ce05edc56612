"""Timon's two MCP servers: one to act with, and one to ask the user with."""

from collections.abc import Callable
from typing import Any, NamedTuple

from timon_core import NotFound, Timon
from timon_core.foundation.operation import Arguments
from timon_core.rules.errors import show, some
from timon_mcp.names import ASK_SERVER, ASK_TOOLS, SERVER
from timon_mcp.tools import Call, Json, call_tool, describe, list_tools


class Server(NamedTuple):
    name: str
    list_tools: Callable[[Call], list[Json]]
    call_tool: Callable[[Call, str, Arguments], Json]


def _forms_for(call: Call) -> list[Json]:
    """Claude Code needs its permission prompt listed, and hides it from the model. No other would."""
    caller: Any = call("missions.toolset", {})
    return [
        describe(name, Timon.operation(operation))
        for name, operation in ASK_TOOLS.items()
        if name != "approve" or caller.permission_prompt
    ]


def _call_form(call: Call, name: str, arguments: Arguments) -> Json:
    return call_tool(call, name, arguments, ASK_TOOLS)


_SERVERS = {
    SERVER: Server(SERVER, lambda _: list_tools(), call_tool),
    ASK_SERVER: Server(ASK_SERVER, _forms_for, _call_form),
}


def server_named(name: str) -> Server:
    if name not in _SERVERS:
        raise NotFound(f"There is no MCP server {show(name)}.", f"Use one of {some(_SERVERS)}.")
    return _SERVERS[name]
