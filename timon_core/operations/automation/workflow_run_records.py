"""Who sees a run, and what they see of it."""

from typing import Any, cast

import attrs

from timon_core.operations.automation.nodes import kind_of
from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation.workflows.runs import NodeVisit, WorkflowRun, WorkflowRunSummary
from timon_core.rules.conversations.conversation_access import reads_all
from timon_core.rules.errors import NotFound
from timon_core.store.automation.workflows import VisitRow, WorkflowRow, WorkflowRunRow
from timon_core.store.team.projects import slugs, within


def visible_runs(caller: Caller) -> list[Any]:
    """It holds what conversations said, so it is for its account and the workflow's."""
    if reads_all(caller):
        return []
    owned = WorkflowRow.select(WorkflowRow.id).where(WorkflowRow.account_id == caller.account_id)
    own = (WorkflowRunRow.account_id == caller.account_id) | WorkflowRunRow.workflow_id.in_(owned)
    return [own, *within(caller, WorkflowRunRow.project_id)]


def run_numbered(caller: Caller, id: int) -> WorkflowRunRow:
    if row := WorkflowRunRow.first(WorkflowRunRow.id == id, *visible_runs(caller)):
        return row
    raise NotFound(f"You have no workflow run {id}.", Hint("See {}.", action("workflows.runs")))


def summary(row: WorkflowRunRow) -> WorkflowRunSummary:
    live = VisitRow.where(VisitRow.run_id == row.id, VisitRow.ended_at.is_null())
    return WorkflowRunSummary(
        id=row.id,
        workflow=WorkflowRow.by_id(row.workflow_id).slug,
        version=row.version,
        project=slugs([row.project_id]).get(row.project_id),
        state=cast(Any, row.state),
        at=tuple(dict.fromkeys(visit.node_id for visit in live)),
        reason=row.reason,
        started_by=row.started_by,
        started_at=row.started_at,
        ended_at=row.ended_at,
    )


def record(row: WorkflowRunRow) -> WorkflowRun:
    run = summary(row)
    visits = (visit_record(run.workflow, v) for v in VisitRow.where(VisitRow.run_id == row.id))
    return WorkflowRun(**attrs.asdict(run), input=row.input, nodes=tuple(visits))


def visit_record(workflow: str, row: VisitRow) -> NodeVisit:
    needs = kind_of(row.type).needs(row) if row.state == "active" else None
    note, hint = needs or (row.note, None)
    return NodeVisit(
        run_id=row.run_id,
        workflow=workflow,
        node_id=row.node_id,
        type=row.type,
        state=cast(Any, row.state),
        route=row.route,
        output=row.output,
        note=note,
        hint=hint,
        task_id=row.task_id,
        mission_id=row.mission_id,
        due_at=row.due_at,
        started_at=row.started_at,
        ended_at=row.ended_at,
    )
