"""What each turn used."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import peewee

from timon_core.foundation.queries import Prepared, blank
from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.board.usage import Used
from timon_core.rules.missions.turns import Spend
from timon_core.store.board.tasks import BUDGET_ID, TaskRow
from timon_core.store.missions.missions import MissionRow


class SpendRow(Row):
    run_id = peewee.IntegerField()
    mission_id = peewee.IntegerField()
    task_id = peewee.IntegerField(null=True)
    chain_id = peewee.IntegerField(null=True)  # The head whose budget it draws on.
    project_id = peewee.IntegerField(null=True)
    agent_id = peewee.IntegerField()
    backend = peewee.TextField()
    model = peewee.TextField(null=True)
    session_id = peewee.TextField(null=True)
    at = TimeField[datetime]()
    settled = peewee.BooleanField(default=False)  # It has ended, so its figures are final.
    counts = peewee.BooleanField(default=True)  # False where the backend turned it away.
    input_tokens = peewee.IntegerField(null=True)
    output_tokens = peewee.IntegerField(null=True)
    cost_usd = peewee.FloatField(null=True)
    estimated = peewee.BooleanField(default=False)
    unpriced = peewee.TextField(null=True)

    def spend(self) -> Spend:
        figures = self.input_tokens, self.output_tokens, self.cost_usd
        return Spend(*figures, bool(self.estimated), self.unpriced)


def spend_of(run_id: int) -> SpendRow | None:
    """None for a turn that was never booked."""
    return SpendRow.find(run_id=run_id)


def spent_before(row: SpendRow) -> Spend:
    """The sum of the earlier turns of the same session, for CLIs that report only its total."""
    own = (
        SpendRow.chain_id == row.chain_id if row.chain_id else SpendRow.mission_id == row.mission_id
    )
    same = own, SpendRow.backend == row.backend, SpendRow.session_id == row.session_id
    earlier = SpendRow.where(*same, SpendRow.id < row.id) if row.session_id else []
    return Spend(
        sum(each.input_tokens or 0 for each in earlier),
        sum(each.output_tokens or 0 for each in earlier),
        sum(each.cost_usd or 0 for each in earlier),
    )


def used_by(keys: Sequence[Any], *conditions: Any) -> list[tuple[tuple[Any, ...], Used]]:
    """A sum for each value of the columns `keys`, the costliest first."""
    return _read(_sums(keys, *conditions).tuples())


def total_used(*conditions: Any) -> Used:
    return _only(used_by([], *conditions))


def used_by_chain(head_id: int) -> Used:
    return _only(_read(_of_chain(head_id=head_id)))


def _only(sums: list[tuple[tuple[Any, ...], Used]]) -> Used:
    return sums[0][1] if sums else Used()


def used_by_waiting_chains() -> dict[int, Used]:
    """Of the chains that have a pending task."""
    return {head_id: used for (head_id,), used in _read(_of_waiting_chains())}


def used_by_chains(head_ids: Sequence[int]) -> dict[int, Used]:
    sums = used_by([SpendRow.chain_id], SpendRow.chain_id.in_(head_ids)) if head_ids else []
    return {head_id: used for (head_id,), used in sums}


def used_by_tasks(tasks: Sequence[TaskRow]) -> dict[int, Used]:
    """Of these, and of the others in their chains, since the index is by chain."""
    in_chains = SpendRow.chain_id.in_({task.budget_id for task in tasks})
    return {id: used for (id,), used in used_by([SpendRow.task_id], in_chains)} if tasks else {}


def used_by_projects(start: datetime, end: datetime) -> dict[int | None, Used]:
    start_text, end_text = (SpendRow.at.db_value(each.astimezone(UTC)) for each in (start, end))
    return {id: used for (id,), used in _read(_of_projects(start=start_text, end=end_text))}


@Prepared
def _of_chain() -> Any:
    return _sums([], SpendRow.chain_id == blank("head_id"))


@Prepared
def _of_waiting_chains() -> Any:
    heads = TaskRow.select(BUDGET_ID).where(TaskRow.status == "PENDING")
    return _sums([SpendRow.chain_id], SpendRow.chain_id.in_(heads))


@Prepared
def _of_projects() -> Any:
    return _sums([SpendRow.project_id], SpendRow.at >= blank("start"), SpendRow.at < blank("end"))


def _sums(keys: Sequence[Any], *conditions: Any) -> Any:
    fn, row = peewee.fn, SpendRow
    # A turn that was turned away is no turn, but whatever it was billed is spent.
    spent = (row.counts == 1) | (row.input_tokens > 0) | (row.cost_usd > 0)
    turns, cost = fn.SUM(row.counts.cast("INTEGER")), fn.SUM(row.cost_usd)
    read, written = fn.SUM(row.input_tokens), fn.SUM(row.output_tokens)
    figures = turns, read, written, cost, fn.COUNT(row.input_tokens), fn.COUNT(row.cost_usd)
    doubts = fn.MAX(row.estimated), fn.JSON_GROUP_ARRAY(row.unpriced.distinct())
    query: Any = row.select(fn.COUNT(1), *figures, *doubts, *keys).where(spent, *conditions)
    return query.group_by(*keys).order_by(cost.desc(), read.desc(), turns.desc(), *keys)


def _read(sums: Iterable[tuple[Any, ...]]) -> list[tuple[tuple[Any, ...], Used]]:
    return [(each[9:], _used(*each[:9])) for each in sums if each[0]]


def _used(
    rows: int,
    turns: int,
    read: int | None,
    written: int | None,
    cost: float | None,
    with_tokens: int,
    with_cost: int,
    estimated: int,
    unpriced: str,
) -> Used:
    models = tuple(sorted(filter(None, json.loads(unpriced))))
    return Used(
        turns=turns,
        input_tokens=read,
        output_tokens=written,
        tokens_partial=0 < with_tokens < rows,
        cost_usd=None if cost is None else round(cost, 6),
        cost_partial=with_cost > 0 and (with_cost < rows or bool(models)),
        cost_estimated=bool(estimated),
        unpriced=models,
    )


def promised_turns() -> list[tuple[int, int, int | None]]:
    """The missions that are about to take a turn not booked yet: its id, its chain, its project."""
    return list(_promised())


@Prepared
def _promised() -> Any:
    booked = SpendRow.select(peewee.fn.COUNT(1)).where(
        SpendRow.mission_id == MissionRow.id, SpendRow.counts == 1
    )
    return (
        TaskRow.select(MissionRow.id, BUDGET_ID, TaskRow.project_id)
        .join(MissionRow, on=MissionRow.task_id == TaskRow.id)
        .where(MissionRow.ended_at.is_null(), peewee.fn.MAX(MissionRow.turn, 1) > booked)
    )
