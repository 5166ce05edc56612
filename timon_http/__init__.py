"""Timon over HTTP: `gunicorn 'timon_http:create_app()'`."""

from timon_http.app import create_app

__all__ = ["create_app"]
