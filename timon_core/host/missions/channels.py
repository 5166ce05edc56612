"""The ways in which a bridge exchanges messages with a CLI. Sending never blocks."""

import base64
import contextlib
import http.client
import json
import queue
import re
import socket
import threading
from collections.abc import Callable, Mapping
from typing import Any

from timon_core.host.confinement.inner_network import sockets_inside
from timon_core.host.missions.jobs import LONGEST_LINE, Job

OPEN = b""  # The first message received: the CLI can be talked to.


class Lines:
    """A message on each line of its standard input and output."""

    def __init__(self, from_cli: int, to_cli: int) -> None:
        self._inbox: queue.Queue[bytes | None] = queue.Queue(100)
        self._outbox: queue.SimpleQueue[Mapping[str, Any] | None] = queue.SimpleQueue()
        self._from, self._to = open(from_cli, "rb"), open(to_cli, "wb")  # noqa: SIM115
        _in_background(self._read_all)
        _in_background(self._write_all)

    def receive(self, seconds: float) -> bytes | None:
        """None once the CLI has gone. Raises `queue.Empty` if it has said nothing."""
        return self._inbox.get(timeout=seconds)

    def send(self, message: Mapping[str, Any]) -> None:
        self._outbox.put(message)

    def hang_up(self) -> None:
        self._outbox.put(None)

    def _read_all(self) -> None:
        try:
            self._inbox.put(OPEN)
            while message := self._read():
                self._inbox.put(message)
        finally:
            self._inbox.put(None)

    def _read(self) -> bytes:
        return self._from.readline(LONGEST_LINE)

    def _write_all(self) -> None:
        with contextlib.suppress(BrokenPipeError), self._to:
            for message in iter(self._outbox.get, None):
                self._to.write(self._packed(json.dumps(message).encode()))
                self._to.flush()

    def _packed(self, body: bytes) -> bytes:
        return body + b"\n"


class Frames(Lines):
    """Each message behind a Content-Length header."""

    def _read(self) -> bytes:
        if header := re.match(rb"Content-Length: (\d{1,8})\s", line := super()._read()):
            self._from.readline(2)
            return self._from.read(int(header[1])) or line
        return line

    def _packed(self, body: bytes) -> bytes:
        return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Http(Lines):
    """opencode's server, worded as JSON-RPC: a request's method is such as `POST /session`."""

    def __init__(self, from_cli: int, to_cli: int, job: Job, login: str) -> None:
        self._job, self._port = job, 0
        self._spare: list[socket.socket] = []
        credentials = base64.b64encode(login.encode()).decode()
        self._headers = {
            "Authorization": f"Basic {credentials}",
            "Content-Type": "application/json",
        }
        super().__init__(from_cli, to_cli)

    def _read_all(self) -> None:
        while line := self._read():
            listening = re.search(rb"listening on http://127\.0\.0\.1:(\d+)", line)
            if listening and not self._port:
                self._port = int(listening[1])
                _in_background(self._read_events)
        self._inbox.put(None)

    def _read_events(self) -> None:
        try:
            with contextlib.suppress(OSError, http.client.HTTPException, ValueError):
                stream = self._request("GET", "/event", None)
                while line := stream.readline(LONGEST_LINE):
                    match line.startswith(b"data:") and json.loads(line[5:]):
                        case {"type": "server.connected"}:
                            self._inbox.put(OPEN)
                        case {"type": kind, "properties": params} if kind != "server.heartbeat":
                            self._pass_on(method=kind, params=params)
        finally:
            self._inbox.put(None)

    def _write_all(self) -> None:
        for message in iter(self._outbox.get, None):
            verb, path = message["method"].split()
            try:
                body = None if verb == "GET" else json.dumps(message["params"])
                with self._request(verb, path, body) as response:
                    status, answer = response.status, json.loads(response.read() or "{}")
            except (OSError, http.client.HTTPException, ValueError) as error:
                status, answer = 599, {"message": str(error)}
            if status < 300:
                self._pass_on(id=message["id"], result=answer)
            else:
                self._pass_on(id=message["id"], error={**answer, "code": status})
        self._inbox.put(None)  # It never ends by itself.

    def _pass_on(self, **message: object) -> None:
        self._inbox.put(json.dumps(message).encode())

    def _request(self, verb: str, path: str, body: str | None) -> http.client.HTTPResponse:
        connection = http.client.HTTPConnection("127.0.0.1", self._port)
        if self._job.is_confined():
            self._spare = self._spare or sockets_inside(str(self._job.folder), ["127.0.0.1"] * 16)
            connection.sock = self._spare.pop()
            connection.sock.connect(("127.0.0.1", self._port))
        connection.request(verb, path, body, {**self._headers, "Connection": "close"})
        return connection.getresponse()


def _in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=work, daemon=True).start()
