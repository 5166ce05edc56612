"""What each turn used."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import peewee

from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.turns import Spend
from timon_core.rules.usage import Used
from timon_core.store.missions import MissionRow
from timon_core.store.tasks import TaskRow


class SpendRow(Row):
    run_id = peewee.IntegerField()
    mission_id = peewee.IntegerField()
    task_id = peewee.IntegerField(null=True)
    chain_id = peewee.IntegerField(null=True)  # The head's id, also for the head itself.
    project_id = peewee.IntegerField(null=True)
    agent_id = peewee.IntegerField()
    backend = peewee.TextField()
    model = peewee.TextField(null=True)
    session_id = peewee.TextField(null=True)
    at = TimeField[datetime]()
    settled = peewee.BooleanField(default=False)  # Its output has been read for the figures.
    counts = peewee.BooleanField(default=True)  # False where the backend turned it away.
    input_tokens = peewee.IntegerField(null=True)
    output_tokens = peewee.IntegerField(null=True)
    cost_usd = peewee.FloatField(null=True)


def spent_before(row: SpendRow) -> Spend:
    """The sum of the earlier turns of the same session, for CLIs that report only its total."""
    same = SpendRow.mission_id == row.mission_id, SpendRow.session_id == row.session_id
    earlier = SpendRow.where(*same, SpendRow.id < row.id) if row.session_id else []
    return Spend(
        sum(each.input_tokens or 0 for each in earlier),
        sum(each.output_tokens or 0 for each in earlier),
        sum(each.cost_usd or 0 for each in earlier),
    )


def used_by(keys: Sequence[Any], *conditions: Any) -> list[tuple[tuple[Any, ...], Used]]:
    """A sum for each value of the columns `keys`, the costliest first."""
    fn, row = peewee.fn, SpendRow
    # A turn that was turned away is no turn, but whatever it was billed is spent.
    spent = (row.counts == 1) | (row.input_tokens > 0) | (row.cost_usd > 0)
    turns, cost = fn.SUM(row.counts.cast("INTEGER")), fn.SUM(row.cost_usd)
    read, written = fn.SUM(row.input_tokens), fn.SUM(row.output_tokens)
    figures = turns, read, written, cost, fn.COUNT(row.input_tokens), fn.COUNT(row.cost_usd)
    query: Any = row.select(fn.COUNT(1), *figures, *keys).where(spent, *conditions)
    ordered = query.group_by(*keys).order_by(cost.desc(), read.desc(), turns.desc(), *keys)
    return [(each[7:], _used(*each[:7])) for each in ordered.tuples() if each[0]]


def _used(
    rows: int,
    turns: int,
    read: int | None,
    written: int | None,
    cost: float | None,
    with_tokens: int,
    with_cost: int,
) -> Used:
    return Used(
        turns=turns,
        input_tokens=read,
        output_tokens=written,
        tokens_partial=0 < with_tokens < rows,
        cost_usd=None if cost is None else round(cost, 6),
        cost_partial=0 < with_cost < rows,
    )


def promised_turns() -> list[tuple[int, TaskRow]]:
    """The missions that are about to take a turn which is not booked yet, with their tasks."""
    booked = SpendRow.select(peewee.fn.COUNT(1)).where(
        SpendRow.mission_id == MissionRow.id, SpendRow.counts == 1
    )
    query: Any = (
        TaskRow.select(TaskRow.id, TaskRow.chain_id, TaskRow.project_id, MissionRow.id.alias("by"))
        .join(MissionRow, on=MissionRow.task_id == TaskRow.id)
        .where(MissionRow.ended_at.is_null(), peewee.fn.MAX(MissionRow.turn, 1) > booked)
    )
    return [(task.by, task) for task in query.objects()]
