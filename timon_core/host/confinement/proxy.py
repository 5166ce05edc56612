"""The way out of the wall. It runs in the keeper, and uses the standard library alone."""

import asyncio
import base64
import contextlib
import re
import socket
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from timon_core.host.confinement.denied import note
from timon_core.host.confinement.inner_network import sockets_inside
from timon_core.host.confinement.project_mirrors import mirrors_from
from timon_core.rules.confinement.network import Access, Host, address_of, host_of, hosts_of

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_TO_CONNECT = 30  # Seconds.
_REQUEST = re.compile(r"([A-Z]+) (http://[^/?#\s]+|[^/\s]+)(\S*) (HTTP/1\.[01])")
_OWN_HEADERS = ("proxy-authorization", "proxy-connection", "connection", "keep-alive")


class _Refused(Exception):
    def __init__(self, status: int, reason: str) -> None:
        # Of a tunnel that is refused, a client shows the first line at most.
        self.reply = (
            f"HTTP/1.1 {status} {reason}\r\nContent-Type: text/plain\r\nConnection: close\r\n"
            f"Content-Length: {len(reason) + 1}\r\n\r\n{reason}\n"
        ).encode("ascii", errors="replace")


def serve(wall: Mapping[str, Any], doors: Mapping[socket.socket, Any]) -> None:
    """Each listener leads to its one host, to the browser, or with None to the proxy."""

    async def forever() -> None:
        proxy = _Proxy(wall)
        servers = [
            await asyncio.start_server(partial(proxy.attend, to), sock=door, backlog=1024)
            for door, to in doors.items()
        ]
        await servers[0].serve_forever()

    asyncio.run(forever())


class _Proxy:
    def __init__(self, wall: Mapping[str, Any]) -> None:
        named, public, unmentioned = (
            [Host(*each) for each in wall[key]] for key in ("named", "public", "unmentioned")
        )
        self._access, self._unmentioned = Access(named, public), Access(unmentioned)
        self._proxies, self._browser = wall["proxies"], wall["browser"]
        self._project = wall["project"] or "SLUG"
        self._project_settings = wall["project_settings"]

    async def attend(
        self, to: Any, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        client = reader, writer
        gone = OSError, EOFError, ValueError, asyncio.LimitOverrunError
        with contextlib.closing(writer), contextlib.suppress(*gone):
            try:
                if to is None:
                    await self._forward(client)
                elif to == "devtools":
                    port = Path(self._browser["port_file"]).read_text().split()[0]
                    await _join(client, await _into(".", int(port)))
                else:
                    target = Host(*to)
                    await _join(client, await _connect(target, await self._addresses(target)))
            except _Refused as refused:
                if to is None:
                    writer.write(refused.reply)
                    await writer.drain()

    async def _forward(self, client: Stream) -> None:
        head = (await client[0].readuntil(b"\r\n\r\n")).decode("latin-1")
        first, *headers = head.split("\r\n")[:-2]
        request = _REQUEST.fullmatch(first)
        target = host_of(request[2]) if request else None
        if not request or not target or target.port is None or "*" in target.name:
            raise _Refused(400, "Timon's proxy takes CONNECT HOST:PORT, or a whole http URL")
        method, _, path, version = request.groups()
        server, upstream = await self._reach(target, "https" if method == "CONNECT" else "http")
        with contextlib.closing(server[1]):
            if method == "CONNECT":
                if upstream is None:
                    client[1].write(b"HTTP/1.1 200 Connected\r\n\r\n")
                else:  # Its answer is the client's.
                    send_head(server, f"CONNECT {target} HTTP/1.1", f"Host: {target}", *upstream)
                    answer = await server[0].readuntil(b"\r\n\r\n")
                    client[1].write(answer)
                    if not re.match(rb"HTTP/\S+ 2", answer):
                        return
                await _join(client, server)
                return
            fields = {k.lower(): v.strip() for k, _, v in (h.partition(":") for h in headers)}
            kept = [each for each in headers if each.partition(":")[0].lower() not in _OWN_HEADERS]
            kept += [f"Connection: {'upgrade' if 'upgrade' in fields else 'close'}"]
            if upstream is None:
                send_head(server, f"{method} {path or '/'} {version}", *kept)
                await _join(client, server)
                return
            # A second request would go to whatever host it names, so only this one's body follows.
            if "transfer-encoding" in fields:
                raise _Refused(411, "Through your own proxy, plain http needs a Content-Length")
            send_head(server, f"{method} http://{target}{path or '/'} {version}", *kept, *upstream)
            server[1].write(await client[0].readexactly(int(fields.get("content-length", 0))))
            await _pour(server[0], client[1])

    async def _reach(self, target: Host, scheme: str) -> tuple[Stream, list[str] | None]:
        """A stream to the target, or to the user's proxy with the headers that it is owed."""
        if (
            self._browser
            and target.is_loopback
            and not self._access.may_connect(target, "127.0.0.1")
        ):
            for turn in sorted(Path(self._browser["turns"]).glob("*"), reverse=True):
                with contextlib.suppress(OSError):
                    return await _into(str(turn), target.port or 0), None
        addresses = await self._addresses(target)
        if (url := self._users_proxy(target, scheme)) is None:
            return await _connect(target, addresses), None
        proxy = urlsplit(url if "://" in url else f"http://{url}")
        if proxy.scheme not in ("http", "https"):
            raise _Refused(502, f"Timon cannot go through a {proxy.scheme} proxy. Name an http one")
        at = Host(proxy.hostname or "", proxy.port or (443 if proxy.scheme == "https" else 80))
        login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode())
        headers = [f"Proxy-Authorization: Basic {login.decode()}"] if proxy.username else []
        return await _connect(at, [at.name], tls=proxy.scheme == "https"), headers

    def _users_proxy(self, target: Host, scheme: str) -> str | None:
        if scheme not in self._proxies or target.is_loopback:
            return None
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        bypassed = proxy_bypass_environment(str(target), self._proxies)
        return None if bypassed else str(self._proxies[scheme])

    async def _addresses(self, target: Host) -> list[str]:
        """Those that it may be reached at. Behind a proxy, a name may have none here."""
        if self._project_settings and not self._access.may_look_up(target):
            command, self._project_settings = self._project_settings, None  # Few jobs get here.
            public = [*self._access.public, *hosts_of(mirrors_from(command))]
            self._access = self._access._replace(public=public)
        if not self._access.may_look_up(target):
            raise self._denied(target)
        found = [target.name]
        if address_of(target.name) is None:
            look_up = asyncio.get_running_loop().getaddrinfo
            try:
                found = [
                    str(e[4][0]) for e in await look_up(target.name, 0, type=socket.SOCK_STREAM)
                ]
            except (OSError, UnicodeError):
                return []
        if allowed := [each for each in found if self._access.may_connect(target, each)]:
            return allowed
        raise self._denied(Host(found[0], target.port))

    def _denied(self, target: Host) -> _Refused:
        if not self._unmentioned.may_look_up(target):
            note("host", str(target))
        cure = (
            f"timon project update {self._project} --allow-host {str(target).removesuffix(':443')}"
        )
        return _Refused(
            403, f"Timon's confinement refused {target}. A person allows it with `{cure}`"
        )


async def _connect(target: Host, addresses: list[str], *, tls: bool = False) -> Stream:
    """To an address that was judged: a second look-up could give another."""
    failure: object = "its name is not known"
    for address in addresses:
        try:
            opening = asyncio.open_connection(address, target.port, ssl=tls or None)
            return await asyncio.wait_for(opening, _TO_CONNECT / len(addresses) + 2)
        except OSError as error:
            failure = error.strerror or "it did not answer"
    raise _Refused(502, f"{target} is allowed, and cannot be reached: {failure}")


async def _into(job_folder: str, port: int) -> Stream:
    """To a port on the loopback of a confined job. A server for `localhost` may have either."""
    for address in ("127.0.0.1", "::1"):
        (inner,) = sockets_inside(job_folder, [address])
        inner.setblocking(False)
        try:
            await asyncio.get_running_loop().sock_connect(inner, (address, port))
            return await asyncio.open_connection(sock=inner)
        except OSError:
            inner.close()
    raise ConnectionRefusedError


def send_head(stream: Stream, *lines: str) -> None:
    stream[1].write("".join(f"{line}\r\n" for line in (*lines, "")).encode("latin-1"))


async def _join(client: Stream, server: Stream) -> None:
    with contextlib.closing(server[1]):
        await asyncio.gather(_pour(client[0], server[1]), _pour(server[0], client[1]))


async def _pour(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    while data := await reader.read(1 << 18):
        writer.write(data)
        await writer.drain()
    if writer.can_write_eof():
        writer.write_eof()
    else:
        writer.close()
