"""Sends operations to a Timon server."""

import http.client
import json
import time
from contextlib import closing
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from timon_core.foundation.json_values import read_result, to_json
from timon_core.foundation.operation import Arguments, Operation
from timon_core.foundation.waits import WaitingCall, seconds_of, waits
from timon_core.rules.actions import Action, Hint, PartialAction, action, restored
from timon_core.rules.errors import InvalidInput, Unauthenticated, Unavailable, error_from, show

_CONNECTIONS = {"http": http.client.HTTPConnection, "https": http.client.HTTPSConnection}
_TIMEOUT = 120  # Seconds. Staged operations run checks, and get no limit unless they only wait.
_LONGEST_SILENCE = 30  # Seconds. Proxies cut a request that is silent for a minute.
_RETRY_AFTER = 0.25  # Seconds.


class Remote:
    def __init__(self, url: str, token: str) -> None:
        try:
            self._address = urlsplit(url.strip())
            self._connection = _CONNECTIONS[self._address.scheme]
            valid = self._address.hostname and self._address.port != 0
        except (KeyError, ValueError):
            valid = False
        if not valid:
            raise InvalidInput(
                f"{show(url)} is not a server's address.", "Give one like http://127.0.0.1:3010."
            )
        self.url = url
        self._token = token.strip()
        if not (self._token.isascii() and self._token.isprintable()):
            raise Unauthenticated(
                "That is not a token.", Hint("Make one with {}.", action("tokens.create"))
            )

    def acting_as(self, token: str) -> "Remote":
        return Remote(self.url, token)

    def close(self) -> None:
        """Nothing stays open between calls."""

    def invoke(self, operation: Operation, area: Any, arguments: Arguments) -> Any:
        if seconds_of(operation, arguments) <= _LONGEST_SILENCE:
            return self._request(operation, arguments)
        wait = WaitingCall(partial(self._request, operation), operation, arguments)
        result = wait.step(0)
        while not wait.over:
            try:
                result = wait.step(_LONGEST_SILENCE)
            except Unavailable:  # It has answered once, so it may only be restarting.
                if not wait.left:
                    raise
                time.sleep(_RETRY_AFTER)
        return result

    def _request(self, operation: Operation, arguments: Arguments) -> Any:
        body = json.dumps(to_json(operation.validate(arguments)))
        path = f"{self._address.path.rstrip('/')}/api/operations/{operation.name}"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        timeout = None if operation.kind == "staged" and not waits(operation) else _TIMEOUT
        try:
            with closing(self._connection(self._address.netloc, timeout=timeout)) as connection:
                connection.request("POST", path, body, headers)
                response = connection.getresponse()
                reply = json.load(response)
            if response.status < 300:
                return read_result(reply, operation.result)
            actions = read_result(reply.get("actions", ()), tuple[Action, ...])
            partial = read_result(reply.get("partial_actions", ()), tuple[PartialAction, ...])
            hint = restored(reply["hint"], (*actions, *partial))
            refusal = error_from(reply["code"], reply["detail"], hint)
        except (OSError, http.client.HTTPException, ValueError, KeyError, TypeError) as error:
            raise Unavailable(
                f"No Timon server answered at {self.url}: {error}.",
                "Start `timon serve` there, or correct the address.",
            ) from error
        raise refusal
