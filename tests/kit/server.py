"""Real servers on a free loopback port: bare gunicorn, and `timon serve`."""

import contextlib
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.kit.clock import wait_for
from timon_core import Timon


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    json: object


class Server:
    """A running server. Requests carry a token of the owner's unless they say otherwise."""

    def __init__(self, process, url, home, output):
        self.process, self.url, self.home, self._output = process, url, home, output
        with Timon.open(home) as timon:
            self.token = timon.tokens.create().token

    def connect(self):
        return Timon.connect(self.url, self.token)

    @contextlib.contextmanager
    def open(self, method, path, body=None, headers=()):
        """The response, still unread. A dict is sent as JSON, and a header of None is not sent."""
        headers = {"Authorization": f"Bearer {self.token}", **dict(headers)}
        headers = {name: value for name, value in headers.items() if value is not None}
        body = json.dumps(body) if isinstance(body, dict) else body
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=90)
        with contextlib.closing(connection):
            connection.request(method, path, body, headers)
            with connection.getresponse() as response:
                yield response

    def request(self, method, path, body=None, headers=()):
        with self.open(method, path, body, headers) as response:
            return Answer(response.status, response.headers, json.loads(response.read() or "null"))

    def output(self):
        return self._output.read_text()


@contextlib.contextmanager
def gunicorn(home, *options, app="timon_http:create_app()"):
    """The app with no engine. By default it has one worker with eight threads."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = ["gunicorn", f"--bind=fd://{listener.fileno()}", "--no-control-socket"]
        command += [*(options or ["--threads=8"]), app]
        with _running(command, home, pass_fds=[listener.fileno()]) as (process, output):
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            listener.close()  # If gunicorn fails to start, a request fails and does not hang.
            yield _once_up(Server(process, url, home, output))


@contextlib.contextmanager
def timon_serve(home, bind="127.0.0.1:0"):
    with _running(["timon_cli", "serve", "--bind", bind], home) as (process, output):
        wait_for(lambda: "token create" in output.read_text() or process.poll() is not None)
        url = re.search(r"http://\S+", output.read_text())
        assert url, output.read_text()
        yield _once_up(Server(process, url[0], home, output))


def _once_up(server):
    assert server.request("GET", "/api/health").status == 200, server.output()
    return server


@contextlib.contextmanager
def _running(command, home, **options):
    with tempfile.NamedTemporaryFile("a") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", *command],
            env={**os.environ, "TIMON_HOME": str(home)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            **options,
        )
        try:
            yield process, Path(output.name)
        finally:
            process.terminate()
            process.wait(90)
            print(Path(output.name).read_text())  # pytest shows it when the test has failed.
