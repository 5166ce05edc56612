"""Signed deliveries: GitHub's, GitLab's, and those of the Standard Webhooks scheme."""

import base64
import hashlib
import hmac
import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from urllib.parse import unquote_to_bytes

from timon_core.rules.automation.templates import as_text
from timon_core.rules.automation.triggers import Scheme, TriggerEvent
from timon_core.rules.errors import InvalidInput, Unauthenticated
from timon_core.rules.json_objects import check_nesting

LARGEST = 2**20  # Bytes.
HOPS = "timon-hops"  # How many triggers led to a delivery that a Timon sends.
_TOLERANCE = 5 * 60  # Seconds.
_PREFIX = "whsec_"
_SHORTEST_SECRET = 16


def secret_from(noise: bytes) -> str:
    return _PREFIX + base64.b64encode(noise).decode()


def check_secret(scheme: Scheme, secret: str) -> None:
    if len(_key(secret) if scheme == "standard" else secret) < _SHORTEST_SECRET:
        raise InvalidInput(
            "The secret is short enough to be guessed.",
            f"Give {_SHORTEST_SECRET} bytes or more, or leave it out and Timon makes one.",
        )


def signed_headers(secret: str, id: str, now: datetime, body: bytes) -> dict[str, str]:
    timestamp = str(int(now.timestamp()))
    signature = _signature(secret, id, timestamp, body)
    return {"webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature}


def verify(
    scheme: Scheme, secret: str, headers: Mapping[str, str], body: bytes, now: datetime
) -> TriggerEvent:
    if len(body) > LARGEST:
        raise InvalidInput(f"The delivery is larger than {LARGEST // 2**20} MiB.", "Send less.")
    lowered = {name.lower(): value.strip() for name, value in headers.items()}
    header = lowered.get
    digest = hashlib.sha256(body).hexdigest()
    if scheme == "github":
        expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
        _compare("X-Hub-Signature-256", expected, header("x-hub-signature-256", "").split())
        key, event = header("x-github-delivery"), header("x-github-event", "")
    elif scheme == "gitlab":
        token, event = header("x-gitlab-token", ""), header("x-gitlab-event", "")
        # A hook can have both kinds of token, and the trigger's secret can be either.
        if header("webhook-signature") and not hmac.compare_digest(secret.encode(), token.encode()):
            key = _signed_id(secret, lowered, body, now)
        else:
            _compare("X-Gitlab-Token", secret, [token])
            key = header("idempotency-key")
    else:
        key, event = _signed_id(secret, lowered, body, now), None
    payload, hops = _payload(body), header(HOPS, "")
    return TriggerEvent(
        event=as_text(payload.get("type")) if event is None else event,
        payload=payload,
        key=key or None,
        # GitHub does not sign its id, so a replay could come under another.
        digest=digest if scheme == "github" or not key else None,
        causes=(0,) * int(hops) if re.fullmatch("[0-9]", hops) else (),
    )


def _signed_id(secret: str, headers: Mapping[str, str], body: bytes, now: datetime) -> str:
    id, sent = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    try:
        expected = _signature(secret, id, sent, body)
    except InvalidInput:  # A stranger is not to learn what the secret is like.
        raise _refusal("webhook-signature", "does not match") from None
    _compare("webhook-signature", expected, headers.get("webhook-signature", "").split())
    _check_fresh(sent, now)
    return id


def _compare(name: str, expected: str, offered: list[str]) -> None:
    if not any(hmac.compare_digest(expected.encode(), each.encode()) for each in offered):
        raise _refusal(name, "does not match" if any(offered) else "is missing")


def _refusal(name: str, problem: str) -> Unauthenticated:
    return Unauthenticated(
        f"The header {name} {problem}.",
        "Give the sender the trigger's secret, and see that no proxy changes the body.",
    )


def _check_fresh(sent: str, now: datetime) -> None:
    if not re.fullmatch("[0-9]{1,12}", sent) or abs(int(sent) - now.timestamp()) > _TOLERANCE:
        raise Unauthenticated(
            f"The header webhook-timestamp is more than {_TOLERANCE // 60} minutes from now.",
            "Sign each attempt anew, in seconds since 1970, and check both clocks.",
        )


def _signature(secret: str, id: str, timestamp: str, body: bytes) -> str:
    mac = hmac.digest(_key(secret), f"{id}.{timestamp}.".encode() + body, "sha256")
    return "v1," + base64.b64encode(mac).decode()


def _key(secret: str) -> bytes:
    text = secret.removeprefix(_PREFIX).rstrip("=")
    try:
        return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)
    except ValueError:
        raise InvalidInput(
            "The secret is not base64, as the standard scheme wants it.",
            f"Give the sender's, which starts with {_PREFIX}, or leave it out.",
        ) from None


def _payload(body: bytes) -> dict[str, Any]:
    if body.startswith(b"payload="):  # A form, which is what GitHub sends unless told otherwise.
        body = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    try:
        payload = json.loads(body)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise InvalidInput("The delivery is not a JSON object.", "Send one, in UTF-8.")
    check_nesting("delivery", payload)
    return payload
