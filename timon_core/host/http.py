"""One HTTP request, within a time and a size. It follows no redirect."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from timon_core.rules.access.network_addresses import Origin
from timon_core.rules.errors import Unavailable


class Response(NamedTuple):
    status: int
    text: str


def send(
    method: str,
    origin: Origin,
    path: str,
    *,
    headers: Mapping[str, str],
    body: str | dict[str, Any] | None,
    seconds: float,
    enough: int,
) -> Response:
    try:
        url = origin.url + path
        return exchange(method, url, headers=headers, body=body, seconds=seconds, enough=enough)
    except TimeoutError:
        raise Unavailable(
            f"{origin} had not answered in full after {seconds} s.",
            "It may have acted all the same. Check before you send the request again.",
        ) from None
    except ConnectionError as error:
        raise Unavailable(
            f"The request to {origin} failed: {error}.",
            "Check that the service is up, and that this machine can reach it.",
        ) from None


def exchange(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str],
    body: str | dict[str, Any] | None,
    seconds: float,
    enough: int,
) -> Response:
    """An object is sent as JSON. Reading stops once there are more than `enough` characters.

    Raises `TimeoutError`, or a `ConnectionError` whose text may quote the reply.
    """
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import httpx2

    # The client's own timeouts are for each read, so a server that drips would never meet them.
    async def whole() -> Response:
        # A proxy would read a plain request, credential and all.
        client = httpx2.AsyncClient(timeout=None, trust_env=url.startswith("https:"))
        content: dict[str, Any] = {"json" if isinstance(body, dict) else "content": body}
        request = client.stream(method, url, headers=headers, **content)
        async with asyncio.timeout(seconds), client, request as response:
            text = ""
            async for piece in response.aiter_text():
                if len(text := text + piece) > enough:
                    break
            return Response(response.status_code, text)

    try:
        with ThreadPoolExecutor(1) as thread:  # The caller's may have an event loop of its own.
            return thread.submit(asyncio.run, whole()).result()
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ConnectionError(str(error) or type(error).__name__) from error


def addresses_of(origin: Origin) -> list[str]:
    """What its name stands for here. Behind a proxy that may be nothing."""
    import socket

    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(origin.host, origin.port)]
    except (OSError, UnicodeError):
        return []
