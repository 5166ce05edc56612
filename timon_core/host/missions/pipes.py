"""Short talks with a program, through pipes.

No keeper runs these: it would write what the program says about an account to the disk.
"""

import contextlib
import io
import os
import select
import signal
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO

from timon_core.host.missions.jobs import Job

_MOST_OUTPUT = 16 << 20
_GRACE = 2.0  # Seconds to end by itself, since it may be saving a renewed sign-in.


class Program:
    """All its runs share one time limit. Past it, or once `cancelled`, they raise `OSError`."""

    def __init__(
        self,
        path: str,
        *,
        cwd: Path,
        env: Mapping[str, str],
        seconds: float,
        cancelled: threading.Event,
    ) -> None:
        self.env = env
        self._path, self._cwd, self._seconds, self._cancelled = path, cwd, seconds, cancelled
        self._deadline = time.monotonic() + seconds

    def output(self, *arguments: str) -> str:
        with self.talk(*arguments) as (send, receive):
            send.close()
            return receive.read().decode(errors="replace")

    @contextlib.contextmanager
    def talk(self, *arguments: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """Its standard input and output. Afterwards, nothing that it started is left."""
        self._check_time()
        marker = self._cwd / uuid.uuid4().hex
        with subprocess.Popen(
            [self._path, *arguments],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self._cwd,
            env={**self.env, "PWD": str(self._cwd), "TIMON_RUN": str(marker)},
            start_new_session=True,
        ) as process:
            assert process.stdin is not None
            assert process.stdout is not None
            try:
                pipe = _Pipe(process.stdout.fileno(), self._check_time)
                yield process.stdin, io.BufferedReader(pipe)
                process.stdin.close()
                patience = time.monotonic() + _GRACE
                while process.poll() is None and time.monotonic() < patience:
                    if self._cancelled.wait(0.02):
                        break
            finally:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
                Job(marker).end_survivors()  # Those that left its group.

    def _check_time(self) -> None:
        if self._cancelled.is_set():
            raise OSError("it was interrupted")
        if time.monotonic() > self._deadline:
            raise TimeoutError(f"it gave no answer within {self._seconds:g} seconds")


class _Pipe(io.RawIOBase):
    def __init__(self, descriptor: int, check_time: Callable[[], None]) -> None:
        self._descriptor, self._check_time, self._total = descriptor, check_time, 0
        self._poller = select.poll()
        self._poller.register(descriptor, select.POLLIN)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "memoryview") -> int:  # type: ignore[override]
        self._check_time()
        while not self._poller.poll(50):
            self._check_time()
        if self._total > _MOST_OUTPUT:
            raise OSError(f"it printed more than {_MOST_OUTPUT >> 20} MiB")
        size = os.readv(self._descriptor, [buffer])
        self._total += size
        return size
