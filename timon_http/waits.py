"""Requests that wait. Each holds a thread, so they are counted, and they end with the worker."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from functools import partial
from typing import Any

from timon_core import Timon, Unavailable
from timon_core.foundation.operation import Arguments
from timon_core.foundation.waits import WaitingCall
from timon_core.records import Event, Page

_THREADS_ELSEWHERE = 8  # Assumed of a server that is not gunicorn.


class Waiters:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._count = 0

    @contextlib.contextmanager
    def seat(self) -> Iterator[bool]:
        """Says whether there was room. A quarter of the threads are kept for calls that end."""
        worker = _gunicorn_worker()
        threads = worker.cfg.threads if worker else _THREADS_ELSEWHERE
        with self._lock:
            seated: bool = self._count < threads * 3 // 4
            self._count += seated
        try:
            yield seated
        finally:
            with self._lock:
                self._count -= seated

    def call(self, timon: Timon, name: str, arguments: Arguments) -> object:
        """As `Timon.call`, except that a long wait needs a seat."""
        wait = WaitingCall(partial(timon.call, name), timon.operation(name), arguments)
        if wait.seconds <= 1:
            return timon.call(name, arguments)
        with self.seat() as seated:
            if not seated:
                raise no_seat(wait.seconds)
            result = wait.step(0)
            while not (wait.over or stopping()):
                result = wait.step(1)
            return result


def no_seat(seconds: int) -> Unavailable:
    return Unavailable(
        f"The server has no thread free for a wait of {seconds} seconds.",
        "Try again, wait for 1 second at a time, or give gunicorn more --threads.",
    )


def next_events(timon: Timon, cursor: str | None, seconds: int) -> Page[Event]:
    """Wait a second at a time, to notice that the server is stopping."""
    page: Page[Event] = Page((), cursor)
    for _ in range(seconds):
        if page.items or stopping():
            break
        page = timon.events.wait(cursor=page.next_cursor, seconds=1)
    return page


def stopping() -> bool:
    worker = _gunicorn_worker()
    return worker is not None and not (worker.alive and worker.ppid == os.getppid())


def _gunicorn_worker() -> Any:
    """WSGI has no word for shutdown or thread count. The owner of the SIGTERM handler has both."""
    owner = getattr(signal.getsignal(signal.SIGTERM), "__self__", None)
    return owner if hasattr(owner, "alive") and hasattr(owner, "cfg") else None
