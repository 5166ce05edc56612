"""Requests that leave with nobody watching. They go to public addresses, or those of a setting."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from timon_core.host.http import Response, addresses_of, send
from timon_core.rules.access.network_addresses import Origin, check_reachable, origin_of
from timon_core.rules.access.settings import Settings


def reachable(url: str, settings: Settings) -> Origin:
    """By the address's text alone, so it can be asked inside a transaction."""
    origin = origin_of(url)
    check_reachable(origin, settings.private_addresses)
    return origin


def request(
    method: str,
    url: str,
    settings: Settings,
    *,
    headers: Mapping[str, str],
    body: str | None = None,
    enough: int = 0,
) -> Response:
    origin, parts = reachable(url, settings), urlsplit(url)
    check_reachable(origin, settings.private_addresses, addresses_of(origin))
    path = parts._replace(scheme="", netloc="", fragment="").geturl()
    return send(method, origin, path, headers=headers, body=body, seconds=20, enough=enough)
