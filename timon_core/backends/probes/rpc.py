"""What the probes share: the program that they ask, and JSON-RPC with it."""

import itertools
import json
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import IO, Any, Protocol

from timon_core.backends.streams import event_of


class Cli(Protocol):
    """Raises `OSError` when it cannot start or takes too long."""

    @property
    def env(self) -> Mapping[str, str]: ...

    def output(self, *arguments: str) -> str: ...

    def talk(self, *arguments: str) -> AbstractContextManager[tuple[IO[bytes], IO[bytes]]]: ...


class Channel:
    """JSON messages, one on each line or else each behind a Content-Length header."""

    def __init__(self, pipes: tuple[IO[bytes], IO[bytes]], *, framed: bool = False) -> None:
        self._in, self._out = pipes
        self._framed = framed
        self._ids = itertools.count(1)

    def call(self, method: str, **params: object) -> Any:
        """The result, or None if the program refuses."""
        id = next(self._ids)
        self.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
        while True:
            match message := self.receive():
                case {"id": answered} if answered == id and "method" not in message:
                    return message.get("result")

    def send(self, message: Mapping[str, object]) -> None:
        body = json.dumps(message)
        text = f"Content-Length: {len(body)}\r\n\r\n{body}" if self._framed else f"{body}\n"
        try:
            self._in.write(text.encode())
        except BrokenPipeError:
            raise OSError("it ended without answering") from None

    def receive(self) -> Any:
        if not (line := self._out.readline()):
            raise OSError("it ended without answering")
        if header := re.match(rb"Content-Length: (\d{1,8})\s", line):
            self._out.readline()
            line = self._out.read(int(header[1]))
        return event_of(line.decode(errors="replace"))


def records(result: object, key: str) -> list[dict[str, Any]]:
    """The objects in a result's list, whatever shape the result turns out to have."""
    found = result.get(key) if isinstance(result, dict) else None
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def names(listed: list[dict[str, Any]], key: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each[key] for each in listed if isinstance(each.get(key), str)))
