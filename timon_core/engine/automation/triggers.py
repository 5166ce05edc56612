"""Firing what is due. A tick or a cursor moves on in the transaction that holds its effect."""

from datetime import datetime
from typing import Any

import peewee

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import EventRow, Transaction
from timon_core.operations.automation import trigger_events, trigger_firing, trigger_upkeep
from timon_core.store.automation.triggers import TriggerRow

_EVENTS_AT_ONCE = 20  # For each trigger, so that a backlog never holds up a tick.


def attend(session: Session, horizon: datetime | None) -> bool:
    """Says whether there was anything to do. Ticks after `horizon` are left to a later run."""
    with session.reading() as tx:
        if not TriggerRow.find("id"):
            return False
        due = [row.id for row in TriggerRow.select(TriggerRow.id).where(_is_due(tx, horizon))]
    for id in due:
        with session.writing() as tx:
            if row := TriggerRow.first(TriggerRow.id == id, _is_due(tx, horizon)):
                (_hear if row.event else _tick)(session, tx, row)
    return bool(due)


def _is_due(tx: Transaction, horizon: datetime | None) -> Any:
    ticks = TriggerRow.cron.is_null(False) & (TriggerRow.next_at <= min(tx.now, horizon or tx.now))
    unheard = EventRow.select(EventRow.id).where(
        EventRow.kind == TriggerRow.event, EventRow.id > TriggerRow.after_event
    )
    free = TriggerRow.next_at.is_null() | (TriggerRow.next_at <= tx.now)
    return (TriggerRow.enabled == 1) & (ticks | (free & peewee.fn.EXISTS(unheard)))


def _tick(session: Session, tx: Transaction, row: TriggerRow) -> None:
    trigger_upkeep.wind(tx, row)
    if row.noun == "routine" or not trigger_firing.held_until(row, tx.now):
        trigger_firing.fire(session, tx, row, trigger_events.of_tick(tx.now))


def _hear(session: Session, tx: Transaction, row: TriggerRow) -> None:
    new = EventRow.select().where(EventRow.kind == row.event, EventRow.id > row.after_event)
    for event in list(new.order_by(EventRow.id).limit(_EVENTS_AT_ONCE)):
        if until := trigger_firing.held_until(row, tx.now):
            row.change(next_at=until)
            trigger_upkeep.report(tx, row, f"Events beyond {row.per_hour} an hour wait their turn.")
            return
        if cause := trigger_events.of_event(row, event):
            trigger_firing.fire(session, tx, row, cause)
        row.change(after_event=event.id, next_at=None)
