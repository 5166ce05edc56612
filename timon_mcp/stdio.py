"""The tools over standard input and output, on the official SDK."""

import asyncio
import contextlib
from importlib.metadata import version
from typing import Any

import anyio
from mcp import types
from mcp.server import lowlevel
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from timon_core import Timon
from timon_mcp import stateless
from timon_mcp.servers import Server, server_named
from timon_mcp.stdio_batches import Batches, batch_in
from timon_mcp.waiting_calls import Stepwise


def serve(timon: Timon, server: str = "timon") -> None:
    """Answer one client as the handle's caller, until the client closes standard input."""
    asyncio.run(_serve(timon, server_named(server)))


async def _serve(timon: Timon, tools: Server) -> None:
    async def on_list(_context: object, _params: object) -> types.ListToolsResult:
        listed = await asyncio.to_thread(tools.list_tools, timon.call)
        return types.ListToolsResult.model_validate({"tools": listed})

    async def on_call(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        # A thread cannot be cancelled, and would take an answer that nobody waits for any more.
        steps = Stepwise(timon.call)
        while True:
            result = await asyncio.to_thread(
                tools.call_tool, steps, call.name, call.arguments or {}
            )
            if not steps.pending:
                return types.CallToolResult.model_validate(result)
            if steps.owes_progress:
                await context.session.report_progress(steps.steps)

    server = lowlevel.Server(
        tools.name, version=version("timon"), on_list_tools=on_list, on_call_tool=on_call
    )
    relay, relayed = anyio.create_memory_object_stream[SessionMessage | Exception]()
    async with stdio_server() as (incoming, outgoing), asyncio.TaskGroup() as tasks:
        replies = outgoing.clone()  # The SDK closes its own when the input ends.
        batches = Batches(tools, timon.call, replies.send)
        tasks.create_task(server.run(relayed, outgoing, server.create_initialization_options()))
        async with replies, asyncio.TaskGroup() as answering:
            with relay, contextlib.closing(batches):
                async for item in incoming:
                    batch = batch_in(item)
                    for each in [item] if batch is None else batches.notifications(batch):
                        batches.note(each)
                        if reply := _discovery(tools, timon, each):
                            await replies.send(reply)
                        else:
                            await relay.send(each)
                    if batch is not None:
                        answering.create_task(batches.answer(batches.take(batch)))


def _discovery(tools: Server, timon: Timon, item: object) -> SessionMessage | None:
    """The SDK would hold a client to the version that it probed with. But on a busy machine
    Copilot gives the probe up and opens with the handshake, and would be left with no tools."""
    match item:
        case SessionMessage(message=types.JSONRPCRequest(method="server/discover") as probe):
            body = stateless.discovery(tools, timon.call, probe.id)
            return SessionMessage(types.JSONRPCResponse.model_validate(body))
    return None
