"""Starting keepers. They are forks of one waiting process, since Python is slow to start."""

import contextlib
import json
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from timon_core.rules.errors import Unavailable

_KEEPER = Path(__file__).with_name("keeper.py")


class ForkServer:
    """Its process starts on first use, and ends when the socket to it is closed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._door: socket.socket | None = None

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Keep the process from one start to the next."""
        with self._lock:
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._close()

    def start(self, job: dict[str, object], lock: int, log: int) -> bool:
        """Give a new keeper the job and these descriptors. Says whether one has taken it."""
        with self.kept(), self._lock:
            for _ in range(2):  # Someone may have killed the process since the last start.
                self._door = self._door or _open()
                if _hand_over(self._door, job, lock, log):
                    return True
                self._close()
        return False

    def _close(self) -> None:
        if self._door is not None:
            self._door.close()
            self._door = None


def _open() -> socket.socket:
    ours, theirs = socket.socketpair()
    with theirs:
        process = subprocess.run(
            [sys.executable, "-I", "-S", "-X", "utf8", _KEEPER],
            stdin=theirs.fileno(),
            capture_output=True,
            cwd="/",
            env={},
            start_new_session=True,
        )
    if process.returncode != 0:
        ours.close()
        raise not_started(process.stderr.decode(errors="replace"))
    return ours


def _hand_over(door: socket.socket, job: dict[str, object], lock: int, log: int) -> bool:
    """The job goes through a socket, since its environment holds secrets."""
    ours, theirs = socket.socketpair()
    with ours, contextlib.suppress(ConnectionError):
        with theirs:
            socket.send_fds(door, [b"c" if job["wall"] else b"."], [theirs.fileno(), lock, log])
        ours.sendall(json.dumps(job).encode() + b"\n")
        return bool(ours.recv(1))
    return False


def not_started(complaint: str) -> Unavailable:
    return Unavailable(
        f"Timon's keeper process did not start: {complaint}",
        f"Check that {sys.executable} runs and that the disk has room.",
    )


FORK_SERVER = ForkServer()
