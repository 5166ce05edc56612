"""The two processes of `timon serve`: `web DESCRIPTOR...` and `engine URL`.

Where no server runs, a confined turn gets one of its own when its agent first calls.
"""

import os
import signal
import sys
import threading

from gunicorn.app.base import BaseApplication  # type: ignore[import-untyped]

from timon_core import Timon, TimonError
from timon_http.app import create_app

_GUNICORN = {
    "worker_class": "gthread",
    "threads": 32,
    "preload_app": True,
    "keepalive": 30,
    "graceful_timeout": 20,
    "control_socket_disable": True,
    "loglevel": "warning",
}


class _Web(BaseApplication):  # type: ignore[misc]
    """Unlike the gunicorn command, this runs no gunicorn.conf.py from the current folder."""

    def __init__(self, app: object, *descriptors: str, workers: int) -> None:
        self._app = app
        bind = [f"fd://{each}" for each in descriptors]
        self._settings = _GUNICORN | {"bind": bind, "workers": workers}
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return self._app


def _run_engine(url: str) -> None:
    with Timon.open() as timon:
        engine = timon.engine
        signal.signal(signal.SIGTERM, lambda *_: engine.shutdown())
        engine.run(url=url)


def _stop_at_end_of_input() -> None:
    """The parent holds the other end, so not even `kill -9` on it leaves this process behind."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


def serve_turn(app: object, descriptor: int) -> int:
    threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
    _Web(app, str(descriptor), workers=1).run()
    return 0


def _main(role: str, *arguments: str) -> None:
    threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
    try:
        if role == "engine":
            _run_engine(*arguments)
        else:
            _Web(create_app(), *arguments, workers=2).run()
    except TimonError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(*sys.argv[1:])
