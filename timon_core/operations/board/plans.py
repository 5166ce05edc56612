"""From a spec to a plan, and from a plan to its tasks."""

from collections.abc import Sequence

import peewee

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_fields
from timon_core.operations.board.invalid_plans import outline_in
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import Hint, action
from timon_core.rules.board import plans as rules
from timon_core.rules.board.plans import Part, Parts, PlanDraft, Planned, Spec
from timon_core.rules.board.task_types import Pipeline
from timon_core.rules.errors import Conflict, NotFound
from timon_core.rules.values import Id, Line, Model, Name, Slug
from timon_core.store.board.task_records import task_records
from timon_core.store.board.tasks import TaskRow, of_task, task_numbered
from timon_core.store.team.projects import ProjectRow, in_project, project_meant


class Plans(Area):
    """A job in parts: an agent drafts it, a person decides, and each part becomes a task."""

    @write("kanban:change", project=in_project, people_only=True)
    def draft(
        self,
        *,
        spec: Spec,
        project: Slug | None = None,
        backend: Name | None = None,
        model: Model | None = None,
        idempotency_key: Line | None = None,
    ) -> PlanDraft:
        """Have an agent read a spec and the repository, and draft a plan. It is a research task.

        Args:
            spec: What is to be built.
            project: The project.
            backend: What drafts it. By default, that of the project's researcher.
            model: The model there.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        tx = self._tx
        words = {"title": rules.title_of_request(spec), "description": rules.request(spec)}
        fields = words | {"priority": 5, "backend": backend, "model": model}
        task = task_fields.create(
            tx, "research", project_meant(tx.caller, project).slug, None, (), fields
        )
        task.change(planning="asked")
        return _record(task)

    @read("kanban:read", project=of_task, people_only=True)
    def get(self, id: Id) -> PlanDraft:
        """Show a draft.

        Args:
            id: The id of the task that drafts it.
        """
        return _record(_draft_numbered(id))

    @write("kanban:change", project=in_project, people_only=True)
    def create(
        self,
        *,
        title: Line,
        parts: Parts,
        project: Slug | None = None,
        pipeline: Pipeline = "full",
        draft: Id | None = None,
        idempotency_key: Line | None = None,
    ) -> Planned:
        """Make a task of each part of a plan: all of them, or none.

        Args:
            title: The job, in one line. It names their series.
            parts: Each has a `title`, and may have a `description`, `acceptance` criteria, a
                `group`, and the earlier parts that it comes `after`.
            project: The project.
            pipeline: How they land. With code-group, one merge task more lands them all.
            draft: The draft that it comes from, which can be accepted once.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        tx = self._tx
        if draft is not None:
            require_project(tx.caller, task_numbered(draft).project_id)
            _accept(_draft_numbered(draft))
        number = draft or (TaskRow.select(peewee.fn.MAX(TaskRow.id)).scalar() or 0) + 1
        series = rules.series_of(title, number)
        rows = create_tasks(
            tx, title, parts, project_meant(tx.caller, project).slug, pipeline, series
        )
        return Planned(series=series, tasks=tuple(task_records(rows)))


def create_tasks(
    tx: Transaction,
    title: str,
    parts: Sequence[Part],
    project: str,
    pipeline: Pipeline,
    series: str,
) -> list[TaskRow]:
    rules.check_parts(parts)
    shared = {"series": series, "priority": 3}
    made: dict[str, TaskRow] = {}
    for part in parts:
        own = {"title": part.title, "description": rules.brief_of(part), "plan_group": part.group}
        needs = [made[name.strip()].id for name in part.after]
        task = task_fields.create(tx, "code", project, pipeline, needs, shared | own)
        made[part.title.strip()] = task
    rows = [*made.values()]
    if pipeline == "code-group":
        named = shared | {"title": f"Merge: {title}"[:500]}
        rows += [task_fields.create(tx, "merge", project, None, [row.id for row in rows], named)]
    return rows


def _draft_numbered(id: int) -> TaskRow:
    if (task := task_numbered(id)).planning is None:
        raise NotFound(f"Task #{id} drafts no plan.", "Start one with `timon plan FILE`.")
    return task


def _accept(task: TaskRow) -> None:
    if task.planning == "accepted":
        raise Conflict(
            f"The plan of #{task.id} has become tasks already.",
            Hint("See {}.", action("tasks.list")),
        )
    if task.status != "DONE":
        raise Conflict(
            f"Task #{task.id} has no plan yet.", Hint("See {}.", action("tasks.why", id=task.id))
        )
    task.change(planning="accepted")


def _record(task: TaskRow) -> PlanDraft:
    project = ProjectRow.by_id(task.project_id).slug
    if task.status != "DONE":
        is_stopped = task.status in ("BLOCKED", "CANCELLED")
        return PlanDraft(
            id=task.id,
            project=project,
            state="stopped" if is_stopped else "drafting",
            title=task.title,
            parts=(),
        )
    outline = outline_in(task.comment)
    return PlanDraft(
        id=task.id,
        project=project,
        state="accepted" if task.planning == "accepted" else "ready",
        title=outline.title,
        parts=tuple(outline.parts),
    )
