"""A pool on loopback: a real Temporal server, and `timon worker` processes."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.isolation import OUTER_ENVIRONMENT

INSTALLED = Path(__file__).parents[2] / ".temporal/bin"


def need_temporal(request):
    """Gives the program."""
    path = f"{INSTALLED}{os.pathsep}{request.config.stash[OUTER_ENVIRONMENT]['PATH']}"
    if not (program := shutil.which("temporal", path=path)) or not find_spec("temporalio"):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("Missing: Temporal's server, or the extra temporal. See docs/guides/remote.md.")
    return program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def temporal_server(program, folder):
    """Gives its address. It keeps its state in memory."""
    address, log = f"127.0.0.1:{(port := free_port())}", folder / "temporal.log"
    flags = ["--headless", "--ip", "127.0.0.1", "--port", str(port), "--log-level", "error"]
    flags += ["--namespace", "second"]
    with log.open("w") as output:
        server = subprocess.Popen(
            [program, "server", "start-dev", *flags],
            env={"HOME": str(folder)},
            stdout=output,
            stderr=output,
        )
    try:
        wait_for(lambda: address.split(":")[1] in log.read_text() or server.poll() is not None)
        assert server.poll() is None, log.read_text()
        yield address
    finally:
        server.kill()
        server.wait()


class Worker:
    def __init__(self, name, folder, flags, token):
        self.name, self.folder, self._log = name, folder, folder.with_suffix(".log")
        folder.mkdir(parents=True, exist_ok=True)
        kept = "TIMON_CONFINEMENT", "TIMON_WRITABLE_PATHS"
        env = {k: v for k, v in os.environ.items() if k in kept or not k.startswith("TIMON_")}
        command = [sys.executable, "-P", "-m", "timon_cli", "worker", *flags]
        with self._log.open("w") as output:
            self.process = subprocess.Popen(
                [*command, "--name", name, "--folder", folder],
                env=env | {"TIMON_TOKEN": token, "PYTHONUNBUFFERED": "1", "WORKER": name},
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def output(self):
        return self._log.read_text()

    def wait_until_ready(self):
        wait_for(lambda: "It offers" in self.output() or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.output()

    def kept(self):
        return list(self.folder.glob("kept/*"))

    def close(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        self.process.wait(60)


class Farm:
    """The pool `farm`. An agent finds its worker's name in WORKER, if the project passes it."""

    def __init__(self, timon, address, url, folder):
        self.address, self.url, self._folder, self.workers = address, url, folder, []
        self.token = timon.tokens.create(pool="farm").token
        timon.config.set("temporal_address", address)

    def hire(self, *names, slots=2):
        flags = ["--temporal", self.address, "--pool", "farm", "--url", self.url]
        flags += ["--slots", str(slots)]
        hired = [Worker(name, self._folder / name, flags, self.token) for name in names]
        self.workers += hired
        for worker in hired:
            worker.wait_until_ready()
        return hired

    def close(self):
        for worker in self.workers:
            worker.close()
            print(f"{worker.name}:\n{worker.output()}")  # pytest shows it when the test has failed.
