"""Triggers and routines, which share a table, and what came of them."""

from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.callers import AccountRow
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.access.permissions import Caller, sees_every_project
from timon_core.rules.automation.schedules import Schedule
from timon_core.rules.automation.triggers import Firing, Routine, Trigger
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE
from timon_core.store.automation.delegations import DelegatedRow
from timon_core.store.automation.workflows import WorkflowRow
from timon_core.store.team.agents import agent_names
from timon_core.store.team.projects import slugs, within


class TriggerRow(DelegatedRow):
    noun = peewee.TextField()  # routine or trigger.
    name = peewee.TextField()
    enabled = peewee.BooleanField()
    project_id = peewee.IntegerField(null=True)
    cron = peewee.TextField(null=True)
    timezone = peewee.TextField(null=True)
    event = peewee.TextField(null=True)
    webhook = peewee.TextField(null=True)
    next_at = TimeField[datetime | None]()  # Its next tick, or when its rate lets it go on.
    after_event = peewee.IntegerField(default=0)
    conditions = JsonField[list[str]](default=list)
    per_hour = peewee.IntegerField(default=60)
    action = peewee.TextField()
    agent_id = peewee.IntegerField(null=True)
    task_type = peewee.TextField(null=True)
    priority = peewee.IntegerField(null=True)
    workflow_id = peewee.IntegerField(null=True)
    host = peewee.TextField(null=True)
    sealed = peewee.TextField(null=True)  # Its secrets and its address, as JSON.
    last_task_id = peewee.IntegerField(null=True)
    problem = peewee.TextField(null=True)
    created_at = TimeField[datetime]()
    title = peewee.TextField()
    text = peewee.TextField()

    @property
    def label(self) -> str:
        return f"{self.noun} {self.name}"

    @property
    def schedule(self) -> Schedule | None:
        return Schedule(self.cron, self.timezone) if self.cron and self.timezone else None

    @property
    def project(self) -> str | None:
        return slugs([self.project_id]).get(self.project_id)

    @property
    def agent(self) -> str | None:
        return agent_names([self.agent_id]).get(self.agent_id)

    @property
    def workflow(self) -> str | None:
        return WorkflowRow.by_id(self.workflow_id).slug if self.workflow_id else None

    def routine(self, now: datetime) -> Routine:
        return Routine(
            **self._shared(now),
            # One that Timon had yet to create has no id, and its tasks go by their role.
            agent_name=self.agent or f"{self.project}.{ROLE_OF_TYPE[self.task_type or '']}",
            prompt=self.text,
            last_task_id=self.last_task_id,
        )

    def trigger(self, now: datetime) -> Trigger:
        own = ("event", "webhook", "per_hour", "action", "title", "text", "agent", "priority")
        return Trigger(
            **self._shared(now),
            **{name: getattr(self, name) for name in own},
            source="cron" if self.cron else "event" if self.event else "webhook",
            path=self.webhook and f"/api/hooks/{self.name}",
            filter=tuple(self.conditions),
            workflow=self.workflow,
            host=self.host,
        )

    def _shared(self, now: datetime) -> dict[str, Any]:
        names = ("id", "name", "enabled", "cron", "timezone", "project", "task_type", "problem")
        return {name: getattr(self, name) for name in names} | {
            "next_runs": self.schedule.upcoming(now) if self.schedule and self.enabled else (),
            "created_by": AccountRow.by_id(self.account_id).name,
            "created_at": self.created_at,
        }


class FiringRow(Row):
    """With a `retry_at` it is in the outbox."""

    trigger_id = peewee.IntegerField()
    at = TimeField[datetime]()
    outcome = peewee.TextField()
    detail = peewee.TextField()
    key = peewee.TextField(null=True)
    digest = peewee.TextField(null=True)
    task_id = peewee.IntegerField(null=True)
    todo_id = peewee.IntegerField(null=True)
    attempts = peewee.IntegerField(default=0)
    retry_at = TimeField[datetime | None]()
    request = JsonField[dict[str, Any] | None]()

    def record(self) -> Firing:
        return Firing(
            at=self.at,
            outcome=cast(Any, self.outcome),
            detail=self.detail,
            task_id=self.task_id,
            todo_id=self.todo_id,
            retry_at=self.retry_at,
        )


def visible_triggers(caller: Caller, project: str | None = None) -> list[Any]:
    """One with no project is for its account and the admins."""
    wanted = within(caller, TriggerRow.project_id, project)
    if not sees_every_project(caller.permissions):
        own = TriggerRow.account_id == caller.account_id
        wanted += [TriggerRow.project_id.is_null(False) | own]
    return wanted
