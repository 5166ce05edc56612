"""One HTTP request, within a time and a size. It follows no redirect."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from timon_core.rules.addresses import Origin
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
    """An object is sent as JSON. Reading stops once there are more than `enough` characters."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import httpx2

    # The client's own timeouts are for each read, so a server that drips would never meet them.
    async def exchange() -> Response:
        # A proxy would read a plain request, credential and all.
        client = httpx2.AsyncClient(timeout=None, trust_env=origin.scheme == "https")
        content: dict[str, Any] = {"json" if isinstance(body, dict) else "content": body}
        request = client.stream(method, origin.url + path, headers=headers, **content)
        async with asyncio.timeout(seconds), client, request as response:
            text = ""
            async for piece in response.aiter_text():
                if len(text := text + piece) > enough:
                    break
            return Response(response.status_code, text)

    try:
        with ThreadPoolExecutor(1) as thread:  # The caller's may have an event loop of its own.
            return thread.submit(asyncio.run, exchange()).result()
    except TimeoutError:
        raise Unavailable(
            f"{origin} had not answered in full after {seconds} s.",
            "It may have acted all the same. Check before you send the request again.",
        ) from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Unavailable(
            f"The request to {origin} failed: {str(error) or type(error).__name__}.",
            "Check that the service is up, and that this machine can reach it.",
        ) from None


def addresses_of(origin: Origin) -> list[str]:
    """What its name stands for here. Behind a proxy that may be nothing."""
    import socket

    try:
        return [str(found[4][0]) for found in socket.getaddrinfo(origin.host, origin.port)]
    except (OSError, UnicodeError):
        return []
