"""Threads for whatever uses git, so that a tick never waits."""

import logging
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from timon_core.foundation.session import Session

_THREADS = 4
_PAUSE_AFTER_ERROR = 5  # Seconds.

log = logging.getLogger("timon")


class Workers:
    """At most one piece of work for each key. Only the engine's thread calls these methods."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._pool = ThreadPoolExecutor(_THREADS, thread_name_prefix="timon")
        self._work: dict[Hashable, Future[None]] = {}
        self._closing = threading.Event()

    def busy(self) -> set[Hashable]:
        self._work = {key: work for key, work in self._work.items() if not work.done()}
        return set(self._work)

    def submit(self, key: Hashable, work: Callable[[], object]) -> None:
        if key not in self.busy():
            self._work[key] = self._pool.submit(self._guard, work)
            self._work[key].add_done_callback(lambda _: self._session.home.wake_engine())

    def _guard(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception:
            # Not even the failure could be recorded, as on a full disk. It will be tried again.
            log.exception("The engine could not finish a step.")
            self._closing.wait(_PAUSE_AFTER_ERROR)

    def drain(self) -> None:
        wait(self._work.values())

    def close(self) -> None:
        self._closing.set()
        for work in self._work.values():
            work.cancel()
        # Only its own thread can close a connection, and the barrier gives each thread one turn.
        barrier = threading.Barrier(_THREADS)
        for _ in range(_THREADS):
            self._pool.submit(self._hang_up, barrier)
        self._pool.shutdown()

    def _hang_up(self, barrier: threading.Barrier) -> None:
        self._session.close()
        barrier.wait()
