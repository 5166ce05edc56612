"""The pending tasks that may be ready. It narrows the field, and the readiness rule decides."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, Protocol

import peewee

from timon_core.foundation.queries import Prepared, blank, blanks, several
from timon_core.rules.board.budgets import Scope
from timon_core.rules.board.pauses import Pauses
from timon_core.store.board.budgets import NO_PROJECT
from timon_core.store.board.tasks import BUDGET_ID, POSITION, DependencyRow, TaskRow
from timon_core.store.delivery.queue_entries import EntryRow


class _Account(Protocol):
    @property
    def scope(self) -> Scope: ...
    @property
    def owner_id(self) -> int: ...


def unhindered(
    pauses: Pauses,
    *,
    due_at: datetime | None = None,
    rested_at: datetime | None = None,
    timed: bool = False,
    fitting: Sequence[str | None] | None = None,
    held_by: Sequence[_Account] = (),
    free_of: Sequence[_Account] = (),
) -> Iterator[TaskRow]:
    """Pending tasks in starting order, apart from those that a pause or a dependency holds.

    Args:
        due_at: Only those whose starting time has come by then.
        rested_at: Only those whose retry delay has passed by then.
        timed: Only those that have a starting time or a retry delay.
        fitting: Only merges, and those that may run in one of these pools. None is this machine.
        held_by: Only those that draw on one of these budgets.
        free_of: Only those that draw on none of these.
    """
    values = {
        "paused_projects": several(pauses.projects.keys()),
        "paused_series": several(pauses.series),
        "due_at": _soon_after(due_at),
        "rested_at": _soon_after(rested_at),
        "timed": timed,
        "anywhere": fitting is None,
        "has_room": bool(fitting),
        "pools": several(filter(None, fitting or ())),
        "held": bool(held_by),
        **_owners("held", held_by),
        **_owners("free", free_of),
    }
    after, size = 0, 4
    while not pauses.board:
        rows = TaskRow.read(_query(**values, after=after, size=size))
        yield from rows
        if len(rows) < size:
            return
        after, size = TaskRow.select(POSITION).where(TaskRow.id == rows[-1].id).scalar(), 500


@Prepared
def _query() -> Any:
    needed = TaskRow.alias()
    unmet = (
        DependencyRow.select(peewee.SQL("1"))
        .join(needed, on=needed.id == DependencyRow.needs_id)
        .where(DependencyRow.task_id == TaskRow.id, needed.released == 0)
        .where(needed.commit.is_null())  # One that has a commit may do for its own group.
    )
    # One that names no pool may have its agent's.
    may_fit = blank("has_room") & (TaskRow.pool.is_null() | TaskRow.pool.in_(blanks("pools")))
    query = TaskRow.select().where(
        TaskRow.status == "PENDING",
        blank("after") < POSITION,
        ~blank("timed") | TaskRow.start_at.is_null(False) | TaskRow.not_before.is_null(False),
        blank("anywhere") | (TaskRow.type == "merge") | may_fit,
        _is_past(TaskRow.start_at, blank("due_at")),
        _is_past(TaskRow.not_before, blank("rested_at")),
        peewee.fn.coalesce(TaskRow.project_id, 0).not_in(blanks("paused_projects")),
        peewee.fn.coalesce(TaskRow.series, "").not_in(blanks("paused_series")),
        ~peewee.fn.EXISTS(unmet),
        ~blank("held") | _draws_on("held"),
        ~_draws_on("free"),
    )
    return TaskRow.whole(query.order_by(POSITION).limit(blank("size")))


def _soon_after(time: datetime | None) -> str | None:
    """julianday() rounds."""
    return (time + timedelta(seconds=1)).isoformat() if time else None


def _is_past(column: Any, time: Any) -> Any:
    day = peewee.fn.julianday
    return time.is_null() | column.is_null() | (day(column) <= day(time))


def _owners(name: str, accounts: Sequence[_Account]) -> dict[str, str]:
    return {
        f"{name}_{scope}s": several(each.owner_id for each in accounts if each.scope == scope)
        for scope in ("chain", "day")
    }


def _draws_on(name: str) -> Any:
    """A merge that needs no agent spends nothing, so no budget holds it."""
    project = peewee.fn.coalesce(TaskRow.project_id, NO_PROJECT)
    booked = BUDGET_ID.in_(blanks(f"{name}_chains")) | project.in_(blanks(f"{name}_days"))
    conflicted = EntryRow.select(peewee.SQL("1")).where(
        EntryRow.task_id == TaskRow.id, EntryRow.state == "conflicted"
    )
    return booked & ((TaskRow.type != "merge") | peewee.fn.EXISTS(conflicted))
