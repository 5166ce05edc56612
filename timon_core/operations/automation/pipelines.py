"""Pipelines."""

from typing import Any

import attrs

from timon_core.foundation.json_values import to_json
from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation.lookup import found
from timon_core.operations.board.tasks import Tasks
from timon_core.operations.team.agent_limits import chosen_backend, give_rights
from timon_core.operations.team.roles import check_runs, project_awaiting
from timon_core.rules.access.escalation import NOTHING, lowest
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import NAME, Hint, partial_action
from timon_core.rules.automation import ownership, templates
from timon_core.rules.automation import pipelines as rules
from timon_core.rules.automation.ownership import IdOrName
from timon_core.rules.automation.pipelines import (
    PipelineDefinition,
    PipelineRun,
    PipelineStep,
    PipelineTemplate,
)
from timon_core.rules.errors import Conflict, NotFound, TimonError, located
from timon_core.rules.values import Cursor, Id, Label, Limit, Line, Page, Prose, Slug
from timon_core.store.automation.pipelines import (
    PipelineRow,
    PipelineRunRow,
    StepTaskRow,
    runs_with_tasks_in,
)
from timon_core.store.board.tasks import TaskRow
from timon_core.store.team.agents import agent_named
from timon_core.store.team.projects import in_project, project_named, within


class Pipelines(Area):
    """Templates of steps. A run puts their tasks on the board, wired by their dependencies."""

    @write("kanban:change", project=in_project)
    def create(
        self,
        *,
        name: Label,
        definition: PipelineDefinition,
        description: Prose = "",
        project: Slug | None = None,
        replace: bool = False,
    ) -> PipelineTemplate:
        """Save a pipeline. Nothing starts until it is run.

        Args:
            name: The pipeline's name.
            definition: Such as {"steps": [{"id": "fix", "title": "Fix {{input.bug}}"}, {"id":
                "test", "title": "Test it", "depends_on": ["fix"]}]}. A step may also have a
                task's description, type, agent, project, priority, pipeline, backend and model.
            description: What it is for.
            project: The one project that it is for. Without one, each run may name its own.
            replace: Replace the pipeline that has this name, and keep its runs.
        """
        tx, row = self._tx, PipelineRow.first(PipelineRow.name == name)
        ownership.check_name("pipeline", name, taken=row is not None and not replace)
        rules.check(definition.steps)
        for step in definition.steps:
            try:
                _check_names(tx, step, step.project or project)
            except TimonError as error:
                raise located(f"Step {step.id}", error) from None
        values = {
            "description": description,
            "project_id": project_named(project).id if project else None,
            "ceiling": give_rights(tx, NOTHING),
            "definition": to_json(definition),
        }
        if row is None:
            own = PipelineRow.select().where(PipelineRow.account_id == tx.caller.account_id)
            ownership.check_room("pipeline", own.count())
            row = PipelineRow.create(
                name=name, account_id=tx.caller.account_id, created_at=tx.now, **values
            )
        else:
            row = self._own(row.name)
            row.change(**values)
        _announce(tx, row, "saved")
        return row.record()

    @read("kanban:read", project=in_project)
    def list(
        self, *, project: Slug | None = None, limit: Limit = 100, cursor: Cursor | None = None
    ) -> Page[PipelineTemplate]:
        """List pipelines.

        Args:
            project: Only those that can run in this project.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = within(self._tx.caller, PipelineRow.project_id, project)
        return page_of(
            PipelineRow,
            *(each | PipelineRow.project_id.is_null() for each in wanted),
            limit=limit,
            cursor=cursor,
            records=lambda rows: map(PipelineRow.record, rows),
        )

    @read("kanban:read")
    def get(self, id: IdOrName) -> PipelineTemplate:
        """Show a pipeline, and the inputs that it needs.

        Args:
            id: The pipeline's id or name.
        """
        return self._visible(id).record()

    @write("kanban:change", project=in_project)
    def run(
        self,
        id: IdOrName,
        *,
        input: dict[str, Any] | None = None,
        project: Slug | None = None,
        idempotency_key: Line | None = None,
    ) -> PipelineRun:
        """Create a pipeline's tasks: all of them, or none.

        Args:
            id: The pipeline's id or name.
            input: The values of its places, such as {"bug": "the login"} for {{input.bug}}.
            project: The project of the steps that name none.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        tx, row, input = self._tx, self._visible(id), input or {}
        pipeline = row.record()
        if project and row.project_id not in (None, project_named(project).id):
            raise Conflict(
                f"The pipeline {row.name} is for {pipeline.project}, and not for {project}.",
                f"Give the project {pipeline.project}.",
            )
        rules.check_input(pipeline.definition.steps, input)
        run = PipelineRunRow.create(pipeline_id=row.id, input=input, created_at=tx.now)
        ids: dict[str, int] = {}
        for step in rules.in_order(pipeline.definition.steps):
            try:
                task = self._task_of(step, input, project or pipeline.project, ids)
            except TimonError as error:
                raise located(f"Step {step.id}", error) from None
            if row.ceiling:  # Whoever runs it, an agent wrote these briefs.
                task.change(ceiling=lowest(row.ceiling, task.ceiling))
            StepTaskRow.create(run_id=run.id, step=step.id, task_id=task.id)
            ids[step.id] = task.id
        _announce(tx, row, "started", run_id=run.id)
        return run.record()

    @read("kanban:read")
    def run_status(self, run_id: Id) -> PipelineRun:
        """Show how the tasks of a run stand.

        Args:
            run_id: The run's id.
        """
        if run := PipelineRunRow.first(PipelineRunRow.id == run_id, self._visible_runs()):
            return run.record()
        raise NotFound(
            f"There is no pipeline run {run_id}.",
            Hint("See {}.", partial_action("pipelines.runs", id=NAME)),
        )

    @read("kanban:read")
    def runs(
        self, id: IdOrName, *, limit: Limit = 20, cursor: Cursor | None = None
    ) -> Page[PipelineRun]:
        """List a pipeline's runs, newest first.

        Args:
            id: The pipeline's id or name.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        return page_of(
            PipelineRunRow,
            PipelineRunRow.pipeline_id == self._visible(id).id,
            self._visible_runs(),
            limit=limit,
            cursor=cursor,
            records=lambda rows: map(PipelineRunRow.record, rows),
            backwards=True,
        )

    @write("kanban:change")
    def delete(self, id: IdOrName) -> PipelineTemplate:
        """Delete a pipeline and the history of its runs. Their tasks stay on the board.

        Args:
            id: The pipeline's id or name.
        """
        row = self._own(id)
        row.delete_instance()
        _announce(self._tx, row, "deleted")
        return row.record()

    def _task_of(
        self, step: PipelineStep, input: dict[str, Any], project: str | None, ids: dict[str, int]
    ) -> TaskRow:
        fields: dict[str, Any] = attrs.asdict(step) | {
            "title": templates.one_line(templates.render(step.title, {"input": input}), 500),
            "description": templates.render(step.description, {"input": input}),
            "project": step.project or project,
            "depends_on": [ids[needed] for needed in step.depends_on],
        }
        del fields["id"]
        return TaskRow.by_id(Tasks(self._port).create(**fields).id)

    def _visible(self, id: IdOrName) -> PipelineRow:
        return found(PipelineRow, "pipeline", id, *within(self._tx.caller, PipelineRow.project_id))

    def _own(self, id: IdOrName) -> PipelineRow:
        row = self._visible(id)
        ownership.check_own(self._tx.caller, row.account_id, f"pipeline {row.name}")
        return row

    def _visible_runs(self) -> Any:
        return PipelineRunRow.id.not_in(runs_with_tasks_in(self._tx.caller.hidden_projects))


def _check_names(tx: Transaction, step: PipelineStep, project: str | None) -> None:
    """What can be known before a run. The run checks everything again, for its own caller."""
    if project:
        require_project(tx.caller, project_named(project).id)
    if step.agent and not project_awaiting(tx, step.agent, step.type, project):
        require_project(tx.caller, (agent := agent_named(step.agent)).project_id)
        check_runs(agent, step.type, project_named(project).id if project else None)
    chosen_backend(tx, step.backend, step.model)


def _announce(tx: Transaction, row: PipelineRow, news: str, **data: Any) -> None:
    message = f"Pipeline {row.name} {news}"
    tx.record(f"pipeline.{news}", message, project_id=row.project_id, pipeline_id=row.id, **data)
