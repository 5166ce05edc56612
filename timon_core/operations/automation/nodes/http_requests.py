"""The node that calls an HTTP service."""

from functools import partial
from typing import Any

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation import outgoing_requests
from timon_core.operations.automation.nodes.kind import Kind, Leave, Move, Outside, Settings, Walk
from timon_core.operations.team.broker import Broker, usable
from timon_core.rules.automation.workflows import http_requests
from timon_core.rules.automation.workflows.definitions import NodePort, NodeSetting, NodeType
from timon_core.rules.errors import InvalidInput
from timon_core.rules.team import secret_broker
from timon_core.store.automation.workflows import VisitRow


class Http(Kind):
    type = NodeType(
        name="http",
        description="Sends one request. Its output has `status` and `body`.",
        settings=(
            NodeSetting(
                "url", "line", "Its path and query may have places.", required=True, places=True
            ),
            NodeSetting(
                "method",
                "choice",
                "The method.",
                default="GET",
                choices=("GET", "POST", "PUT", "PATCH", "DELETE"),
            ),
            NodeSetting("headers", "lines", "Each as Name: value.", default=()),
            NodeSetting("body", "text", "JSON, unless a header says otherwise.", places=True),
            NodeSetting("identity", "name", "A secret in broker mode, to send as the credential."),
            NodeSetting(
                "repeatable",
                "flag",
                "Send it again if the engine dies before the answer. A GET always is.",
                default=False,
            ),
        ),
        ports=(
            NodePort("done", "The status is from 200 to 299."),
            NodePort("failed", "It is another, or no answer came.", failure=True),
        ),
    )

    def check(self, settings: Settings) -> None:
        http_requests.split(settings["url"])
        headers = http_requests.headers_of(settings["headers"], with_body=bool(settings["body"]))
        if settings["body"] and settings["method"] == "GET":
            raise InvalidInput("A GET has no body.", "Set the method to POST.")
        if settings["body"]:
            http_requests.check_body(settings["body"], headers)

    def admit(self, tx: Transaction, settings: Settings, project: str | None) -> None:
        origin, _ = http_requests.split(settings["url"])
        if settings["identity"]:
            secret_broker.destination(usable(tx.caller, settings["identity"]).record(), origin)
        else:
            outgoing_requests.reachable(origin, tx.settings)

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        visit.change(due_at=walk.tx.now)
        return None

    def look(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        repeatable = settings["repeatable"] or settings["method"] == "GET"
        if visit.attempts >= (http_requests.MOST_ATTEMPTS if repeatable else 1):
            lost = "The engine stopped before the answer. The request may have arrived."
            return Leave("failed", note=f"{lost} It is not sent again.")
        (origin, path), values = http_requests.split(settings["url"]), walk.values()
        headers = http_requests.headers_of(settings["headers"], with_body=bool(settings["body"]))
        key = f"timon-{visit.id}-{visit.started_at:%Y%m%d%H%M%S%f}"
        request = {
            "headers": {"idempotency-key": key} | headers,
            "body": settings["body"] and http_requests.fill_body(settings["body"], headers, values),
        }
        path = http_requests.fill_path(path, values)
        return Outside(partial(_send, walk.acting, settings, origin, path, request))


def _send(
    acting: Session, settings: Settings, origin: str, path: str, request: dict[str, Any]
) -> Leave:
    method = settings["method"]
    if identity := settings["identity"]:
        reply = Broker(acting).http_call(identity, host=origin, path=path, method=method, **request)
        status, text = reply.status, reply.body
    else:
        with acting.reading() as tx:
            allowed = tx.settings
        status, text = outgoing_requests.request(
            method, origin + path, allowed, enough=http_requests.LONGEST_ANSWER, **request
        )
    port = "done" if 200 <= status < 300 else "failed"
    return Leave(port, http_requests.output_of(status, text), f"{origin} answered {status}.")
