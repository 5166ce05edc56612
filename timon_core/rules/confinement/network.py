"""Which hosts a confined process may reach.

The keeper imports this file, so it uses the standard library alone.
"""

import ipaddress
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

# Inside the wall. They lie above the ports that the kernel hands out, and no suite favours them.
PROXY_PORT, TIMON_PORT = 61080, 61081
PUBLIC_WEB = ("*:80", "*:443")

_HOST = re.compile(
    r"(?:(?P<scheme>[a-z][a-z0-9+]*)://(?:[^/@]*@)?)?"
    r"(?:\[(?P<six>[0-9a-f:.]+)\]|(?P<name>\*|(?:\*\.)?[a-z0-9_-]+(?:\.[a-z0-9_-]+)*)\.?)"
    r"(?::(?P<port>[0-9]{1,5}))?(?(scheme)(?:[/?#].*)?|/?)"
)
_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}
_GLOBAL_IPV6 = ipaddress.ip_network("2000::/3")

Address = ipaddress.IPv4Address | ipaddress.IPv6Address


class Host(NamedTuple):
    """A name or an address, which may be `*` or `*.NAME`. With no port, it means every port."""

    name: str
    port: int | None = None

    def __str__(self) -> str:
        name = f"[{self.name}]" if ":" in self.name else self.name
        return name if self.port is None else f"{name}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        address = address_of(self.name)
        return address.is_loopback if address else self.name == "localhost"

    def covers(self, target: "Host") -> bool:
        wild = self.name.startswith("*") and target.name.endswith(self.name[1:])
        return (wild or self.name == target.name) and self.port in (None, target.port)


@lru_cache(maxsize=1024)
def host_of(text: str) -> Host | None:
    """From HOST, HOST:PORT or a URL."""
    if (found := _HOST.fullmatch(text.strip().lower())) is None:
        return None
    name = found["six"] or found["name"]
    port = int(found["port"]) if found["port"] else _PORTS.get(found["scheme"])
    address = address_of(name)
    if (found["six"] and not address) or (port is not None and not 0 < port < 1 << 16):
        return None
    return Host(str(address or name), port)


def hosts_of(texts: Iterable[str]) -> list[Host]:
    return [*dict.fromkeys(filter(None, map(host_of, texts)))]


@lru_cache(maxsize=1024)
def address_of(name: str) -> Address | None:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_public(address: Address) -> bool:
    """Not this machine, a link-local address or a private network."""
    # The other IPv6 ranges, and 6to4, can carry any IPv4 address inside.
    if address.version == 6 and (address not in _GLOBAL_IPV6 or address.sixtofour):
        return False
    return address.is_global and not address.is_multicast


class Access(NamedTuple):
    named: Sequence[Host]  # By a person, or by Timon.
    public: Sequence[Host] = ()  # By a repository, which agents write: never a private address.

    def may_look_up(self, target: Host) -> bool:
        """Asked first, since even a look-up carries data out."""
        return any(each.covers(target) for each in (*self.named, *self.public))

    def may_connect(self, target: Host, resolved: str) -> bool:
        """Whether `target` may be reached at this one of its addresses.

        A private one must be named, itself or by that very name. A name never stands for this
        machine or a link-local address, such as a cloud's metadata service.
        """
        address = address_of(resolved)
        if address is None or not self.may_look_up(target):
            return False
        exact = [each for each in self.named if not each.name.startswith("*")]
        if is_public(address) or any(e.covers(Host(str(address), target.port)) for e in exact):
            return True
        if not any(each.covers(target) for each in exact):
            return False
        if address.is_loopback:
            return target.is_loopback
        return not (address.is_link_local or address.is_unspecified or address.is_multicast)


def direct_routes(hosts: Iterable[Host]) -> list[tuple[str, Host]]:
    """For clients that know no proxy: each host with a port, after its address inside the wall."""
    routes: list[tuple[str, Host]] = []
    stand_ins: dict[str, str] = {}
    for host in dict.fromkeys(hosts):
        address = address_of(host.name)
        if host.port is None or host.name.startswith("*"):
            continue
        if host.name == "localhost":
            routes += [("127.0.0.1", host), ("::1", host)]
        elif address is None:
            own = stand_ins.setdefault(host.name, f"127.61.0.{len(stand_ins) + 1}")
            routes += [(own, host)]
        elif address.version == 4 or address.is_loopback:
            routes += [(host.name, host)]
    return [*{(inside, host.port): (inside, host) for inside, host in routes}.values()]
