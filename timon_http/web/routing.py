"""The web app's addresses, and what answers each."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from falcon import MEDIA_HTML, App, Request, Response

from timon_core import (
    Conflict,
    InvalidInput,
    NotFound,
    Timon,
    TimonError,
    Unauthenticated,
    Unavailable,
)
from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import Operation
from timon_core.rules.errors import show
from timon_http.arguments import check_folders, read_json
from timon_http.problems import status_of
from timon_http.resources import Download, EventStream
from timon_http.waits import Waiters
from timon_http.web import assets, cookies, cures, exhibits
from timon_http.web.forms import arguments_from
from timon_http.web.prose import markdown
from timon_http.web.screen import Screen, render, report
from timon_http.web.security_headers import SECURITY_HEADERS
from timon_http.web.site import PAGES

_OURS = re.compile(r"/(?!(api|mcp)(/|$))")

_Responder = Callable[..., None]


def serves(path: str) -> bool:
    return _OURS.match(path) is not None


def install(app: App[Request, Response], owner: Timon, home: Path, waiters: Waiters) -> None:
    cookie = cookies.Cookie(owner, home)
    for path in PAGES:
        app.add_route(path, SimpleNamespace(on_get=partial(_page, cookie, path)))
    app.add_sink(partial(_page, cookie, None), _OURS)
    app.add_route("/sign-in", SimpleNamespace(on_get=partial(_sign_in, cookie)))
    app.add_route("/static/{version}/{name:path}", SimpleNamespace(on_get=assets.send))

    for_scripts: dict[str, _Responder] = {
        "GET /ui/cards/{id}/media": exhibits.send_media,
        "GET /ui/cards/{id}/page": exhibits.send_page,
        "GET /ui/browsers/{project}/picture": _browser_picture,
        "GET /ui/events": EventStream(waiters).on_get,
        "GET /ui/missions/{id}/files/{file_id}": Download("missions.file").on_get,
        "GET /ui/files/{id}": Download().on_get,
        "GET /ui/agents/{name}/avatar/content": _avatar,
        "GET /ui/fragments/{name}": _fragment,
        "POST /ui/call/{name}": partial(_call, waiters),
        "POST /ui/markdown": _preview,
        "POST /ui/sign-out": cookie.sign_out,
    }
    for request, responder in for_scripts.items():
        method, path = request.split()
        guarded = partial(_signed_in, cookie, responder)
        app.add_route(path, SimpleNamespace(**{f"on_{method.lower()}": guarded}))


def _signed_in(
    cookie: cookies.Cookie, responder: _Responder, req: Request, resp: Response, /, **fields: str
) -> None:
    resp.set_headers(SECURITY_HEADERS)
    req.context.timon = cookie.admit(req)
    responder(req, resp, **fields)


def _page(
    cookie: cookies.Cookie, path: str | None, req: Request, resp: Response, /, **fields: str
) -> None:
    try:
        screen = Screen(cookie.admit(req), cookies.theme(req))
        if path is None:
            raise NotFound(f"There is no page at {show(req.path)}.", "Check the address.")
        _send(resp, screen.page(path, {**req.params, **fields}))
    except TimonError as error:
        _refuse(req, resp, error)


def _sign_in(cookie: cookies.Cookie, req: Request, resp: Response) -> None:
    try:
        cookie.sign_in(req, resp)
    except TimonError as error:
        _refuse(req, resp, Unauthenticated(error.message, error.hint))
    else:
        resp.status, resp.location = 303, "/"


def _avatar(req: Request, resp: Response, name: str) -> None:
    Download("avatars.read").on_get(req, resp, name=name)
    resp.cache_control = ["private", "max-age=86400"]  # A new picture has a new address.


def _browser_picture(req: Request, resp: Response, project: str) -> None:
    """It is asked for again and again, so a browser that has just stopped is no error."""
    try:
        Download("browsers.picture").on_get(req, resp, project=project)
    except (Conflict, Unavailable):
        resp.status = 204


def _fragment(req: Request, resp: Response, name: str) -> None:
    _send(resp, Screen(req.context.timon).content(name, req.params))


def _call(waiters: Waiters, req: Request, resp: Response, name: str) -> None:
    """A refusal is an ordinary answer here, drawn for the form that asked."""
    timon = req.context.timon
    try:
        operation = timon.operation(name)
        arguments = arguments_from(operation, _fields(req, operation))
        version = arguments.pop("timon-version", None)
        check_folders(operation, arguments)
        if isinstance(version, dict):
            result = timon.save(name, arguments, version)
        else:
            result = waiters.call(timon, name, arguments)
        resp.media = {"result": to_json(result), "report": report(operation.name, result)}
    except TimonError as error:
        resp.media = {"refusal": Screen(timon).refusal(error)}


def _preview(req: Request, resp: Response) -> None:
    resp.media = {"result": markdown(str(_fields(req).get("text", "")))}


def _fields(req: Request, operation: Operation | None = None) -> dict[str, object]:
    if not isinstance(fields := read_json(req, operation), dict):
        raise InvalidInput(f"The body {show(fields)} is not a JSON object.", "Send one.")
    return fields


def _refuse(req: Request, resp: Response, error: TimonError) -> None:
    resp.status = status_of(error)
    signed_out = isinstance(error, Unauthenticated)
    names = {"error": error, "signed_out": signed_out, "theme": cookies.theme(req)}
    _send(resp, render("pages/refused.html", names | {"has_page": cures.PAGES.__contains__}))


def _send(resp: Response, html: str) -> None:
    resp.set_headers(SECURITY_HEADERS)
    resp.content_type, resp.text = MEDIA_HTML, html
