"""A throwaway home, and the processes that work on it."""

import contextlib
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from timon_core import Timon

TIMON = Path(sys.executable).with_name("timon")


class Stage:
    """Its processes get none of this environment, so none can reach an agent CLI's account."""

    def __init__(self) -> None:
        self._stack = contextlib.ExitStack()
        self.folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory())).resolve()
        self.home = self.folder / "home"
        self.timon = self._stack.enter_context(Timon.open(self.home))
        # Agents are confined, as by default, and report through files here.
        self.timon.config.set("writable_paths", str(self.folder))
        self.env = {
            "PATH": f"{TIMON.parent}:{os.defpath}",
            "HOME": str(self.folder),
            "TIMON_HOME": str(self.home),
        }
        (self.folder / ".gitconfig").write_text("[user]\nname = Bench\nemail = b@example.com\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def run(self, *argv: object) -> str:
        words = list(map(str, argv))
        done = subprocess.run(words, env=self.env, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, f"{words[0]} failed: {done.stdout}{done.stderr}"
        return done.stdout

    def start(self, *argv: object, pass_fds: tuple[int, ...] = ()) -> subprocess.Popen[bytes]:
        """It is ended with the stage, and its errors go to the file `stderr`."""
        with (self.folder / "stderr").open("a") as errors:
            process = subprocess.Popen(
                list(map(str, argv)),
                env=self.env,
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                pass_fds=pass_fds,
            )
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process

    def start_engine(self) -> subprocess.Popen[bytes]:
        engine = self.start(TIMON, "run")
        self._stack.callback(self.timon.queue.stop)  # Agents would outlive it.
        wait_until(lambda: self.timon.queue.status().engine_running)
        return engine

    def serve(self, app: str) -> str:
        """Put a WSGI app behind one gunicorn worker, and give its address."""
        door = self._stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        options = ["--threads=8", "--no-control-socket", f"--pythonpath={Path(__file__).parent}"]
        bind = f"--bind=fd://{door.fileno()}"
        self.start(sys.executable, "-m", "gunicorn", bind, *options, app, pass_fds=(door.fileno(),))
        return f"http://127.0.0.1:{door.getsockname()[1]}"

    def hire(self, *argv: object) -> None:
        """Make this program the default backend, and that of the agent `worker`."""
        self.timon.backends.add("script", command=shlex.join(map(str, argv)), closes_on_exit=True)
        self.timon.config.set("default_backend", "script")
        self.timon.agents.create("worker", backend="script")

    def repository(self, name: str) -> Path:
        self.run("git", "init", "-q", "-b", "main", name)
        self.run("git", "-C", name, "commit", "-q", "--allow-empty", "-m", "Start")
        return self.folder / name

    def import_tasks(self, count: int) -> None:
        """Pending tasks in the project `acme`. Every fifth depends on the one before."""
        rows = (
            f"{n},Task {n},What it is for,{n - 1 if n % 5 == 0 else ''}"
            for n in range(1, count + 1)
        )
        content = "\n".join(["Id,Title,Description,Depends on", *rows]).encode()
        self.timon.projects.create("acme", cwd=str(self.folder))
        self.timon.transfer.import_file(name="plan.csv", content=content, project="acme")


def wait_until(holds: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} seconds.")
        time.sleep(0.05)
