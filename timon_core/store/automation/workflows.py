"""Workflows, their versions, proposals and runs."""

from datetime import datetime
from typing import Any

import peewee

from timon_core.foundation.json_values import read_result, to_json
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.automation.workflows.definitions import WorkflowDefinition
from timon_core.store.automation.delegations import DelegatedRow
from timon_core.store.board.tasks import IS_OPEN, TaskRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.projects import PauseRow


class DefinitionField(JsonField[Any]):
    def db_value(self, value: object) -> str | None:
        return super().db_value(to_json(value))

    def python_value(self, value: str | None) -> WorkflowDefinition:
        return read_result(super().python_value(value), WorkflowDefinition)


class WorkflowRow(Row):
    slug = peewee.TextField()
    project_id = peewee.IntegerField(null=True)
    account_id = peewee.IntegerField()
    revision = peewee.IntegerField(default=1)
    updated_at = TimeField[datetime]()
    description = peewee.TextField()
    draft = DefinitionField()

    def published(self) -> "VersionRow | None":
        versions = VersionRow.select().where(VersionRow.workflow_id == self.id)
        row: VersionRow | None = versions.order_by(VersionRow.number.desc()).first()
        return row

    def running(self) -> int:
        own = WorkflowRunRow.workflow_id == self.id, WorkflowRunRow.ended_at.is_null()
        return int(WorkflowRunRow.select().where(*own).count())

    def pending(self) -> int:
        own = ProposalRow.workflow_id == self.id, ProposalRow.state == "pending"
        return int(ProposalRow.select().where(*own).count())


class VersionRow(Row):
    workflow_id = peewee.IntegerField()
    number = peewee.IntegerField()
    published_by = peewee.TextField()
    published_at = TimeField[datetime]()
    definition = DefinitionField()


class ProposalRow(Row):
    workflow_id = peewee.IntegerField()
    state = peewee.TextField(default="pending")
    author = peewee.TextField()
    decided_by = peewee.TextField(null=True)
    created_at = TimeField[datetime]()
    rationale = peewee.TextField()
    reason = peewee.TextField(null=True)
    base = DefinitionField()  # The draft that it was made from, and later the one that it replaced.
    definition = DefinitionField()


class WorkflowRunRow(DelegatedRow):
    workflow_id = peewee.IntegerField()
    version = peewee.IntegerField()
    project_id = peewee.IntegerField(null=True)
    state = peewee.TextField(default="running")
    untrusted = peewee.BooleanField()  # Words from outside Timon have come into it.
    started_by = peewee.TextField()
    started_at = TimeField[datetime]()
    ended_at = TimeField[datetime | None]()
    reason = peewee.TextField(null=True)
    input = JsonField[dict[str, Any]]()


class VisitRow(Row):
    run_id = peewee.IntegerField()
    node_id = peewee.TextField()
    type = peewee.TextField()
    state = peewee.TextField(default="queued")
    route = peewee.TextField(null=True)
    task_id = peewee.IntegerField(null=True)
    mission_id = peewee.IntegerField(null=True)
    attempts = peewee.IntegerField(default=0)
    due_at = TimeField[datetime | None]()
    started_at = TimeField[datetime]()
    ended_at = TimeField[datetime | None]()
    sources = JsonField[list[str]]()  # The nodes that it was entered from.
    note = peewee.TextField(null=True)
    output = JsonField[Any](null=True)


def _unpaused_visits(*columns: Any) -> Any:
    held = PauseRow.select(PauseRow.id).where(
        PauseRow.series.is_null(),
        PauseRow.project_id.is_null() | (PauseRow.project_id == WorkflowRunRow.project_id),
    )
    run = WorkflowRunRow.select(WorkflowRunRow.id).where(
        WorkflowRunRow.id == VisitRow.run_id, ~peewee.fn.EXISTS(held)
    )
    return VisitRow.select(*columns).where(VisitRow.ended_at.is_null(), peewee.fn.EXISTS(run))


def any_running() -> bool:
    return VisitRow.find("id", ended_at=None) is not None


def stirring(now: datetime, *, or_blocked: bool = False, only: int | None = None) -> list[int]:
    """The visits that the engine can take further. A blocked task moves only some."""
    answered = MissionRow.select(MissionRow.id).where(
        MissionRow.id == VisitRow.mission_id, MissionRow.outcome.in_(("completed", "failed"))
    )
    unfinished = TaskRow.select(TaskRow.id).where(TaskRow.id == VisitRow.task_id, IS_OPEN)
    moved = (VisitRow.state == "queued") | (VisitRow.due_at <= now) | peewee.fn.EXISTS(answered)
    moved |= VisitRow.task_id.is_null(False) & ~peewee.fn.EXISTS(unfinished)
    if or_blocked:
        chain = (TaskRow.id == VisitRow.task_id) | (TaskRow.chain_id == VisitRow.task_id)
        blocked = TaskRow.select(TaskRow.id).where(chain, TaskRow.status == "BLOCKED")
        moved |= peewee.fn.EXISTS(blocked)
    if only is not None:
        moved &= VisitRow.id == only
    return sorted(row.id for row in _unpaused_visits(VisitRow.id).where(moved))


def due_times() -> list[datetime]:
    """The ends of waits. An approval that will expire needs a person, and holds no engine."""
    timed = VisitRow.due_at.is_null(False), VisitRow.type != "approval"
    return [row.due_at for row in _unpaused_visits(VisitRow.due_at).where(*timed)]
