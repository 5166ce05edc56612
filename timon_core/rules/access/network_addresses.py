"""Addresses, judged by their text alone. No name is looked up."""

import ipaddress
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from attrs import evolve

from timon_core.rules.actions import Hint, action
from timon_core.rules.confinement import network
from timon_core.rules.errors import Forbidden, InvalidInput, show
from timon_core.rules.lazy import frozen

_PORTS = {"http": 80, "https": 443}
_HOST = r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f]*:[0-9a-f:.]+"
# As in 2130706433 or 0x7f.1, which browsers and C libraries read as an IPv4 address.
_ENDS_IN_A_NUMBER = r"(.*\.)?([0-9]+|0x[0-9a-f]*)"
_LOCAL_ENDINGS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


@frozen
class Origin:
    """Where a request goes."""

    scheme: str
    host: str
    port: int

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.authority}"

    def __str__(self) -> str:
        return self.url.removeprefix("https://")

    @property
    def is_public(self) -> bool:
        """Not this machine, a link-local address or a private network."""
        try:
            address = ipaddress.ip_address(self.host)
        except ValueError:
            return "." in self.host and not self.host.endswith(_LOCAL_ENDINGS)
        return network.is_public(address)


def origin_of(url: str) -> Origin:
    """Refuses whatever two programs might read as two different places."""
    if re.match(r"[^/]*/*[^/?#]*@", url):
        raise InvalidInput(
            "The address holds a user name or a password.", "Send credentials in a header."
        )
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").removesuffix(".")
        port = _PORTS[parts.scheme] if parts.port is None else parts.port
        if ":" in host or re.fullmatch(_ENDS_IN_A_NUMBER, host):
            host = str(ipaddress.ip_address(host))
        plain = parts.scheme in _PORTS and port and re.fullmatch(_HOST, host)
    except (KeyError, ValueError):
        plain = False
    if not plain or not re.fullmatch(r"[!-\[\]-~]+", url):
        raise InvalidInput(
            f"{show(url)} is not a plain http or https address.",
            "Give one like https://example.com/path, in ASCII and without spaces.",
        )
    return Origin(parts.scheme, host, port)


def origin_named(host: str) -> Origin:
    """From `example.com`, `example.com:8443` or `http://example.com`. The default is https."""
    url = host if "://" in host else f"https://{host}"
    origin = origin_of(url)
    if re.search(r"[/?#]", url.partition("://")[2].removesuffix("/")):
        raise InvalidInput(f"{show(host)} is more than a host.", f"Give {origin}, with no path.")
    return origin


def read_origins(text: str) -> str:
    """The value of the setting `private_addresses`."""
    words = [word for word in re.split(r"[\s,]+", text) if word and word != "none"]
    return ",".join(dict.fromkeys(origin_named(word).url for word in words)) or "none"


def check_reachable(origin: Origin, allowed: str, resolved: Sequence[str] = ()) -> None:
    """Only over https: its certificate stops a name that turns private once it has been checked."""
    if origin.url in allowed.split(","):
        return
    inside = [host for host in resolved if not evolve(origin, host=host).is_public]
    if not origin.is_public or origin.scheme != "https" or inside:
        what = f"stands for {inside[0]}, which is" if inside else "is"
        cure = "Give one that is, or have an admin add it to the setting private_addresses"
        add = action("config.set", key="private_addresses", value=origin.url)
        hint = Hint("{}: {}.", cure, add) if allowed == "none" else f"{cure}."
        raise Forbidden(f"{origin.url} {what} not a public https address.", hint)
