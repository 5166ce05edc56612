"""Keeping what is known of the agent CLIs current."""

import threading
from datetime import timedelta

from timon_core.engine.threads import log
from timon_core.foundation.session import Session
from timon_core.operations.team import probes
from timon_core.rules.team import probes as rules
from timon_core.rules.team.agents import BUILT_IN_BACKENDS
from timon_core.store.team.backends import all_backends

_LOOK_EVERY = timedelta(minutes=1)


class Prober:
    """It has a thread of its own, since the engine waits for its `Threads`."""

    def __init__(self, session: Session, *, at_once: bool) -> None:
        """Unless `at_once`, a run that is over within a minute asks nothing."""
        self._session = session
        self._next_look = session.clock() + (timedelta() if at_once else _LOOK_EVERY)
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def look(self) -> None:
        now = self._session.clock()
        waits = timedelta() < self._next_look - now <= _LOOK_EVERY  # The clock may be set back.
        if not waits and not (self._thread and self._thread.is_alive()):
            self._next_look = now + _LOOK_EVERY
            self._thread = threading.Thread(target=self._work, name="timon-probes", daemon=True)
            self._thread.start()

    def close(self) -> None:
        """Ends the CLI that is being asked, which takes a moment at most."""
        self._closing.set()
        if self._thread:
            self._thread.join(1)

    def _work(self) -> None:
        try:
            for name in BUILT_IN_BACKENDS:
                if not self._closing.is_set():
                    self._refresh(name)
        except Exception:  # noqa: BLE001
            log.exception("The engine could not ask the agent CLIs about themselves.")
        finally:
            self._session.close()

    def _refresh(self, name: str) -> None:
        with self._session.reading() as tx:
            wanted, asked_at = tx.settings.binary(name), all_backends(tx.now)[name].asked_at
        if rules.is_due(asked_at, tx.now):
            path, answer = probes.ask(self._session.home, name, wanted, self._closing)
            if not self._closing.is_set():
                with self._session.writing() as tx:
                    probes.keep(tx, name, path, answer)
