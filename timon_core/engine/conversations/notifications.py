"""Sending notifications out, each at least once and in order."""

import json
import subprocess
from datetime import timedelta

from timon_core.foundation.json_values import to_json
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import EventRow, Transaction
from timon_core.host.http import exchange
from timon_core.host.missions.shell import child_environment
from timon_core.operations.access.events import event_records
from timon_core.rules.conversations.notifications import ALERTS
from timon_core.store.conversations.notifications import ForwardingRow

_PATIENCE = 20  # Seconds.
_RETRY_AFTER = timedelta(minutes=5)
_STALE_AFTER = timedelta(days=1)


def due(tx: Transaction) -> list[int]:
    """The channels that have one to send."""
    return [row.id for row in ForwardingRow.where() if _next(tx, row)]


def _next(tx: Transaction, row: ForwardingRow) -> EventRow | None:
    if row.retry_at and row.retry_at > tx.now:
        return None
    fresh = EventRow.kind.in_(ALERTS), EventRow.at > tx.now - _STALE_AFTER
    alerts = EventRow.select().where(*fresh, EventRow.id > row.after_event)
    first: EventRow | None = alerts.order_by(EventRow.id).first()
    return first


def send_next(session: Session, channel_id: int) -> None:
    with session.reading() as tx:
        row = ForwardingRow.find(id=channel_id)
        if row is None or (alert := _next(tx, row)) is None:
            return
        (event,) = event_records([alert])
    body = json.dumps({**to_json(event), "text": event.message})  # Chat services read `text`.
    if row.channel == "webhook":
        problem = _post(row.target, body)
    else:
        problem = _run(session, row.target, body, event.message)
    with session.writing() as tx:
        if problem is None:
            row.change(after_event=event.id, problem=None, retry_at=None)
        else:
            row.change(problem=f"The {row.channel} {problem}.", retry_at=tx.now + _RETRY_AFTER)


def _post(address: str, body: str) -> str | None:
    """The problem quotes neither the address nor the reply: both may hold a key."""
    headers = {"Content-Type": "application/json"}
    try:
        reply = exchange("POST", address, headers=headers, body=body, seconds=_PATIENCE, enough=0)
    except TimeoutError:
        return f"had not answered after {_PATIENCE} seconds"
    except ConnectionError as error:
        return f"could not be reached ({type(error.__cause__).__name__})"
    return None if 200 <= reply.status < 300 else f"answered {reply.status}"


def _run(session: Session, command: str, body: str, message: str) -> str | None:
    try:
        code = subprocess.run(
            ["sh", "-c", command],
            input=body.encode(),
            env=child_environment(session.home, ()) | {"TIMON_MESSAGE": message.replace("\0", "")},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_PATIENCE,
            check=False,
        ).returncode
    except subprocess.TimeoutExpired:
        return f"ran for more than {_PATIENCE} seconds"
    return f"exited with code {code}" if code else None
