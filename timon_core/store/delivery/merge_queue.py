"""From a project's rows to the facts that the merge queue's planner reads."""

from collections.abc import Sequence
from typing import Any, cast

from timon_core.rules.delivery.merge_queue import Entry, Facts, Tip
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.check_runs import gate_of, runs_of
from timon_core.store.delivery.queue_entries import PLANNED, EntryRow
from timon_core.store.delivery.submissions import submission_of
from timon_core.store.team.projects import ProjectRow

Queued = tuple[TaskRow, EntryRow]


def queued_merges() -> list[Queued]:
    """The merges that the planner decides on, in the order of their arrival."""
    merges = {task.id: task for task in TaskRow.having(status="IN_PROGRESS", type="merge")}
    pairs = [(merges[row.task_id], row) for row in EntryRow.having(task_id=merges)]
    planned = (pair for pair in pairs if pair[1].state in PLANNED)
    return sorted(planned, key=lambda pair: (pair[1].since, -pair[0].priority, pair[0].head_id))


def facts_of(project: ProjectRow, queue: Sequence[Queued], timeout_ms: int) -> Facts | None:
    """None until the gate has first looked at the base."""
    gate = gate_of(project.id)
    if not (gate.tip and gate.tree):
        return None
    manual = project.by_request
    if manual and (asked := [pair for pair in queue if lands_here(project, pair[0])]):
        queue, manual = asked, False
    trees = [gate.tree, *(row.tree for _, row in queue)]
    runs = runs_of(project, trees, [task.head_id for task, _ in queue]) if project.check else []
    return Facts(
        base=Tip(gate.tip, gate.tree),
        entries=[_entry(task, row) for task, row in queue],
        runs=[run for run in runs if run.outcome],
        running=next((run for run in runs if not run.outcome), None),
        has_check=project.check is not None,
        manual=manual,
        timeout_ms=timeout_ms,
    )


def lands_here(project: ProjectRow, merge: TaskRow) -> bool:
    """Whether the gate moves the base to it. Where there is a forge, only that does."""
    return not project.by_request or (not project.forge and is_to_merge(merge))


def is_to_merge(merge: TaskRow) -> bool:
    """Whether a person has asked Timon to land this commit, where people usually merge."""
    return merge.commit is not None and submission_of(merge.head_id).to_merge == merge.commit


def _entry(task: TaskRow, row: EntryRow) -> Entry:
    return Entry(
        task_id=task.head_id,
        state=cast(Any, row.state),
        onto=row.onto,
        candidate=Tip(row.candidate, row.tree) if row.candidate and row.tree else None,
        since=row.since,
        asked=row.asked,
        rejections=row.rejections,
        hangs=row.hangs,
    )
