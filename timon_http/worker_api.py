"""What workers call. These are no operations: only a pool's token is good here, and only here."""

from typing import Any, cast

from falcon import App, Request, Response

from timon_core import InvalidInput
from timon_core.foundation.json_values import read_argument, to_json
from timon_core.pools.coordinator import Pass, WorkerApi
from timon_core.pools.messages import LARGEST_BUNDLE, CheckIn, Claim, Commit, Report, Ticket
from timon_core.rules.missions.live_turns import Progress
from timon_core.rules.values import Id
from timon_http.arguments import TooLarge, read_json, typed

PREFIX = "/api/worker/"


def install(app: App[Request, Response], api: WorkerApi) -> None:
    resource = _Resource(api)
    app.add_route(f"{PREFIX}check-in", resource, suffix="check_in")
    for action in ("claim", "code", "progress", "report"):
        app.add_route(f"{PREFIX}runs/{{run}}/{action}", resource, suffix=action)


class _Resource:
    def __init__(self, api: WorkerApi) -> None:
        self._api = api

    def on_post_check_in(self, req: Request, resp: Response) -> None:
        resp.media = to_json(self._api.check_in(req.context.token, _body(req, CheckIn)))

    def on_post_claim(self, req: Request, resp: Response, run: str) -> None:
        resp.text = self._api.claim(_pass(req, run), _body(req, Claim).worker)

    def on_post_report(self, req: Request, resp: Response, run: str) -> None:
        resp.media = to_json(self._api.report(_pass(req, run), _body(req, Report)))

    def on_post_progress(self, req: Request, resp: Response, run: str) -> None:
        resp.media = to_json(self._api.exchange(_pass(req, run), _body(req, Progress)))

    def on_get_code(self, req: Request, resp: Response, run: str) -> None:
        known = req.get_param("known")
        known = known and read_argument("known", known, Commit)
        resp.stream = cast(Any, self._api.bundle(_pass(req, run), known))
        resp.content_type = "application/x-git-bundle"

    def on_put_code(self, req: Request, resp: Response, run: str) -> None:
        if not req.content_length:
            raise InvalidInput("The bundle has no length.", "Send it with a Content-Length.")
        if req.content_length > LARGEST_BUNDLE:
            raise TooLarge(
                f"The branch adds more than {LARGEST_BUNDLE >> 30} GiB to the base.",
                "Keep large files out of its commits.",
            )
        snapshot = read_argument("parcel", req.get_param("parcel"), Commit)
        self._api.deliver(_pass(req, run), snapshot, cast(Any, req.bounded_stream))
        resp.media = {}


def _pass(req: Request, run: str) -> Pass:
    run_id = read_argument("run", typed(run, {"type": "integer"}), Id)
    ticket = read_argument("Timon-Ticket", req.get_header("Timon-Ticket"), Ticket)
    return Pass(req.context.token, run_id, ticket)


def _body(req: Request, record: type) -> Any:
    return read_argument("body", read_json(req), record)
