"""What answers a request once its caller is known."""

import re
import threading
from urllib.parse import quote

from falcon import Request, Response

from timon_core import Timon
from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import Arguments
from timon_http.arguments import arguments_of, check_folders
from timon_http.event_stream import open_stream
from timon_http.routes import Route
from timon_http.waits import Waiters


class Fixed:
    def __init__(self, document: object) -> None:
        self._document = document

    def on_get(self, req: Request, resp: Response) -> None:
        resp.media = self._document


class Operations:
    def __init__(self, waiters: Waiters) -> None:
        self._waiters = waiters
        self._reading = threading.Lock()

    def on_route(self, route: Route, req: Request, resp: Response, /, **fields: str) -> None:
        arguments = arguments_of(req, route.operation, fields)
        # Threads that read at once hand Python's global lock to and fro at each query, which costs
        # more than the queries do. So they take turns, but none waits for a slow one.
        has_turn = route.operation.kind == "read" and self._reading.acquire(timeout=0.01)
        try:
            result = call_as_caller(self._waiters, req, route.operation.name, arguments)
        finally:
            if has_turn:
                self._reading.release()
        resp.media = to_json(result)
        resp.status = route.status

    def on_post(self, req: Request, resp: Response, name: str) -> None:
        """Any operation by its name, as `Timon.connect` calls it."""
        self.on_route(Route(req.method, req.path, Timon.operation(name)), req, resp)


class Download:
    """A file's bytes, which a browser saves and never runs."""

    def __init__(self, name: str = "attachments.read") -> None:
        self._name = name

    def on_get(self, req: Request, resp: Response, **fields: str) -> None:
        operation = Timon.operation(self._name)
        arguments = arguments_of(req, operation, fields)
        arguments.pop("v", None)  # A version, which only caches read.
        file = req.context.timon.call(operation.name, arguments)
        plain, whole = re.sub(r"[^\w .-]", "_", file.name, flags=re.ASCII), quote(file.name)
        disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{whole}"
        resp.set_header("Content-Disposition", disposition)
        resp.set_header("Content-Security-Policy", "sandbox; default-src 'none'")
        resp.content_type, resp.data = file.media_type, file.content


class EventStream:
    def __init__(self, waiters: Waiters) -> None:
        self._waiters = waiters

    def on_get(self, req: Request, resp: Response) -> None:
        # A client that reconnects repeats its first URL, so the header wins.
        cursor = req.get_header("Last-Event-ID") or req.get_param("cursor")
        resp.stream = open_stream(req.context.timon, self._waiters, cursor)
        resp.content_type = "text/event-stream"
        resp.set_header("X-Accel-Buffering", "no")  # Or nginx holds the events back.


def call_as_caller(waiters: Waiters, req: Request, name: str, arguments: Arguments) -> object:
    check_folders(Timon.operation(name), arguments)
    return waiters.call(req.context.timon, name, arguments)
