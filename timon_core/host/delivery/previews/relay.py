"""Serves a preview's link, and ends the preview when it is idle or never listens.

It runs in the keeper, in the job's folder, and uses the standard library alone.
"""

import asyncio
import contextlib
import errno
import json
import secrets
import socket
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from timon_core.host.confinement.inner_network import sockets_inside
from timon_core.host.confinement.proxy import Stream, send_head
from timon_core.host.folder_removal import remove_folder
from timon_core.rules.delivery import preview_links as links

_TO_SEND_HEAD = 30  # Seconds.
_SOCKETS_AT_ONCE = 32  # Going inside takes a fork, and one page may ask for hundreds of modules.


class Relay:
    def __init__(self, order: Mapping[str, Any], *, confined: bool) -> None:
        self._order, self._confined = order, confined
        self._listeners = _listen()
        self._port = self._listeners[0].getsockname()[1]
        self._host = links.host_of(secrets.token_hex(16), self._port)
        # Where it can be the same, a page that builds an address from $PORT finds the link.
        self.app_port = self._port if confined else _free_port()
        self._spare: dict[str, list[socket.socket]] = {"127.0.0.1": [], "::1": []}
        self._used = time.monotonic()

    def start(self) -> None:
        threading.Thread(target=lambda: asyncio.run(self._run()), daemon=True).start()

    def close(self) -> None:
        """Once the app has gone."""
        with contextlib.suppress(OSError):
            remove_folder(Path(self._order["copy"]))

    async def _run(self) -> None:
        try:
            for listener in self._listeners:
                await asyncio.start_server(self._attend, sock=listener, backlog=1024)
            _note("verdict", await self._watch())
        finally:
            Path("stop").touch()

    async def _watch(self) -> str:
        """Returns when the preview should end, with the cause."""
        order = self._order
        deadline = time.monotonic() + order["to_copy"]
        while not Path(order["copied_note"]).exists():
            if time.monotonic() > deadline:
                return "uncopied"
            await asyncio.sleep(0.05)
        deadline = time.monotonic() + order["to_listen"]
        while (app := await self._connect()) is None:
            if time.monotonic() > deadline:
                return "unreachable"
            await asyncio.sleep(0.2)
        app[1].close()
        self._used = time.monotonic()
        _note("link", json.dumps({"url": f"http://{self._host}/", "port": self._port}))
        while (left := self._used + order["idle"] - time.monotonic()) > 0:
            await asyncio.sleep(left)
        return "idle"

    async def _connect(self) -> Stream | None:
        """A server for `localhost` may have either address."""
        for address in self._spare:
            with contextlib.suppress(OSError), contextlib.ExitStack() as on_failure:
                made = on_failure.enter_context(self._socket(address))
                made.setblocking(False)
                await asyncio.get_running_loop().sock_connect(made, (address, self.app_port))
                on_failure.pop_all()
                return await asyncio.open_connection(sock=made)
        return None

    def _socket(self, address: str) -> socket.socket:
        if not self._confined:
            return socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET)
        if not self._spare[address]:
            self._spare[address] = sockets_inside(".", [address] * _SOCKETS_AT_ONCE)
        return self._spare[address].pop()

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        browser = reader, writer
        gone = OSError, EOFError, asyncio.LimitOverrunError
        with contextlib.closing(writer), contextlib.suppress(*gone):
            head = await asyncio.wait_for(_read_head(reader), _TO_SEND_HEAD)
            if reason := links.refusal(head, self._host):
                await _answer(browser, "403 Forbidden", reason)
                return
            self._note_use()
            if (app := await self._connect()) is None:
                await _answer(browser, "502 Bad Gateway", "The app is not listening now.")
                return
            with contextlib.closing(app[1]):
                await self._exchange(head, browser, app)

    async def _exchange(self, head: Sequence[str], browser: Stream, app: Stream) -> None:
        send_head(app, *links.for_the_app(head))
        upload = asyncio.create_task(_pour(browser[0], app[1], self._note_use))
        try:
            while True:
                try:
                    head = await _read_head(app[0])
                except (OSError, EOFError, asyncio.LimitOverrunError):
                    return await _answer(browser, "502 Bad Gateway", "The app gave no HTTP answer.")
                send_head(browser, *links.for_the_browser(head, self._host, self.app_port))
                if not links.is_followed_by_another(head):
                    return await _pour(app[0], browser[1], lambda: None)
        finally:
            upload.cancel()

    def _note_use(self) -> None:
        self._used = time.monotonic()


def _listen() -> list[socket.socket]:
    """A browser tries both loopbacks, so someone else who held the other would learn the name."""
    while True:
        first = socket.create_server(("127.0.0.1", 0))
        try:
            address = "::1", first.getsockname()[1]
            return [first, socket.create_server(address, family=socket.AF_INET6)]
        except OSError as error:
            if error.errno != errno.EADDRINUSE:  # The machine has no IPv6.
                return [first]
            first.close()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _note(name: str, text: str) -> None:
    (draft := Path(f"{name}.new")).write_text(text)
    draft.replace(name)


async def _read_head(reader: asyncio.StreamReader) -> list[str]:
    return (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")[:-2]


async def _answer(browser: Stream, status: str, text: str) -> None:
    headers = "Content-Type: text/plain", f"Content-Length: {len(text) + 1}", "Connection: close"
    send_head(browser, f"HTTP/1.1 {status}", *headers)
    browser[1].write(f"{text}\n".encode())
    await browser[1].drain()


async def _pour(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, on_data: Callable[[], None]
) -> None:
    """When either side leaves, so does the other."""
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(1 << 18):
            on_data()
            writer.write(data)
            await writer.drain()
