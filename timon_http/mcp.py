"""MCP's endpoint. A call that has to wait is answered in a stream, and any other in plain JSON."""

import json
from collections.abc import Callable, Iterator
from functools import partial

from falcon import Request, Response

from timon_core import Timon
from timon_core.foundation.operation import Arguments
from timon_http.arguments import NotJson, read_json
from timon_http.resources import call_as_caller
from timon_http.waits import Waiters, no_seat, stopping
from timon_mcp import stateless
from timon_mcp.servers import server_named
from timon_mcp.stateless import Reply
from timon_mcp.tools import Call
from timon_mcp.waiting_calls import Stepwise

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
        answer = partial(stateless.answer, tools, message=message, headers=req.headers_lower)
        call = partial(call_as_caller, self._waiters, req)
        steps = Stepwise(call)
        reply = answer(steps if _STREAM in req.accept else call)
        if steps.pending:
            resp.stream = self._stream(answer, steps, message, reply)
            resp.content_type = _STREAM
            resp.set_header("X-Accel-Buffering", "no")
        else:
            resp.status, resp.media = reply

    def _stream(
        self, answer: Callable[[Call], Reply], steps: Stepwise, message: object, reply: Reply
    ) -> Iterator[bytes]:
        """It writes at every step, since only a write shows that the client has gone."""

        def turn_away(name: str, arguments: Arguments) -> object:
            raise no_seat(steps.seconds)

        with self._waiters.seat() as seated:
            while seated and steps.pending and not stopping():
                progress = steps.owes_progress and stateless.progress(message, steps.steps)
                yield _frame(progress) if progress else b": waiting\n\n"
                reply = answer(steps)
        yield _frame(reply.body if seated else answer(turn_away).body)


def _frame(message: object) -> bytes:
    return f"event: message\ndata: {json.dumps(message)}\n\n".encode()
