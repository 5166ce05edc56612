"""The web app: pages drawn on the server, from the operations that every client calls."""

from timon_http.web.routing import install, serves

__all__ = ["install", "serves"]
