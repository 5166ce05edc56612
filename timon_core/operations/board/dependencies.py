"""Setting a task's dependencies."""

from collections.abc import Sequence

from timon_core.foundation.transaction import Transaction
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import Action, action
from timon_core.rules.board.dependencies import check_acyclic
from timon_core.rules.errors import Conflict, InvalidInput, show
from timon_core.store.board.tasks import (
    DependencyRow,
    TaskRow,
    dependents_of,
    needs_of,
    task_numbered,
)
from timon_core.store.delivery.groups import group_merge_of, is_inside, members_of


def set_dependencies(tx: Transaction, task: TaskRow, ids: Sequence[int]) -> None:
    # A step stands for its chain: a finished review or repair has not landed anything.
    heads = {head.id: head for head in (TaskRow.by_id(task_numbered(id).budget_id) for id in ids)}
    if heads and task.chain_id is not None:
        raise InvalidInput(
            f"Task #{task.id} is a step in the chain of #{task.chain_id}, and takes no dependency.",
            "To hold it back, block it.",
        )
    gathers = task.type == "merge" and task.chain_id is None and task.about_id is None
    if gathers and (task.commit or task.status == "IN_PROGRESS"):
        raise Conflict(
            f"The merge #{task.id} has begun, so its group is fixed.",
            "Create another merge task for further work.",
        )
    for needed in heads.values():
        require_project(tx.caller, needed.project_id)
        if gathers and needed.pipeline == "code-group" and not needed.released:
            _check_free(needed, task)
    if task.id in heads:
        check_acyclic(task.id, [task.id], _waits_for)
    DependencyRow.delete().where(DependencyRow.task_id == task.id).execute()
    if heads:
        DependencyRow.insert_many([{"task_id": task.id, "needs_id": id} for id in heads]).execute()
    if gathers and not members_of(task):
        raise InvalidInput(
            "A merge task lands a group, and this one depends on no code-group task.",
            "Give the group's tasks as dependencies. In the full pipeline, Timon opens the merge.",
        )
    if gathers or dependents_of([task.id]):
        for start in (task, *filter(None, [group_merge_of(task)])):
            check_acyclic(start.id, _waits_for(start.id), _waits_for)


def task_titled(title: str, series: str | None) -> int:
    """For commands that are written before their tasks have ids."""
    own = TaskRow.series == series, TaskRow.chain_id.is_null(), TaskRow.title == title.strip()
    found = TaskRow.where(*own) if series else []
    if len(found) != 1:
        raise InvalidInput(
            f"{len(found)} tasks of the series {show(series)} are called {show(title)}."
            if series
            else f"{show(title)} names a task of a series, and no series is given.",
            "Give the series and the exact title of one task, or its id with --depends-on.",
        )
    return found[0].id


def unlinking(task_id: int, needed_id: int) -> Action:
    """What takes one dependency off a task, and leaves it the others."""
    kept = [task.id for task in needs_of(task_id) if task.id != needed_id]
    if not kept and TaskRow.by_id(task_id).type == "merge":  # It cannot be left without a group.
        return action("tasks.delete", id=task_id)
    label = f"Let #{task_id} do without #{needed_id}"
    return action("tasks.update", label, id=task_id, depends_on=kept or None)


def _check_free(member: TaskRow, merge: TaskRow) -> None:
    other = group_merge_of(member)
    if other is not None and other.id != merge.id and other.id in dependents_of([member.id]):
        raise Conflict(
            f"Task #{member.id} is already landed by the merge #{other.id}.",
            f"Depend on #{other.id} instead, or delete it.",
        )


def _waits_for(task_id: int) -> list[int]:
    """To wait for a group's member from outside is to wait for the group's merge."""
    task, waits = None, []
    for needed in needs_of(task_id):
        waits.append(needed.id)
        if needed.pipeline == "code-group" and not needed.released:
            task = task or TaskRow.by_id(task_id)
            if not is_inside(task, needed) and (merge := group_merge_of(needed)):
                waits.append(merge.id)
    return waits
