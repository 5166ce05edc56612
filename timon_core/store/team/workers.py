"""The workers that have checked in."""

from datetime import datetime, timedelta
from importlib.util import find_spec

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.foundation.transaction import Transaction
from timon_core.rules.team import pools


class WorkerRow(Row):
    pool = peewee.TextField()
    name = peewee.TextField()
    slots = peewee.IntegerField()
    backends = JsonField[list[str]]()
    seen_at = TimeField[datetime]()

    def is_alive(self, tx: Transaction) -> bool:
        return tx.now - self.seen_at < timedelta(milliseconds=tx.settings.worker_timeout_ms)


def live_workers(tx: Transaction) -> dict[str, list[WorkerRow]]:
    """By pool."""
    found: dict[str, list[WorkerRow]] = {}
    for row in WorkerRow.where():
        if row.is_alive(tx):
            found.setdefault(row.pool, []).append(row)
    return found


def lack_of(tx: Transaction, pool: str, workers: list[WorkerRow]) -> pools.Lack | None:
    return pools.lack_of(
        pool,
        has_extra=find_spec("temporalio") is not None,
        address=tx.settings.temporal_address,
        workers=len(workers),
    )
