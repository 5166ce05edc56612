"""From an event to a trigger's action, with its delegated rights, in the caller's transaction."""

import contextlib
import json
import uuid
from collections.abc import Iterator
from datetime import datetime
from typing import Any, cast

import attrs

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation.outgoing_requests import reachable
from timon_core.operations.automation.trigger_upkeep import announce, report, secrets_of
from timon_core.operations.automation.workflows import Workflows
from timon_core.operations.board.ideas import Ideas
from timon_core.operations.board.tasks import Tasks
from timon_core.operations.conversations.notifications import Notifications
from timon_core.rules.access import permissions
from timon_core.rules.automation import conditions, templates, trigger_limits
from timon_core.rules.automation import triggers as rules
from timon_core.rules.automation.triggers import Firing, Outcome, TriggerEvent
from timon_core.rules.errors import InvalidInput, StorageFailed, TimonError
from timon_core.rules.values import clip
from timon_core.store.automation.triggers import FiringRow, TriggerRow
from timon_core.store.automation.workflows import WorkflowRunRow
from timon_core.store.board.tasks import IS_OPEN, TaskRow
from timon_core.store.forges.polls import nudge
from timon_core.store.team.projects import ProjectRow


class _Undo(Exception):
    pass


@contextlib.contextmanager
def undone(session: Session) -> Iterator[None]:
    """For doing a thing only to learn whether it would be refused."""
    with contextlib.suppress(_Undo), session.writing():
        yield
        raise _Undo


def passed_over(row: TriggerRow, cause: TriggerEvent) -> tuple[Outcome, str] | None:
    """Why the trigger has nothing to do, if that is so."""
    marks = {FiringRow.key: cause.key, FiringRow.digest: cause.digest}
    for column, mark in marks.items():
        if mark and FiringRow.first(FiringRow.trigger_id == row.id, column == mark):
            return "duplicate", "This delivery has come before."
    if row.webhook == "github" and cause.event == "ping":
        return "filtered", "The signature is right. A ping starts nothing."
    try:
        if unmet := conditions.first_unmet(row.conditions, cause.values):
            return "filtered", f"The filter {unmet} does not hold."
    except InvalidInput as error:
        return "skipped", error.message
    if loop := trigger_limits.loop_in(row.id, cause.causes):
        return "skipped", loop
    if row.cron and TaskRow.select().where(TaskRow.id == row.last_task_id, IS_OPEN).exists():
        return "skipped", f"Its last task, #{row.last_task_id}, is still open."
    own = WorkflowRunRow.workflow_id == row.workflow_id, WorkflowRunRow.started_by == row.label
    if row.cron and (run := WorkflowRunRow.first(*own, WorkflowRunRow.ended_at.is_null())):
        return "skipped", f"Its last run, {run.id}, is still under way."
    return None


def held_until(row: TriggerRow, now: datetime) -> datetime | None:
    """When a trigger that has used up its hour may fire again."""
    recent = FiringRow.select(FiringRow.at).where(
        FiringRow.trigger_id == row.id,
        FiringRow.at > now - trigger_limits.HOUR,
        FiringRow.at < now + trigger_limits.HOUR,  # The clock may be set back.
        FiringRow.outcome != "skipped",
    )
    oldest = recent.order_by(FiringRow.at.desc()).offset(row.per_hour - 1).first()
    return oldest.at + trigger_limits.HOUR if oldest else None


def fire(session: Session, tx: Transaction, row: TriggerRow, cause: TriggerEvent) -> Firing:
    """A refusal is an outcome, so that one trigger never holds up the rest."""
    if passed := passed_over(row, cause):
        outcome, detail = passed
        if outcome == "skipped" and detail != row.problem:
            FiringRow.create(trigger_id=row.id, at=tx.now, outcome=outcome, detail=detail)
            row.change(problem=detail)
            announce(tx, row, "skipped", f"did nothing: {detail}")
        return Firing(at=tx.now, outcome=outcome, detail=detail)
    try:
        done = act(session, row, cause) | {"key": cause.key, "digest": cause.digest}
    except StorageFailed:
        raise
    except TimonError as error:
        done = {"outcome": "failed", "detail": str(error)}
        report(tx, row, str(error))
    else:
        row.change(problem=None, last_task_id=done.get("task_id"))
        announce(tx, row, "fired", f"fired: {done['detail']}")
    firing = FiringRow.create(trigger_id=row.id, at=tx.now, **done)
    return firing.record()


def words_of(row: TriggerRow, cause: TriggerEvent) -> tuple[str, str]:
    """The title and the text of its action."""
    if row.noun == "routine":
        return row.name, row.text
    title = templates.one_line(templates.render(row.title, cause.values, lenient=True))
    if row.action in ("task", "idea"):  # An idea's description becomes a brief.
        return title or row.name, rules.brief(row.title, row.text, cause)
    return title or row.name, templates.render(row.text, cause.values, lenient=True)


def act(session: Session, row: TriggerRow, cause: TriggerEvent) -> dict[str, Any]:
    """Gives the columns of the firing."""
    causes = tuple(row.causes) if row.cron else (*cause.causes, row.id)
    acting = session.acting_as(attrs.evolve(row.delegation(row.label), causes=causes))
    title, text = words_of(row, cause)
    with acting.writing() as tx:
        permissions.require(tx.caller, "kanban:change")
        permissions.require_project(tx.caller, row.project_id)
        if row.action == "task":
            task = Tasks(acting).create(
                title=title,
                description=text,
                type=cast(Any, row.task_type),
                project=row.project,
                agent=row.agent,
                priority=row.priority or 3,
            )
            return {"outcome": "fired", "detail": f"Task #{task.id}.", "task_id": task.id}
        if row.action == "idea":
            idea = Ideas(acting).add(title=title, description=text, project=row.project)
            return {"outcome": "fired", "detail": f"Idea #{idea.id}.", "todo_id": idea.id}
        if row.action == "sync":
            nudge(_with_forge(row).id)
            return {"outcome": "fired", "detail": "A look at the forge."}
        if workflow := row.workflow:
            run = Workflows(acting).run(workflow, input=cause.payload)
            return {"outcome": "fired", "detail": f"Run {run.id} of the workflow {workflow}."}
        message = clip(f"{title}: {text}" if text.strip() else title, 1900)
        if row.action == "notification":
            Notifications(acting).send(message, project=row.project)
            return {"outcome": "fired", "detail": "A notification."}
        reachable(secrets_of(session.home, row)["url"], tx.settings)
        body = {
            "type": cause.event,
            "timestamp": tx.now.isoformat(),
            "text": message,  # What chat services show.
            "data": cause.payload,
        }
        request = {"id": f"msg_{uuid.uuid4().hex}", "hops": len(causes), "body": json.dumps(body)}
        outbox = {"retry_at": tx.now, "request": request}
        return {"outcome": "sending", "detail": f"A webhook to {row.host}.", **outbox}


def _with_forge(row: TriggerRow) -> ProjectRow:
    project = ProjectRow.find(id=[row.project_id])
    if project is None or project.forge is None:
        raise InvalidInput(
            f"The {row.label} has no forge to sync with.", "Give it a project that has one."
        )
    return project
