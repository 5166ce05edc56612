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
from timon_core.rules.access.events import Event
from timon_core.rules.conversations.notifications import ALERTS
from timon_core.store.conversations.notifications import ForwardingRow

_PATIENCE = 20  # Seconds.
_RETRY_AFTER = timedelta(minutes=5)
_STALE_AFTER = timedelta(days=1)


def due(tx: Transaction) -> list[tuple[ForwardingRow, Event]]:
    """The next notification for each channel that is not waiting out a failure."""
    ready = [row for row in ForwardingRow.where() if not row.retry_at or row.retry_at <= tx.now]
    if not ready:
        return []
    fresh = EventRow.kind.in_(ALERTS), EventRow.at > tx.now - _STALE_AFTER
    alerts = EventRow.select().where(*fresh).order_by(EventRow.id).limit(1)
    return [
        (row, event)
        for row in ready
        for event in event_records(list(alerts.where(EventRow.id > row.after_event)))
    ]


def forward(session: Session, row: ForwardingRow, event: Event) -> None:
    with session.reading():
        if not ForwardingRow.first(
            ForwardingRow.id == row.id, ForwardingRow.after_event < event.id
        ):
            return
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
