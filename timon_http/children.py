"""The two processes of `timon serve`: `web DESCRIPTOR...` and `engine URL`.

Where no server runs, a confined turn gets one of its own when its agent first calls.
"""

import os
import signal
import sys
import threading

from timon_core import Timon, TimonError


def _run_web(*descriptors: str) -> None:
    from timon_http.app import create_app
    from timon_http.embedded_gunicorn import Gunicorn

    Gunicorn(create_app(), *descriptors, workers=2).run()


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
    from timon_http.embedded_gunicorn import Gunicorn

    threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
    Gunicorn(app, str(descriptor), workers=1).run()
    return 0


def _main(role: str, *arguments: str) -> None:
    threading.Thread(target=_stop_at_end_of_input, daemon=True).start()
    try:
        if role == "engine":
            _run_engine(*arguments)
        else:
            _run_web(*arguments)
    except TimonError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _main(*sys.argv[1:])
