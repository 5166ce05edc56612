"""The WSGI application: who may come in, and which resource answers."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace

from falcon import App, Request, Response
from falcon.routing import CompiledRouter

from timon_core import Forbidden, Timon, Unauthenticated
from timon_core.foundation.home import Home
from timon_core.pools.coordinator import WorkerApi
from timon_core.rules.access import host_names
from timon_http import incoming_webhooks, problems, web, worker_api
from timon_http.mcp import Mcp
from timon_http.openapi import document
from timon_http.resources import Download, EventStream, Fixed, Operations
from timon_http.routes import routes
from timon_http.waits import Waiters

_HEALTH = "/api/health"


def create_app(home: str | os.PathLike[str] | None = None) -> App[Request, Response]:
    """The API of a home, which is `TIMON_HOME` or `~/.timon` unless given. It runs no engine."""
    owner = Timon.open(home)
    owner.close()  # A connection must not cross gunicorn's fork. Each thread opens its own.
    waiters = Waiters()
    operations = Operations(waiters)
    for_workers = WorkerApi.open(home)

    router = CompiledRouter()
    app: App[Request, Response] = App(middleware=_Door(owner, for_workers, router), router=router)
    app.req_options.strip_url_path_trailing_slash = True
    problems.install(app)
    app.add_route(_HEALTH, Fixed({"status": "ok"}))
    app.add_route("/api/openapi.json", Fixed(document()))
    app.add_route("/api/events", EventStream(waiters))
    app.add_route("/api/attachments/{id}/content", Download())
    app.add_route("/api/cards/{id}/content", Download("cards.content"))
    app.add_route("/api/agents/{name}/avatar/content", Download("avatars.read"))
    app.add_route("/api/operations/{name}", operations)
    app.add_route(incoming_webhooks.PREFIX + "{name}", incoming_webhooks.Hook(owner))
    app.add_route("/mcp/{server}", Mcp(waiters))
    worker_api.install(app, for_workers)
    web.install(app, owner, Home(home).path, waiters)

    responders: dict[str, dict[str, Callable[..., None]]] = defaultdict(dict)
    for route in routes():
        responders[route.path][f"on_{route.method.lower()}"] = partial(operations.on_route, route)
    for path, methods in responders.items():
        app.add_route(path, SimpleNamespace(**methods))
    router.find("/")  # Compiles the routes, before any fork.
    return app


class _Door:
    """Gives each request a handle for its token. No resource keeps the owner's."""

    def __init__(self, owner: Timon, for_workers: WorkerApi, router: CompiledRouter) -> None:
        self._owner = owner
        self._for_workers = for_workers
        self._router = router
        self._reads = {r.path for r in routes() if (r.method, r.operation.kind) == ("GET", "read")}

    def process_request(self, req: Request, resp: Response) -> None:
        resp.set_headers({"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"})
        if req.path == _HEALTH:
            return
        host_names.check_request(req.netloc, req.get_header("Origin"), self._allowed_hosts)
        if web.serves(req.path):  # It has a door of its own, for cookies.
            return
        if req.path.startswith(incoming_webhooks.PREFIX):
            return
        scheme, _, token = (req.auth or "").partition(" ")
        if scheme.lower() != "bearer":
            raise Unauthenticated(
                "The request has no bearer token.",
                "Send `Authorization: Bearer TOKEN`, with a token from `timon token create`.",
            )
        if req.path.startswith(worker_api.PREFIX):
            req.context.token = token.strip()
            self._for_workers.admit(req.context.token)
            return
        req.context.timon = timon = self._owner.acting_as(token.strip())
        if not self._is_plain_read(req):
            with contextlib.suppress(Forbidden):  # A role may hold other permissions only.
                timon.users.me()

    def _is_plain_read(self, req: Request) -> bool:
        """It has no body and no wait, so the check of the token can be left to its operation."""
        if req.method != "GET" or req.content_length or req.get_header("Transfer-Encoding"):
            return False
        found = self._router.find(req.path)
        return found is not None and found[3] in self._reads

    def _allowed_hosts(self) -> str:
        return str(self._owner.config.get("allowed_hosts").value)
