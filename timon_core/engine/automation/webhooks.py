"""Sending the triggers' webhooks: at least once, under one id, and a fixed number of times."""

from typing import Any

from timon_core.foundation.queries import Prepared, blank
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation import outgoing_requests, trigger_upkeep
from timon_core.rules.automation import trigger_limits, webhooks
from timon_core.rules.errors import TimonError
from timon_core.store.automation.triggers import FiringRow, TriggerRow


def due(tx: Transaction) -> list[int]:
    """The triggers that have one to send."""
    ids = [id for (id,) in _with_one_due(now=FiringRow.retry_at.db_value(tx.now))]
    return [row.id for row in TriggerRow.having("id", id=ids, enabled=True)]


@Prepared
def _with_one_due() -> Any:
    return FiringRow.select(FiringRow.trigger_id).where(FiringRow.retry_at <= blank("now"))


def send_next(session: Session, trigger_id: int) -> None:
    with session.writing() as tx:
        # `+ 0` keeps SQLite from using the index on the trigger, which holds every past firing.
        own = FiringRow.select().where(
            FiringRow.retry_at <= tx.now, FiringRow.trigger_id + 0 == trigger_id
        )
        firing = own.order_by(FiringRow.retry_at, FiringRow.id).first()
        trigger, settings = TriggerRow.find(id=trigger_id, enabled=True), tx.settings
        if firing is None or trigger is None:
            return
        # Counted before it is made, so that an engine that dies of it does not try at once again.
        retry_at = trigger_limits.after_refusal(firing.attempts + 1, tx.now)
        firing.change(
            attempts=firing.attempts + 1, retry_at=retry_at or tx.now + trigger_limits.HOUR
        )
    assert firing.request is not None
    id, hops, body = (firing.request[name] for name in ("id", "hops", "body"))
    try:
        secrets = trigger_upkeep.secrets_of(session.home, trigger)
        headers = webhooks.signed_headers(secrets["signing_secret"], id, tx.now, body.encode())
        headers |= {"content-type": "application/json", webhooks.HOPS: str(hops)}
        status = outgoing_requests.request(
            "POST", secrets["url"], settings, headers=headers, body=body
        ).status
        arrived, detail = 200 <= status < 300, f"{trigger.host} answered {status}."
    except TimonError as error:
        arrived, detail = False, str(error)
    with session.writing() as tx:
        firing.change(detail=detail)
        if arrived or retry_at is None:
            firing.change(outcome="sent" if arrived else "failed", retry_at=None, request=None)
        if not arrived and retry_at is None:
            trigger_upkeep.report(tx, trigger, f"A webhook was given up. {detail}")
