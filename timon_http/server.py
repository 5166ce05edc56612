"""`timon serve`: keeps gunicorn and the engine running, each as a process of its own."""

import contextlib
import queue
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence

from timon_core import Timon, Unavailable
from timon_core.engine.preflight import check_confinement
from timon_http.address import listen

_LOOK_EVERY = 0.5  # Seconds, which is also the pause before a restart.
_GRACE = 30  # Seconds for a child to finish what it is doing.
_SHORT_LIFE = 10  # Seconds.
_MOST_SHORT_LIVES = 5  # In a row.


def serve(bind: str = "127.0.0.1:3010", *, on_listening: Callable[[str], None] = print) -> int:
    """Serve the home until SIGTERM or Ctrl-C, and give the exit code. Agents outlive it."""
    # The sockets stay open here, so a request that arrives during a restart only waits.
    with listen(bind) as at, _stop_requests() as stop_requests:
        _check_home()
        with contextlib.ExitStack() as stack:
            children = [
                _Child("web", *map(str, at.descriptors), inherits=at.descriptors),
                _Child("engine", at.loopback_url),
            ]
            for child in children:
                stack.callback(child.stop)
            on_listening(at.url)
            while not _arrives(stop_requests):
                for child in children:
                    child.keep_alive()
    return 0


def _check_home() -> None:
    """What the children could not work with is refused here, once."""
    with Timon.open() as timon:
        check_confinement(str(timon.config.get("confinement").value))


class _Child:
    def __init__(self, role: str, *arguments: str, inherits: Sequence[int] = ()) -> None:
        self._role = role
        self._command = [sys.executable, "-P", "-m", "timon_http.children", role, *arguments]
        self._inherits = inherits
        self._short_lives = 0
        self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        # In a session of its own, so that Ctrl-C does not reach a git command halfway.
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.PIPE, pass_fds=self._inherits, start_new_session=True
        )

    def keep_alive(self) -> None:
        if (code := self._process.poll()) is None:
            return
        self.stop()
        short = time.monotonic() - self._started < _SHORT_LIFE
        self._short_lives = self._short_lives + 1 if short else 0
        how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        if self._short_lives >= _MOST_SHORT_LIVES:
            raise Unavailable(
                f"The {self._role} process {how}: {self._short_lives} early ends in a row.",
                "Mend what it printed above, and run `timon serve` again.",
            )
        print(f"The {self._role} process {how}. Starting it again.", file=sys.stderr)
        self._start()

    def stop(self) -> None:
        try:
            assert self._process.stdin is not None
            self._process.stdin.close()  # The child stops at the end of its input.
            self._process.wait(_GRACE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


@contextlib.contextmanager
def _stop_requests() -> Iterator[queue.SimpleQueue[int]]:
    """A `SimpleQueue`, unlike an `Event`, is safe to use in a signal handler."""
    requests: queue.SimpleQueue[int] = queue.SimpleQueue()
    with contextlib.ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGINT):
            before = signal.signal(number, lambda number, _: requests.put(number))
            stack.callback(signal.signal, number, before)
        yield requests


def _arrives(requests: queue.SimpleQueue[int]) -> bool:
    try:
        requests.get(timeout=_LOOK_EVERY)
    except queue.Empty:
        return False
    return True
