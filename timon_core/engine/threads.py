"""Threads for whatever may block, so that a tick never waits and no work waits for another's."""

import logging
import threading
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from timon_core.foundation.session import Session
from timon_core.host.delivery.git import network

_MOST_IN_A_GROUP = 4
_PAUSE_AFTER_ERROR = 5  # Seconds.

log = logging.getLogger("timon")


class _Work(NamedTuple):
    group: Hashable
    thread: threading.Thread
    done: threading.Event


class Threads:
    """At most one piece of work for each key. Only the engine's thread calls these methods."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._work: dict[Hashable, _Work] = {}
        self._closing = threading.Event()

    def busy(self) -> set[Hashable]:
        for key in [key for key, work in self._work.items() if work.done.is_set()]:
            self._work.pop(key).thread.join()  # It has only the bell left to ring.
        return set(self._work)

    def submit(self, key: Hashable, work: Callable[[], object], group: Hashable = None) -> None:
        """A `group`, such as a repository, has a few threads. What finds none is not queued:
        the end of other work wakes the engine, and its next tick asks again.
        """
        if key in self.busy():
            return
        if group and sum(each.group == group for each in self._work.values()) >= _MOST_IN_A_GROUP:
            return
        done = threading.Event()
        thread = threading.Thread(target=self._run, args=(work, done), name="timon")
        thread.start()
        self._work[key] = _Work(group, thread, done)

    def _run(self, work: Callable[[], object], done: threading.Event) -> None:
        try:
            with network.abandoned_once(self._closing.is_set):
                work()
        except network.Abandoned:
            pass  # If it is still owed, it is played again.
        except Exception:
            # Not even the failure could be recorded, as on a full disk. It will be tried again.
            log.exception("The engine could not finish a step.")
            self._closing.wait(_PAUSE_AFTER_ERROR)
        finally:
            self._session.pass_on()
            done.set()
            self._session.home.wake_engine()

    def wait(self, keys: Iterable[Hashable], seconds: float | None) -> bool:
        """Says whether all this work has ended. If not, one piece has taken over `seconds`."""
        for work in [self._work[key] for key in keys if key in self._work]:
            work.thread.join(seconds)
            if work.thread.is_alive():
                return False
        return True

    def close(self) -> None:
        self._closing.set()
        self.wait(self._work, None)
        self._session.close_passed_on()
