"""Stopping a chain where it is: what a person gets, and what they hear if it is too late."""

from timon_core.rules.actions import Hint, action
from timon_core.rules.board.tasks import Task
from timon_core.rules.errors import Conflict
from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class TakenOver:
    """A worktree that is a person's until they hand it back.

    `command` resumes the coder's session there, unconfined. It is null where there is none to
    resume, and `note` then says why. `conflicts` are the files of a merge that is in progress.
    """

    task: Task
    path: str
    branch: str
    conflicts: tuple[str, ...]
    backend: str | None
    session_id: str | None
    command: str | None
    note: str | None


def is_landing(head_id: int) -> Conflict:
    return Conflict(
        f"The base is being moved to the work of task #{head_id}, and that is never cut short.",
        Hint("Nothing has been changed. See how it ends with {}.", action("tasks.why", id=head_id)),
    )


def too_late(head_id: int, sha: str, comments: int = 0) -> Conflict:
    hint = Hint("To take it out again, run {}.", action("tasks.revert", id=head_id))
    if comments:
        follow_up = action("reviews.follow_up", id=head_id)
        hint = Hint("The comments are kept. For a new task with them, run {}.", follow_up)
    return Conflict(f"The work of task #{head_id} has already landed as {sha[:10]}.", hint)


def is_past_landing(head_id: int) -> Conflict:
    return Conflict(
        f"Task #{head_id} has ended: it was reverted, dropped, or only marked as merged.",
        Hint("See {}.", action("tasks.why", id=head_id)),
    )


def is_over(head_id: int, status: str) -> Conflict:
    if status == "CANCELLED":
        restart = action("tasks.update", f"Restart #{head_id}", id=head_id, status="PENDING")
        return Conflict(f"Task #{head_id} is cancelled.", Hint("To go on, run {}.", restart))
    return Conflict(
        f"Task #{head_id} is already {status}.", "Create a new task for any further work."
    )


def attempt_is_over(work_id: int, head_id: int) -> Conflict:
    return Conflict(
        f"Task #{work_id} was an attempt of #{head_id}, and has ended.",
        Hint("Name #{} instead. See {}.", head_id, action("tasks.why", id=head_id)),
    )


def in_group(head_id: int, merge_id: int) -> Conflict:
    return Conflict(
        f"The work of task #{head_id} is now part of its group's merge, #{merge_id}.",
        f"Name #{merge_id} instead, which stands for the whole group.",
    )
