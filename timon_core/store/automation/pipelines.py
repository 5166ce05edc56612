"""Pipelines, and the tasks of their runs."""

from datetime import datetime
from typing import Any

import peewee

from timon_core.foundation.callers import AccountRow
from timon_core.foundation.json_values import read_argument
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.automation import pipelines as rules
from timon_core.rules.automation.pipelines import (
    PipelineDefinition,
    PipelineRun,
    PipelineTemplate,
    StepTask,
)
from timon_core.store.board.tasks import TaskRow
from timon_core.store.team.projects import slugs


class PipelineRow(Row):
    name = peewee.TextField()
    description = peewee.TextField()
    project_id = peewee.IntegerField(null=True)
    account_id = peewee.IntegerField()
    ceiling = peewee.TextField(null=True)  # The mode of the agent that wrote it.
    created_at = TimeField[datetime]()
    definition = JsonField[dict[str, Any]]()

    def record(self) -> PipelineTemplate:
        definition = read_argument("definition", self.definition, PipelineDefinition)
        return PipelineTemplate(
            id=self.id,
            name=self.name,
            description=self.description,
            project=slugs([self.project_id]).get(self.project_id),
            inputs=rules.inputs_of(definition.steps),
            definition=definition,
            created_by=AccountRow.by_id(self.account_id).name,
            created_at=self.created_at,
        )


class PipelineRunRow(Row):
    pipeline_id = peewee.IntegerField()
    created_at = TimeField[datetime]()
    input = JsonField[dict[str, Any]]()

    def record(self) -> PipelineRun:
        steps = tuple(row.record() for row in StepTaskRow.where(StepTaskRow.run_id == self.id))
        return PipelineRun(
            run_id=self.id,
            pipeline=PipelineRow.by_id(self.pipeline_id).name,
            status=rules.progress_of(steps),
            input=self.input,
            steps=steps,
            created_at=self.created_at,
        )


class StepTaskRow(Row):
    run_id = peewee.IntegerField()
    step = peewee.TextField()
    task_id = peewee.IntegerField()

    def record(self) -> StepTask:
        task = TaskRow.by_id(self.task_id)
        status: Any = "pending" if task.status == "PENDING" else "running"
        if task.released:
            status = "done"
        elif task.closed_order or any(each.status == "BLOCKED" for each in (task, *task.steps())):
            status = "blocked"  # Also one that ended with nothing in the base: a person decides.
        return StepTask(step=self.step, task_id=task.id, title=task.title, status=status)


def run_keeping(task_id: int) -> PipelineRunRow | None:
    step = StepTaskRow.first(StepTaskRow.task_id == task_id)
    return PipelineRunRow.by_id(step.run_id) if step else None


def runs_with_tasks_in(project_ids: frozenset[int]) -> Any:
    steps = StepTaskRow.select(StepTaskRow.run_id)
    return steps.join(TaskRow, on=TaskRow.id == StepTaskRow.task_id).where(
        TaskRow.project_id.in_(project_ids)
    )
