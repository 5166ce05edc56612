"""Tasks and their dependencies."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.errors import NotFound
from timon_core.rules.tasks import OPEN, Delivery, Task
from timon_core.store.agents import agent_names
from timon_core.store.projects import ProjectRow, slugs
from timon_core.store.worktrees import WorktreeRow


class TaskRow(Row):
    title = peewee.TextField()
    description = peewee.TextField(default="")
    type = peewee.TextField()
    status = peewee.TextField(default="PENDING")
    priority = peewee.IntegerField()
    project_id = peewee.IntegerField(null=True)
    pipeline = peewee.TextField(null=True)
    chain_id = peewee.IntegerField(null=True)
    agent_id = peewee.IntegerField(null=True)
    run_by_id = peewee.IntegerField(null=True)
    run_by_reason = peewee.TextField(null=True)
    backend = peewee.TextField(null=True)
    model = peewee.TextField(null=True)
    account_id = peewee.IntegerField()  # Its missions act for this account.
    launched_by = peewee.IntegerField(null=True)  # The task whose agent created it.
    depth = peewee.IntegerField(default=0)
    lands = peewee.BooleanField(default=False)  # It heads a chain.
    released = peewee.BooleanField(default=False)  # Its dependents may start.
    follow_up = peewee.BooleanField(default=False)  # It is done, and the engine has yet to react.
    no_changes = peewee.BooleanField(default=False)
    attempt = peewee.IntegerField(default=0)  # Work begun under an earlier value is void.
    rounds = peewee.IntegerField(default=1)
    failures = peewee.IntegerField(default=0)
    restarts = peewee.IntegerField(default=0)
    commit = peewee.TextField(null=True)  # What a review judges, or a merge lands.
    verdict = peewee.TextField(null=True)
    merged_sha = peewee.TextField(null=True)
    verified = peewee.BooleanField(null=True)
    checked = peewee.BooleanField(null=True)
    start_at = TimeField[datetime | None]()
    not_before = TimeField[datetime | None]()
    created_at = TimeField[datetime]()
    updated_at = TimeField[datetime]()
    blocked_reason = peewee.TextField(null=True)
    setback = peewee.TextField(null=True)  # What the next attempt is told about the last.
    summary = peewee.TextField(null=True)
    comment = peewee.TextField(null=True)

    @property
    def head_id(self) -> int:
        return self.chain_id or self.id

    @property
    def in_chain(self) -> bool:
        return self.lands or self.chain_id is not None

    def head(self) -> "TaskRow":
        return self if self.chain_id is None else TaskRow.by_id(self.chain_id)

    def project(self) -> ProjectRow | None:
        return None if self.project_id is None else ProjectRow.by_id(self.project_id)

    def steps(self) -> list["TaskRow"]:
        """The reviews, repairs and merge of its chain, oldest first."""
        return TaskRow.where(TaskRow.chain_id == self.head_id)

    def merge(self) -> "TaskRow | None":
        return TaskRow.first(TaskRow.chain_id == self.head_id, TaskRow.type == "merge")

    def record(self) -> Task:
        return task_records([self])[0]


class DependencyRow(Row):
    task_id = peewee.IntegerField()
    needs_id = peewee.IntegerField()


def task_numbered(id: int) -> TaskRow:
    if row := TaskRow.first(TaskRow.id == id):
        return row
    raise NotFound(f"There is no task #{id}.", "See `timon task list`.")


def of_task(arguments: Arguments) -> list[int | None]:
    return [task_numbered(arguments["id"]).project_id]


def status_counts() -> dict[str, int]:
    query: Any = TaskRow.select(TaskRow.status, peewee.fn.COUNT(1)).group_by(TaskRow.status)
    return dict(query.tuples())


def needed_by(task_id: int) -> list[TaskRow]:
    """The tasks that this one depends on."""
    needs = DependencyRow.select(DependencyRow.needs_id).where(DependencyRow.task_id == task_id)
    return TaskRow.where(TaskRow.id.in_(needs))


def dependents_of(task_ids: Sequence[int]) -> list[int]:
    return sorted(
        {row.task_id for row in DependencyRow.where(DependencyRow.needs_id.in_(task_ids))}
    )


def current_step(steps: Sequence[TaskRow]) -> TaskRow | None:
    """The step that a chain has reached. A merge with nothing to land is waiting for the others."""
    for step in reversed(steps):
        idle_merge = step.type == "merge" and step.commit is None
        if (step.status in OPEN or step.follow_up) and not idle_merge:
            return step
    return None


def task_records(rows: Sequence[TaskRow]) -> list[Task]:
    ids = [row.id for row in rows]
    projects = slugs(row.project_id for row in rows)
    agents = agent_names(id for row in rows for id in (row.agent_id, row.run_by_id))
    worktrees = WorktreeRow.where(WorktreeRow.task_id.in_([row.head_id for row in rows]))
    branches = {worktree.task_id: worktree.branch for worktree in worktrees}
    needs = defaultdict(list)
    for link in DependencyRow.where(DependencyRow.task_id.in_(ids)):
        needs[link.task_id].append(link.needs_id)
    steps = defaultdict(list)
    for step in TaskRow.where(TaskRow.chain_id.in_([row.id for row in rows if not row.released])):
        steps[step.chain_id].append(step)
    return [
        Task(
            id=row.id,
            title=row.title,
            description=row.description,
            type=cast(Any, row.type),
            status=row.status,
            delivery=_delivery(row, current_step(steps[row.id])),
            priority=row.priority,
            project=projects.get(row.project_id),
            agent=agents.get(row.agent_id),
            run_by=agents.get(row.run_by_id),
            run_by_reason=row.run_by_reason,
            pipeline=cast(Any, row.pipeline),
            depends_on=tuple(sorted(needs[row.id])),
            chain_id=row.chain_id,
            backend=row.backend,
            model=row.model,
            branch=branches.get(row.head_id),
            commit=row.commit,
            verdict=cast(Any, row.verdict),
            merged_sha=row.merged_sha,
            checked=row.checked,
            failures=row.failures,
            blocked_reason=row.blocked_reason,
            summary=row.summary,
            comment=row.comment,
            start_at=row.start_at,
            created_at=row.created_at,
            updated_at=row.updated_at,
        )
        for row in rows
    ]


_STAGES: dict[str, Delivery] = {"review": "reviewing", "merge": "merging"}


def _delivery(head: TaskRow, step: TaskRow | None) -> Delivery | None:
    if not head.lands:
        return None
    if head.merged_sha:
        return "landed"
    if head.no_changes:
        return "no_changes"
    return _STAGES.get(step.type, "repairing") if step else "coding"
