"""The official SDK's client, for tests that are not async."""

import contextlib
import os
import sys
from unittest import mock

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth


class McpClient:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.protocol_version = client.session.protocol_version

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, tool, /, **arguments):
        return self.start(tool, **arguments).result()

    def start(self, tool, /, **arguments):
        """The call's future."""
        return self._portal.start_task_soon(self._client.call_tool, tool, arguments)


def over_stdio(*, mode="auto", server="timon", **variables):
    command = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "timon_cli", "mcp", "serve", "--server", server],
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
    )
    return _connected(Client(command, mode=mode))


def over_http(url, token, *, mode="auto", server="timon"):
    return _connected(Client(f"{url}/mcp/{server}", auth=BearerAuth(token), mode=mode))


@contextlib.contextmanager
def _connected(client):
    with (
        # After its own ten seconds it would settle for the older protocol, on a busy machine.
        mock.patch("mcp.client.session.DISCOVER_TIMEOUT_SECONDS", 120),
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(client),
    ):
        yield McpClient(portal, client)
