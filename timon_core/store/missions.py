"""Missions, and the processes that run for a task."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.errors import NotFound
from timon_core.rules.turns import Mission
from timon_core.store.agents import agent_names


class MissionRow(Row):
    task_id = peewee.IntegerField(null=True)
    project_id = peewee.IntegerField(null=True)
    agent_id = peewee.IntegerField()
    account_id = peewee.IntegerField()
    backend = peewee.TextField()
    model = peewee.TextField(null=True)
    permission_mode = peewee.TextField()
    grants = JsonField[list[str]]()
    session_id = peewee.TextField(null=True)  # Its CLI's, once a turn has named it.
    refused = JsonField[list[str]](default=list)
    turn = peewee.IntegerField(default=0)  # 0 while its folder is being prepared.
    closed_task = peewee.BooleanField(default=False)
    outcome = peewee.TextField(null=True)
    error = peewee.TextField(null=True)
    started_at = TimeField[datetime]()
    ended_at = TimeField[datetime | None]()


class RunRow(Row):
    task_id = peewee.IntegerField()
    attempt = peewee.IntegerField()
    key = peewee.TextField()  # Names the run within its attempt, so that it happens once.
    kind = peewee.TextField()
    label = peewee.TextField()
    mission_id = peewee.IntegerField(null=True)
    started_at = TimeField[datetime]()
    ended_at = TimeField[datetime | None]()


def mission_records(rows: Sequence[MissionRow]) -> list[Mission]:
    agents = agent_names(row.agent_id for row in rows)
    return [
        Mission(
            id=row.id,
            task_id=row.task_id,
            agent=agents[row.agent_id],
            backend=row.backend,
            model=row.model,
            outcome=cast(Any, row.outcome),
            error=row.error,
            refused=tuple(row.refused),
            started_at=row.started_at,
            ended_at=row.ended_at,
        )
        for row in rows
    ]


def mission_numbered(id: int) -> MissionRow:
    if row := MissionRow.first(MissionRow.id == id):
        return row
    raise NotFound(f"There is no mission {id}.", "See `timon mission list`.")


def of_mission(arguments: Arguments) -> list[int | None]:
    return [mission_numbered(arguments["id"]).project_id]


# These leave out ORDER BY, which would make SQLite pass over the index of live rows.
def live_missions() -> list[MissionRow]:
    return list(MissionRow.select().where(MissionRow.ended_at.is_null()))


def live_runs() -> list[RunRow]:
    return list(RunRow.select().where(RunRow.ended_at.is_null()))


def live_mission(task_id: int) -> MissionRow | None:
    return MissionRow.first(MissionRow.task_id == task_id, MissionRow.ended_at.is_null())


def live_run(task_id: int) -> RunRow | None:
    return RunRow.first(RunRow.task_id == task_id, RunRow.ended_at.is_null())
