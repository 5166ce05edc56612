"""Talking to a running Chromium, and the MCP server through which agents do."""

import base64
import json
import shutil
import subprocess
from contextlib import closing
from typing import Any, NamedTuple

from timon_core.rules.errors import Unavailable

_SERVER, _RELEASE = "chrome-devtools-mcp", "1.13.0"
_PATIENCE = 20  # Seconds.


class DevTools(NamedTuple):
    port: int
    path: str  # Of this one start, so that a port that is used again leads nowhere else.

    def tabs(self) -> list[dict[str, str]]:
        """The one that was last in front comes first."""
        import http.client

        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, _PATIENCE)) as web:
                web.request("GET", "/json/list")
                return [each for each in json.load(web.getresponse()) if each["type"] == "page"]
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise _silent(error) from error

    def screenshot(self) -> bytes:
        if not (tabs := self.tabs()):
            raise Unavailable("The browser has no page open.", "Ask an agent to open one.")
        shot = self._call(f"/devtools/page/{tabs[0]['id']}", "Page.captureScreenshot")
        return base64.b64decode(shot["data"])

    def close(self) -> None:
        self._call(self.path, "Browser.close")

    def mcp_server(self, program: list[str]) -> dict[str, Any]:
        flags = ["--no-usage-statistics", "--no-performance-crux"]
        return {
            "type": "stdio",
            "command": program[0],
            "args": [*program[1:], f"--wsEndpoint={self._url(self.path)}", *flags],
            "env": {
                "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
                "npm_config_update_notifier": "false",
            },
        }

    def _url(self, path: str) -> str:
        return f"ws://127.0.0.1:{self.port}{path}"

    def _call(self, path: str, method: str) -> Any:
        from websockets import WebSocketException
        from websockets.sync.client import connect

        try:
            with connect(self._url(path), proxy=None, max_size=None) as socket:
                socket.send(json.dumps({"id": 1, "method": method}))
                reply = json.loads(socket.recv(_PATIENCE))
        except (OSError, WebSocketException) as error:
            raise _silent(error) from error
        if "error" in reply:
            raise _silent(reply["error"]["message"])
        return reply["result"]


def _silent(cause: object) -> Unavailable:
    return Unavailable(
        f"The browser gave no answer: {cause}.", "Try again, or stop and start the browser."
    )


def server_program() -> list[str] | None:
    """An installed server is preferred, since npx needs the network the first time."""
    if not shutil.which("node"):
        return None
    if installed := shutil.which(_SERVER):
        return [installed]
    npx = shutil.which("npx")
    return [npx, "--yes", "--prefer-offline", f"{_SERVER}@{_RELEASE}"] if npx else None


def node_version() -> str | None:
    """None if the server cannot be run at all."""
    if server_program() is None:
        return None
    return subprocess.run(["node", "--version"], capture_output=True, text=True).stdout.strip()
