"""Batches over standard input and output, which the SDK drops without a word."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import takewhile
from typing import Any, cast

from mcp import types
from mcp.shared.message import SessionMessage
from pydantic import RootModel, ValidationError

from timon_mcp import stateless
from timon_mcp.exchanges import Exchange
from timon_mcp.servers import Server
from timon_mcp.tools import Call


def batch_in(item: object) -> list[object] | None:
    """The SDK passes on a line that is no single message as an error, which holds what it read."""
    if isinstance(item, ValidationError):
        first = item.errors()[0]
        if first["type"] == "model_type" and isinstance(first["input"], list):
            return first["input"]
    return None


class Batches:
    def __init__(
        self, server: Server, call: Call, send: Callable[[SessionMessage], Awaitable[None]]
    ) -> None:
        self._server, self._call, self._send = server, call, send
        self._headers: dict[str, str] = {}
        self._open: list[Exchange] = []
        self._closed = False

    def note(self, item: object) -> None:
        """Learn the protocol's version, and what the client no longer waits for."""
        if not isinstance(item, SessionMessage):
            return
        match item.message:
            case types.JSONRPCRequest(method="initialize", params={"protocolVersion": asked}):
                self._headers["mcp-protocol-version"] = stateless.agreed_version(asked)
            case types.JSONRPCNotification(
                method="notifications/cancelled", params={"requestId": id}
            ):
                for request in (each for exchange in self._open for each in exchange.pending):
                    if request.id == id:
                        request.cancel()

    def notifications(self, batch: list[object]) -> list[SessionMessage]:
        """These are the SDK's too, which has the session and the calls that came alone."""
        if stateless.batch_refusal(batch, self._headers):
            return []
        return [*filter(None, map(_notification, batch))]

    def take(self, batch: list[object]) -> Exchange:
        self._open.append(Exchange(self._server, self._call, batch, self._headers, stepwise=True))
        return self._open[-1]

    async def answer(self, exchange: Exchange) -> None:
        for request in exchange.pending:
            await asyncio.to_thread(request.serve)
        while exchange.pending and not self._closed:
            for request in takewhile(lambda _: not self._closed, exchange.pending):
                await self._write(request.progress)
                await asyncio.to_thread(request.serve)
        self._open.remove(exchange)
        await self._write(exchange.reply.body)

    def close(self) -> None:
        """The client has gone, so nothing waits any longer."""
        self._closed = True

    async def _write(self, body: object) -> None:
        if body is not None:  # The SDK's writer takes any model, though its type has no batch.
            await self._send(SessionMessage(cast(Any, RootModel[Any](body))))


def _notification(message: object) -> SessionMessage | None:
    match message:
        case {"jsonrpc": "2.0", "method": str(), **rest} if "id" not in rest:
            if isinstance(rest.get("params"), dict | None):
                return SessionMessage(types.JSONRPCNotification.model_validate(message))
    return None
