"""The tools over standard input and output, on the official SDK."""

import asyncio
from importlib.metadata import version

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from timon_core import Timon
from timon_mcp.names import check_server
from timon_mcp.tools import call_tool, tools_for


def serve(timon: Timon, server: str = "timon") -> None:
    """Answer one client as the handle's caller, until the client closes standard input."""
    check_server(server)
    asyncio.run(_serve(timon, server))


async def _serve(timon: Timon, name: str) -> None:
    async def on_list(_context: object, _params: object) -> types.ListToolsResult:
        tools = await asyncio.to_thread(tools_for, timon.call)
        return types.ListToolsResult.model_validate({"tools": tools})

    async def on_call(_context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        result = await asyncio.to_thread(call_tool, timon.call, call.name, call.arguments or {})
        return types.CallToolResult.model_validate(result)

    server = Server(name, version=version("timon"), on_list_tools=on_list, on_call_tool=on_call)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
