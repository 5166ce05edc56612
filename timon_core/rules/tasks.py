"""A task, and who may change it when."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from attrs import frozen

from timon_core.rules.access import Caller
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput
from timon_core.rules.values import AtMost, Between, Id

TaskType = Literal["code", "review", "merge", "doc", "chore", "research"]
StatusInput = Literal["PENDING", "IN_PROGRESS", "DONE", "BLOCKED", "TODO"]
Pipeline = Literal["full"]
Verdict = Literal["approved", "changes_requested"]
Delivery = Literal["coding", "reviewing", "repairing", "merging", "landed", "no_changes"]
Priority = Annotated[int, Between(1, 5)]
Dependencies = Annotated[Sequence[Id], AtMost(500)]

OPEN = ("PENDING", "IN_PROGRESS", "BLOCKED")
MAX_DEPTH = 2
MAX_LAUNCHED = 25


@frozen(kw_only=True)
class Task:
    """A card on the board.

    `status` is PENDING, IN_PROGRESS, DONE or BLOCKED. DONE means that the task's agent has
    finished; `delivery` says how far the work has come towards the base branch, and `merged_sha`
    is set once it is there. Reviews, repairs and merges carry their code task's id in `chain_id`.
    """

    id: int
    title: str
    description: str
    type: TaskType
    status: str
    delivery: Delivery | None
    priority: int
    project: str | None
    agent: str | None
    run_by: str | None
    run_by_reason: str | None
    pipeline: Pipeline | None
    depends_on: tuple[int, ...]
    chain_id: int | None
    backend: str | None
    model: str | None
    branch: str | None
    commit: str | None
    verdict: Verdict | None
    merged_sha: str | None
    checked: bool | None
    failures: int
    blocked_reason: str | None
    summary: str | None
    comment: str | None
    start_at: datetime | None
    created_at: datetime
    updated_at: datetime


@frozen(kw_only=True)
class Deleted:
    """The tasks that are gone."""

    task_ids: tuple[int, ...]


def canonical(status: StatusInput) -> str:
    return "PENDING" if status == "TODO" else status


def needs_landing(task_type: TaskType, *, in_repository: bool) -> bool:
    return in_repository and task_type in ("code", "doc")


def may_edit(task_type: str) -> bool:
    return task_type not in ("review", "research")


def check_launch(depth: int, launched: int) -> None:
    """Agents may create tasks, but not without end: each one costs a run."""
    if depth > MAX_DEPTH:
        raise Forbidden(
            f"Tasks made by agents go at most {MAX_DEPTH} levels deep, and this is level {depth}.",
            "Do the work in your own task, or describe it in your closing comment.",
        )
    if launched >= MAX_LAUNCHED:
        raise Forbidden(
            f"Your task has already created {MAX_LAUNCHED} tasks, which is the limit.",
            "Describe what is left in your closing comment.",
        )


def check_owned(caller: Caller, task_id: int, launched_by: int | None, action: str) -> None:
    """An agent acts on its own task and on those that it created."""
    if caller.is_mission and caller.task_id not in (task_id, launched_by):
        raise Forbidden(
            f"{caller.name} may not {action} task #{task_id}: it is not its own, nor made by it.",
            f"Your task is #{caller.task_id}.",
        )


def check_editable(caller: Caller, task_id: int, launched_by: int | None) -> None:
    """An agent that could rewrite its own brief could pass any review."""
    if caller.is_mission and caller.task_id != launched_by:
        raise Forbidden(
            f"{caller.name} may change only the tasks that it created, and #{task_id} is not one.",
            "Say what should change in your closing comment.",
        )


def check_not_landed(task_id: int, merged_sha: str | None) -> None:
    if merged_sha is not None:
        raise Conflict(
            f"The work of task #{task_id} has already landed as {merged_sha[:10]}.",
            "Create a new task for any further work.",
        )


def check_open(task_id: int, status: str) -> None:
    if status not in OPEN:
        raise Conflict(
            f"Task #{task_id} is already {status}.", "Create a new task for any further work."
        )


def check_verdict(caller: Caller, task_id: int, task_type: str, verdict: Verdict | None) -> None:
    """A review ends in a verdict, from its own reviewer or a person. Nothing else has one."""
    if task_type != "review":
        if verdict is not None:
            raise InvalidInput(
                f"Task #{task_id} is a {task_type} task, and only a review takes a verdict.",
                "Close it without one.",
            )
    elif caller.is_mission and caller.task_id != task_id:
        raise Forbidden(
            f"Only its reviewer or a person may close the review #{task_id}.",
            f"Your task is #{caller.task_id}.",
        )
    elif verdict is None:
        raise InvalidInput(
            f"The review #{task_id} needs a verdict.",
            "Close it with the verdict approved or changes_requested.",
        )
