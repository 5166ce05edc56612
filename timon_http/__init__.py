"""Timon over HTTP: `gunicorn 'timon_http:create_app()'`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from timon_http.app import create_app

__all__ = ["create_app"]


def __getattr__(name: str) -> object:
    """Of the processes of `timon serve`, only gunicorn's need the app and its libraries."""
    if name != "create_app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from timon_http.app import create_app

    return create_app
