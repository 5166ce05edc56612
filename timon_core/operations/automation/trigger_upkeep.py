"""Setting up and keeping a routine or a trigger."""

import json
from typing import Any

from timon_core.foundation.home import Home
from timon_core.foundation.sealing import unseal
from timon_core.foundation.transaction import Transaction, last_event_id
from timon_core.operations.automation.delegations import delegation_columns
from timon_core.operations.automation.lookup import found
from timon_core.rules.access.escalation import lowest
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import ownership
from timon_core.rules.automation.ownership import IdOrName
from timon_core.rules.automation.trigger_limits import merged
from timon_core.rules.errors import Conflict
from timon_core.store.automation.triggers import TriggerRow, visible_triggers


def set_up(tx: Transaction, noun: str, name: str, *, enabled: bool, **columns: Any) -> TriggerRow:
    check_name(noun, name)
    own = TriggerRow.noun == noun, TriggerRow.account_id == tx.caller.account_id
    ownership.check_room(noun, TriggerRow.select().where(*own).count())
    row = TriggerRow.create(
        noun=noun, name=name, enabled=False, created_at=tx.now, **delegation_columns(tx), **columns
    )
    switch(tx, row, enabled)
    announce(tx, row, "created")
    return row


def check_name(noun: str, name: str, but: int = 0) -> None:
    same = TriggerRow.noun == noun, TriggerRow.name == name, TriggerRow.id != but
    ownership.check_name(noun, name, taken=TriggerRow.first(*same) is not None)


def switch(tx: Transaction, row: TriggerRow, enabled: bool) -> None:
    """What happened while it was off is not made up for."""
    if enabled != row.enabled:
        row.change(enabled=enabled, after_event=last_event_id(), problem=None)
        wind(tx, row)


def take_on(tx: Transaction, row: TriggerRow, *, rewritten: bool) -> None:
    """It runs no higher than any agent that has changed it, until a person rewrites it."""
    new = delegation_columns(tx)
    if tx.caller.is_mission:
        row.change(
            ceiling=lowest(new["ceiling"], row.ceiling),
            depth=max(new["depth"], row.depth),
            causes=merged([new["causes"], row.causes]),
        )
    elif rewritten:
        row.change(ceiling=None, depth=0, causes=[])


def wind(tx: Transaction, row: TriggerRow) -> None:
    """From now, so that ticks that were missed count as one."""
    row.change(next_at=row.schedule.next_after(tx.now) if row.schedule and row.enabled else None)


def visible(tx: Transaction, noun: str, id: IdOrName) -> TriggerRow:
    return found(TriggerRow, noun, id, TriggerRow.noun == noun, *visible_triggers(tx.caller))


def own(tx: Transaction, noun: str, id: IdOrName) -> TriggerRow:
    row = visible(tx, noun, id)
    ownership.check_own(tx.caller, row.account_id, row.label)
    return row


def secrets_of(home: Home, row: TriggerRow) -> dict[str, str]:
    if row.sealed is None:
        raise Conflict(
            f"The {row.label} came from an export, which holds no secrets.",
            Hint(
                "Run {} for new ones, with --url if it sends webhooks.",
                action("triggers.update", id=row.name),
            ),
        )
    secrets: dict[str, str] = json.loads(unseal(home, row.sealed))
    return secrets


def announce(tx: Transaction, row: TriggerRow, kind: str, news: str | None = None) -> None:
    _record(tx, row, f"{row.noun}.{kind}", news or kind)


def alert(tx: Transaction, row: TriggerRow, news: str) -> None:
    _record(tx, row, "notification", news)


def report(tx: Transaction, row: TriggerRow, problem: str) -> None:
    """Its owner hears of a problem once, however often it comes."""
    if problem != row.problem:
        row.change(problem=problem)
        alert(tx, row, f"has a problem: {problem}")


def _record(tx: Transaction, row: TriggerRow, kind: str, news: str) -> None:
    named: dict[str, Any] = {f"{row.noun}_id": row.id}
    tx.record(
        kind,
        f"{row.noun.title()} {row.name} {news}",
        project_id=row.project_id,
        private_to=None if row.project_id else row.account_id,
        **named,
    )
