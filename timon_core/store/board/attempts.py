"""A head's attempts."""

from collections import defaultdict
from collections.abc import Sequence

import peewee

from timon_core.foundation.rows import Row
from timon_core.rules.board.attempts import Attempt, AttemptState
from timon_core.store.board.tasks import TaskRow, current_step
from timon_core.store.delivery.submissions import submission_of
from timon_core.store.delivery.worktrees import worktree_of
from timon_core.store.missions.missions import MissionRow


class AttemptRow(Row):
    task_id = peewee.IntegerField()  # The head whose attempt it is.
    number = peewee.IntegerField()
    backend = peewee.TextField(null=True)
    model = peewee.TextField(null=True)
    work_id = peewee.IntegerField(null=True)
    commit = peewee.TextField(null=True)  # The one that was checked,
    passed = peewee.BooleanField(null=True)  # and how that went.
    checked = peewee.BooleanField(default=False)  # With no check, all work counts as passed.
    proposed = peewee.BooleanField(default=False)  # By the latest comparison.
    picked = peewee.BooleanField(default=False)
    findings = peewee.TextField(null=True)
    reason = peewee.TextField(null=True)


def works_of(head: TaskRow) -> list[TaskRow]:
    """The tasks that make its attempts."""
    return TaskRow.having(id=[row.work_id for row in AttemptRow.having(task_id=head.id)])


def attempts_of(head_id: int) -> list[Attempt]:
    return attempts_by_head([head_id])[head_id]


def attempts_by_head(head_ids: Sequence[int]) -> dict[int, list[Attempt]]:
    found = defaultdict(list)
    for row in AttemptRow.having(task_id=head_ids):
        found[row.task_id].append(_record(row))
    return found


def _record(row: AttemptRow) -> Attempt:
    work = TaskRow.find(id=[row.work_id])
    state, findings = _state(row, work) if work else ("pending", None)
    missions = MissionRow.having("backend", "model", task_id=[row.work_id])
    runner = missions[-1] if missions else row
    worktree = work and worktree_of(work.id)
    return Attempt(
        number=row.number,
        task_id=row.work_id,
        state=state,
        backend=runner.backend,
        model=runner.model,
        commit=row.commit,
        summary=(work.summary or work.comment) if work else None,
        flags=submission_of(work.id).found if work else (),
        findings=findings,
        reason=row.reason,
        ref=worktree.saved if worktree else None,
    )


def _state(row: AttemptRow, work: TaskRow) -> tuple[AttemptState, str | None]:
    step = current_step(work.steps())
    stuck = work.blocked_reason or (step and step.blocked_reason)
    if row.picked:
        return "picked", None
    if row.passed:
        return "passed" if row.checked else "unchecked", None
    if row.passed is not None:
        return "failed", row.findings
    if work.no_changes or stuck:
        return "failed", stuck or "It changed nothing."
    if work.status == "CANCELLED":
        return "cancelled", None
    if step and step.type == "merge":
        return "checking", None
    return "coding" if work.run_by_id or work.status != "PENDING" else "pending", None
