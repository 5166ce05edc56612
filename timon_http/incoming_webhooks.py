"""Webhooks that come in. They carry a signature, and no token."""

from falcon import Request, Response

from timon_core import Timon
from timon_core.foundation.json_values import to_json
from timon_core.rules.automation.webhooks import LARGEST
from timon_http.arguments import TooLarge, body_within

PREFIX = "/api/hooks/"


class Hook:
    def __init__(self, owner: Timon) -> None:
        self._receive = owner.triggers.receive  # Which acts for the trigger's account.

    def on_post(self, req: Request, resp: Response, name: str) -> None:
        if (body := body_within(req, LARGEST)) is None:
            raise TooLarge(
                f"The delivery is larger than {LARGEST // 2**20} MiB.",
                "Send less, or subscribe to fewer kinds of event.",
            )
        resp.media = to_json(self._receive(name, headers=dict(req.headers_lower), body=body))
