"""From HOST:PORT to sockets that listen."""

import contextlib
import errno
import re
import socket
from collections.abc import Iterator
from typing import NamedTuple

from timon_core import InvalidInput, Unavailable
from timon_core.rules.errors import show

_ADDRESS = re.compile(r"(?:\[([0-9A-Fa-f:.]+)\]|([A-Za-z0-9.-]+)):([0-9]{1,5})")
# The loopback address on which a socket bound to the key can be reached.
_LOOPBACK = {"127.0.0.1": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::1": "::1", "::": "::1"}


class Listening(NamedTuple):
    descriptors: list[int]
    url: str
    loopback_url: str


def host_and_port(bind: str) -> tuple[str, int]:
    found = _ADDRESS.fullmatch(bind.strip())
    if not found or int(found[3]) > 65535:
        raise InvalidInput(
            f"{show(bind)} is not an address to listen on.",
            "Give HOST:PORT, such as 127.0.0.1:3010 or [::1]:3010. Port 0 takes a free one.",
        )
    return found[1] or found[2], int(found[3])


@contextlib.contextmanager
def listen(bind: str) -> Iterator[Listening]:
    """Agents come by loopback, so an address that lacks it gets a second socket there."""
    with contextlib.ExitStack() as stack:
        sockets = [stack.enter_context(_open(*host_and_port(bind)))]
        host, port, *_ = sockets[0].getsockname()
        if host not in _LOOPBACK:
            sockets += [stack.enter_context(_open("127.0.0.1", port))]
        yield Listening(
            descriptors=[each.fileno() for each in sockets],
            url=f"http://{_joined(host, port)}",
            loopback_url=f"http://{_joined(_LOOPBACK.get(host, '127.0.0.1'), port)}",
        )


def _open(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=socket.SOMAXCONN)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Unavailable(
                f"{_joined(host, port)} is in use.",
                "Stop what listens there, perhaps another `timon serve`, or --bind another port.",
            ) from None
        reason = str(error.strerror).partition(" (while")[0]
        raise InvalidInput(
            f"Timon cannot listen on {_joined(host, port)}: {reason}.",
            "Give an address of this machine and a port from 1024 up, such as 127.0.0.1:3010.",
        ) from None


def _joined(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
