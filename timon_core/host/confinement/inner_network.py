"""A keeper's hold on the network inside the wall. It uses the standard library alone.

The keeper stays outside. It makes its sockets inside, and keeps them.
"""

from __future__ import annotations

import contextlib
import ctypes
import fcntl
import os
import select
import signal
import socket
import struct
import threading

from timon_core.rules.confinement.network import PROXY_PORT, TIMON_PORT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_NS_GET_USERNS, _SIOCSIFADDR, _IP_FREEBIND = 0xB701, 0x8916, 15
_MOST_SERVER_STARTS = 5


class InnerNetwork:
    """`wall["browser"]` names the file in which Chromium gives its port, and its turns' folder."""

    def __init__(self, wall: dict[str, Any], folder: str) -> None:
        self._wall, self._folder = wall, folder
        self._server: int | None = None
        self._closed = False

    def open(self, pid: int) -> None:
        """Listen in the network of this process."""
        wall = self._wall
        routes = [route for route in wall["routes"] if ":" not in route[0] or _has_ipv6()]
        addresses = [("127.0.0.1", PROXY_PORT), *((at, port) for at, (_, port) in routes)]
        addresses += [("127.0.0.1", TIMON_PORT)] * bool(wall["server"])
        with open("inside", "w") as note:
            note.write(f"{pid} {os.stat(f'/proc/{pid}/ns/net').st_ino}")
        listeners = sockets_inside(".", [at for at, _ in addresses])
        for number, (listener, (at, port)) in enumerate(zip(listeners, addresses, strict=True)):
            if not at.startswith(("127.", "::")):
                request = struct.pack("16sH2x4s16x", b"lo:%d" % number, 2, socket.inet_aton(at))
                fcntl.ioctl(listener, _SIOCSIFADDR, request)
            listener.setsockopt(socket.SOL_IP, _IP_FREEBIND, 1)  # Its loopback may not be up yet.
            listener.bind((at, port))
            listener.listen(socket.SOMAXCONN)
        if wall["server"]:
            threading.Thread(target=self._serve, args=[listeners.pop()], daemon=True).start()
        targets = [None, *(host for _, host in routes)]
        doors: dict[socket.socket, Any] = dict(zip(listeners, targets, strict=True))
        if wall["browser"]:
            doors[outside := socket.create_server(("127.0.0.1", 0))] = "devtools"
            with open("devtools", "w") as note:
                note.write(str(outside.getsockname()[1]))
        threading.Thread(target=self._relay, args=[doors], daemon=True).start()

    def _relay(self, doors: dict[socket.socket, Any]) -> None:
        select.select([*doors], [], [])  # Most jobs never call, and asyncio is slow to import.
        from timon_core.host.confinement import proxy

        proxy.serve(self._wall, doors)

    def _serve(self, listener: socket.socket) -> None:
        """Timon's API, for this turn. It ends with its input, so also with a killed keeper."""
        argv, env = self._wall["server"]["argv"], self._wall["server"]["env"]
        with listener:
            for _ in range(_MOST_SERVER_STARTS):
                select.select([listener], [], [])
                import subprocess

                if self._closed:
                    return
                server = subprocess.Popen(
                    [*argv, str(listener.fileno())],
                    env={**env, "TIMON_RUN": self._folder},
                    cwd="/",
                    stdin=subprocess.PIPE,
                    pass_fds=[listener.fileno()],
                    start_new_session=True,
                )
                self._server = server.pid
                with server:
                    server.wait()
                self._server = None

    def close(self) -> None:
        """Once nobody is left to answer. Every write of the server's is a transaction."""
        self._closed = True
        if server := self._server:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(server, signal.SIGKILL)


def sockets_inside(job_folder: str, addresses: Sequence[str]) -> list[socket.socket]:
    """New sockets for these addresses, in a job's network. Only a child may enter it, for good."""
    with open(f"{job_folder}/inside") as note:
        pid, inode = note.read().split()
    ours, theirs = socket.socketpair()
    with ours, open(f"/proc/{pid}/ns/net", "rb") as network:
        with theirs:
            if os.fstat(network.fileno()).st_ino != int(inode):
                raise ProcessLookupError(f"The job in {job_folder} has ended.")
            if os.fork() == 0:
                _make_and_send(network.fileno(), addresses, theirs)
        said, descriptors, *_ = socket.recv_fds(ours, 1000, len(addresses))
    if not descriptors:
        raise OSError(f"Its network cannot be entered: {said.decode()}")
    return [socket.socket(fileno=each) for each in descriptors]


def _make_and_send(network: int, addresses: Sequence[str], channel: socket.socket) -> None:
    try:
        libc = ctypes.CDLL(None, use_errno=True)
        for namespace in (fcntl.ioctl(network, _NS_GET_USERNS), network):
            if libc.setns(namespace, 0):
                raise OSError(os.strerror(ctypes.get_errno()))
        made = [socket.socket(socket.AF_INET6 if ":" in at else socket.AF_INET) for at in addresses]
        socket.send_fds(channel, [b"."], [each.fileno() for each in made])
    except OSError as error:
        channel.send(str(error).encode())
    finally:
        os._exit(0)


def _has_ipv6() -> bool:
    return os.path.exists("/proc/net/if_inet6")
