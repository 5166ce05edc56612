"""A worker's requests to Timon's server."""

from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar

import httpx2

from timon_core.engine.missions.pool_turns import PoolTurn
from timon_core.foundation.json_values import read_result, to_json
from timon_core.foundation.remote import Remote
from timon_core.pools.messages import CheckIn, Reply, Report, Welcome
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import InvalidInput, TimonError, Unavailable, error_from
from timon_core.rules.missions.live_turns import Progress, ProgressReply

T = TypeVar("T")

_FOR_CAPS = 5  # Seconds. The agent may be calling its model meanwhile.
_FOR_CODE = 600  # Seconds. Git packs or unpacks a bundle before the answer starts.


class Coordinator:
    """Each request is safe to repeat, and raises `Unavailable` if that may help."""

    def __init__(self, url: str, token: str) -> None:
        Remote(url, token)  # It refuses a malformed address or token.
        self.url = url.strip().rstrip("/")
        self.token = token.strip()
        self._http = httpx2.Client(
            base_url=f"{self.url}/api/worker",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=httpx2.Timeout(30, connect=10),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            trust_env=self.url.startswith("https"),  # A proxy would read a plain request.
        )

    def check_in(self, worker: CheckIn) -> Welcome:
        return self._ask("check-in", None, to_json(worker), Welcome)

    def claim(self, run_id: int, ticket: str, worker: str) -> PoolTurn:
        return self._ask(f"runs/{run_id}/claim", ticket, {"worker": worker}, PoolTurn)

    def report(self, run_id: int, ticket: str, report: Report) -> Reply:
        return self._ask(f"runs/{run_id}/report", ticket, to_json(report), Reply)

    def exchange(self, run_id: int, ticket: str, progress: Progress) -> ProgressReply:
        path, body = f"runs/{run_id}/progress", to_json(progress)
        return read_result(
            self._send("POST", path, ticket, json=body, timeout=_FOR_CAPS), ProgressReply
        )

    def fetch(self, run_id: int, ticket: str, known: str | None, bundle: Path) -> None:
        params = {"known": known} if known else {}
        self._send(
            "GET", f"runs/{run_id}/code", ticket, into=bundle, params=params, timeout=_FOR_CODE
        )

    def deliver(self, run_id: int, ticket: str, snapshot: str, bundle: Path) -> None:
        with bundle.open("rb") as content:
            path, params = f"runs/{run_id}/code", {"parcel": snapshot}
            self._send("PUT", path, ticket, params=params, content=content, timeout=_FOR_CODE)

    def _ask(self, path: str, ticket: str | None, body: object, result: type[T]) -> T:
        return read_result(self._send("POST", path, ticket, json=body), result)

    def _send(
        self,
        method: str,
        path: str,
        ticket: str | None,
        *,
        into: Path | None = None,
        **options: Any,
    ) -> object:
        headers = {"Timon-Ticket": ticket} if ticket else {}
        try:
            with self._http.stream(method, path, headers=headers, **options) as response:
                if into and response.is_success:
                    with into.open("wb") as file:
                        file.writelines(response.iter_bytes())
                    return None
                response.read()
            if "json" not in response.headers.get("Content-Type", ""):
                raise self._proxys_refusal(response)
            reply = response.json()
            if response.is_success:
                return reply
            refusal = error_from(reply["code"], reply["detail"], reply["hint"])
        except (httpx2.HTTPError, ValueError, KeyError, TypeError) as error:
            raise self._no_server(str(error)) from error
        raise refusal

    def _proxys_refusal(self, response: httpx2.Response) -> TimonError:
        status = f"{response.status_code} {response.reason_phrase}"
        if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            size = int(response.request.headers["Content-Length"]) / (1 << 20)
            return InvalidInput(
                f"A proxy at {self.url} refused {size:.0f} MB from the worker: {status}.",
                Hint(
                    "Raise its limit for /api/worker/, as {} shows.",
                    action("docs.read", page="deploying"),
                ),
            )
        return self._no_server(f"something else said {status}")

    def _no_server(self, cause: str) -> Unavailable:
        return Unavailable(
            f"No Timon server answered at {self.url}: {cause}.",
            "Start `timon serve` there, or correct the address.",
        )
