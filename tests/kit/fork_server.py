"""A real gunicorn for each test, forked from one process that has loaded the app's code."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.kit.server import Server

PROGRAM = Path(__file__).with_name("fork_server_process.py")


class ForkServer:
    """It runs one gunicorn at a time."""

    def __init__(self):
        self._line, theirs = socket.socketpair()
        self._answers = self._line.makefile()
        with theirs:
            self._process = subprocess.Popen([sys.executable, "-P", PROGRAM], stdin=theirs)

    @contextlib.contextmanager
    def gunicorn(self, home, *options):
        """The app with no engine. It listens in the caller's network."""
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            tempfile.NamedTemporaryFile("a") as output,
        ):
            order = {"options": options, "env": {**os.environ, "TIMON_HOME": str(home)}}
            files = [listener.fileno(), output.fileno()]
            socket.send_fds(self._line, [json.dumps(order).encode()], files)
            pid = int(self._answers.readline())
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            listener.close()  # If gunicorn fails to start, a request fails and does not hang.
            try:
                server = Server(None, url, home, Path(output.name))
                assert server.request("GET", "/api/health").status == 200
                yield server
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
                assert self._answers.readline() == "ended\n"
                print(Path(output.name).read_text())  # pytest shows it when the test has failed.

    def close(self):
        self._answers.close()
        self._line.close()
        self._process.wait()
