"""Every error as an RFC 9457 problem document."""

import json
import logging
from collections.abc import Iterator
from http import HTTPStatus

from falcon import App, HTTPError, HTTPMethodNotAllowed, HTTPRouteNotFound, Request, Response

from timon_core import (
    Conflict,
    Forbidden,
    InvalidInput,
    NotFound,
    RateLimited,
    TimonError,
    Unauthenticated,
    Unavailable,
)
from timon_core.rules.errors import show
from timon_http.arguments import TooLarge

MEDIA_TYPE = "application/problem+json"

# An error takes the status of its nearest class.
_STATUSES: dict[type, int] = {
    InvalidInput: 400,
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    TooLarge: 413,
    RateLimited: 429,
    TimonError: 500,
    Unavailable: 503,
}
_SEE_ROUTES = "GET /api/openapi.json describes every route."
_MOST_DRAINED = 256  # MiB.

log = logging.getLogger("timon")


def install(app: App[Request, Response]) -> None:
    app.add_error_handler(Exception, _unexpected)
    app.add_error_handler(HTTPError, _falcons_own)
    app.add_error_handler(TimonError, _refused)


def status_of(error: TimonError) -> int:
    return next(_STATUSES[cls] for cls in type(error).mro() if cls in _STATUSES)


def _refused(req: Request, resp: Response, error: TimonError, params: object) -> None:
    _write(resp, status_of(error), error)
    if isinstance(error, TooLarge):
        problem, resp.data = resp.data or b"", None
        resp.content_length, resp.stream = len(problem), _then_drain(problem, req)


def _then_drain(problem: bytes, req: Request) -> Iterator[bytes]:
    """Many clients send all before they read, and would see a broken pipe, not the refusal."""
    yield problem
    for _ in range(_MOST_DRAINED):
        if not req.stream.read(2**20):
            break


def _falcons_own(req: Request, resp: Response, error: HTTPError, params: object) -> None:
    resp.set_headers(error.headers or {})
    told: TimonError
    if isinstance(error, HTTPRouteNotFound):
        told = NotFound(f"There is nothing at {show(req.path)}.", _SEE_ROUTES)
    elif isinstance(error, HTTPMethodNotAllowed):
        allowed = resp.get_header("Allow")
        told = InvalidInput(f"{show(req.path)} takes no {req.method}.", f"Use one of {allowed}.")
    else:
        told = InvalidInput(error.description or error.title, _SEE_ROUTES)
    _write(resp, error.status_code, told)


def _unexpected(req: Request, resp: Response, error: Exception, params: object) -> None:
    log.error("%s %s failed.", req.method, show(req.path), exc_info=error)
    bug = TimonError(
        "Timon met an error that it did not expect.",
        "This is a bug. The server's log has the details.",
    )
    _write(resp, 500, bug)


def _write(resp: Response, status: int, error: TimonError) -> None:
    if status == HTTPStatus.UNAUTHORIZED:
        resp.set_header("WWW-Authenticate", "Bearer")
    resp.status, resp.content_type = status, MEDIA_TYPE
    problem = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": error.message,
        **{name: value for name, value in error.as_json().items() if name != "message"},
    }
    resp.data = json.dumps(problem).encode()
