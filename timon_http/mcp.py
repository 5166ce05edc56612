"""MCP's endpoint. A call that has to wait is answered in a stream, and any other in plain JSON."""

import json
from collections.abc import Iterator
from functools import partial
from itertools import takewhile

from falcon import Request, Response

from timon_core import Timon
from timon_http.arguments import NotJson, read_json
from timon_http.resources import call_as_caller
from timon_http.waits import Waiters, no_seat, stopping
from timon_mcp import stateless
from timon_mcp.exchanges import Exchange
from timon_mcp.servers import server_named

_STREAM = "text/event-stream"


class Mcp:
    def __init__(self, waiters: Waiters) -> None:
        self._waiters = waiters

    def on_post(self, req: Request, resp: Response, server: str) -> None:
        tools = server_named(server)
        try:
            message = read_json(req, Timon.operation("tasks.create"))  # The largest call.
        except NotJson as error:
            resp.status, resp.media = stateless.unreadable(str(error))
            return
        call = partial(call_as_caller, self._waiters, req)
        exchange = Exchange(tools, call, message, req.headers_lower, stepwise=_STREAM in req.accept)
        for request in exchange.pending:
            request.serve()
        if exchange.pending:
            resp.stream = self._stream(exchange)
            resp.content_type = _STREAM
            resp.set_header("X-Accel-Buffering", "no")
        else:
            resp.status, resp.media = exchange.reply

    def _stream(self, exchange: Exchange) -> Iterator[bytes]:
        """It writes at every step, since only a write shows that the client has gone."""
        with self._waiters.seat() as seated:
            while seated and exchange.pending and not stopping():
                for request in takewhile(lambda _: not stopping(), exchange.pending):
                    yield _frame(request.progress) if request.progress else b": waiting\n\n"
                    request.serve()
        if not seated:
            for request in exchange.pending:
                request.refuse(no_seat(request.seconds))
        yield _frame(exchange.reply.body)


def _frame(message: object) -> bytes:
    return f"event: message\ndata: {json.dumps(message)}\n\n".encode()
