"""A task, and what its status allows."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.agent_task_limits import own_work
from timon_core.rules.board.attachments import Attachment
from timon_core.rules.board.attempts import Attempt
from timon_core.rules.board.task_types import Pipeline, TaskType
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput
from timon_core.rules.forges.records import CiState, PullState
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Between, Id, Line

StatusInput = Literal["PENDING", "IN_PROGRESS", "DONE", "BLOCKED", "TODO"]
Verdict = Literal["approved", "changes_requested"]
Delivery = Literal[
    "not_started",
    "coding",
    "reviewing",
    "repairing",
    "comparing",
    "taken_over",
    "grouped",
    "awaiting_approval",
    "merging",
    "landed",
    "unverified",
    "dropped",
    "approved",
    "no_changes",
    "reverted",
    "cancelled",
]
TaskApproval = Literal["all"]
Priority = Annotated[int, Between(1, 5)]
Dependencies = Annotated[Sequence[Id], AtMost(500)]
Titles = Annotated[Sequence[Line], AtMost(100)]

OPEN = ("PENDING", "IN_PROGRESS", "BLOCKED")


@frozen(kw_only=True)
class Task:
    """A task on the board.

    `status` is PENDING, IN_PROGRESS, DONE, BLOCKED or CANCELLED. DONE means that the task's agent
    has finished; `delivery` says how far the work has come towards the base branch, and
    `merged_sha` is set once it is there. Reviews, repairs and merges carry their code task's id in
    `chain_id`. On that head, `step_id` is the step that the chain has reached. A revert, or the doc
    task that follows a merge, names the task that it is about in `about_id`. A head's `flags` are
    what the guards found in its latest commit. `attempt_of` is the head of whose `attempts` it is
    one. `rescue_ref` keeps the work of a chain that was cancelled. With a forge,
    `ci` is how its open pull request's jobs stand, and `issue` links to where it came from.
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
    waiting_on: tuple[int, ...]
    needed_by: tuple[int, ...]
    chain_id: int | None
    chain_size: int
    step_id: int | None
    step_status: str | None
    about_id: int | None
    todo_id: int | None
    series: str | None
    plan_group: str | None
    backend: str | None
    model: str | None
    fallback_backend: str | None
    fallback_model: str | None
    pool: str | None = None
    permission_mode: str | None
    extra_allowed_tools: tuple[str, ...]
    extra_skills: tuple[str, ...]
    extra_mcp_servers: tuple[str, ...]
    attachments: tuple[Attachment, ...]
    branch: str | None
    pull_request: str | None
    pull_request_state: PullState | None = None
    ci: CiState | None = None
    issue: str | None = None
    commit: str | None
    verdict: Verdict | None
    merged_sha: str | None
    verified: bool | None
    checked: bool | None
    flags: tuple[Flag, ...] = ()
    approval: TaskApproval | None = None
    taken_by: str | None = None
    attempts: tuple[Attempt, ...] = ()
    attempt_of: int | None = None
    rescue_ref: str | None = None
    failures: int
    blocked_reason: str | None
    summary: str | None
    comment: str | None
    start_at: datetime | None
    created_at: datetime
    updated_at: datetime


@frozen(kw_only=True)
class Deleted:
    """The tasks that are gone. `rescued` are the git refs that keep work of theirs."""

    task_ids: tuple[int, ...]
    rescued: tuple[str, ...] = ()


def canonical(status: StatusInput) -> str:
    return "PENDING" if status == "TODO" else status


def check_markable(task_id: int, task_type: str, status: str) -> None:
    """A merge may be waiting for the very checkout in which its user has merged by hand."""
    if status == "IN_PROGRESS" or (status == "PENDING" and task_type != "merge"):
        raise Conflict(
            f"Task #{task_id} is {status}, and only a blocked or done one can be marked as merged.",
            Hint("Run {} first.", action("tasks.block", id=task_id, reason="Merged by hand")),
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
            own_work(caller),
        )
    elif verdict is None:
        raise InvalidInput(
            f"The review #{task_id} needs a verdict.",
            "Close it with the verdict approved or changes_requested.",
        )
