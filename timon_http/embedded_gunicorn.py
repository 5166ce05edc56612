"""Gunicorn inside a process of Timon's, on sockets that listen already."""

from gunicorn.app.base import BaseApplication  # type: ignore[import-untyped]

_SETTINGS = {
    "worker_class": "gthread",
    "threads": 32,
    "preload_app": True,
    "keepalive": 30,
    "graceful_timeout": 20,
    "control_socket_disable": True,
    "loglevel": "warning",
}


class Gunicorn(BaseApplication):  # type: ignore[misc]
    """Unlike the gunicorn command, this runs no gunicorn.conf.py from the current folder."""

    def __init__(self, app: object, *descriptors: str, workers: int) -> None:
        self._app = app
        bind = [f"fd://{each}" for each in descriptors]
        self._settings = _SETTINGS | {"bind": bind, "workers": workers}
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return self._app
