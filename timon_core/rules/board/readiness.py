"""Whether a task may start. Dispatch and `task why` ask the same function."""

from datetime import datetime

from timon_core.rules.actions import Hint, action, restored
from timon_core.rules.board.wait_reasons import GOES_ON, Wait, headline
from timon_core.rules.delivery.merge_holds import NEED_NOBODY, Hold
from timon_core.rules.errors import some
from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class StartFacts:
    """All that decides whether a pending task starts."""

    task_id: int
    now: datetime
    taken_by: str | None = None
    pause: Wait | None = None
    problem: Wait | None = None
    unmet: tuple[int, ...] = ()
    awaits_review: bool = False
    attempts_wait: Wait | None = None
    hold: Hold | None = None
    start_at: datetime | None = None
    not_before: datetime | None = None
    setback: str | None = None
    budget_wait: Wait | None = None
    model_wait: Wait | None = None
    winding_down: bool = False
    behind: int | None = None  # The task that is using the folder, or resolving the same files.
    full: tuple[str, int] | None = None  # The setting whose limit is reached, and by how many.
    slow_remote: str | None = None  # One that tasks of its own project are waiting for.


def wait_of(task: StartFacts) -> Wait | None:
    """The first thing that keeps the task from starting, or None when it is ready."""
    wait = _apart_from_pauses(task)
    # A pause starts nothing, but must not hide what a person can decide meanwhile.
    if wait and wait.kind in ("taken_over", "awaiting_approval", "awaiting_pick"):
        return wait
    return task.pause or wait


def _apart_from_pauses(task: StartFacts) -> Wait | None:
    id = task.task_id
    if task.taken_by:
        return _taken_over(id, task.taken_by)
    if task.problem:
        return task.problem
    if task.unmet:
        return Wait(
            "dependency",
            f"It waits for {some(f'#{each}' for each in task.unmet)}.",
            Hint(
                "To start without waiting, run {}.",
                action("tasks.update", f"Start #{id} without waiting", id=id, depends_on=None),
            ),
        )
    if task.awaits_review:
        return Wait("approval", "It waits for a repair or a review.", GOES_ON)
    if task.attempts_wait:
        return task.attempts_wait
    if task.hold:
        hint = restored(task.hold.hint, (*task.hold.actions, *task.hold.partial_actions))
        return Wait(
            task.hold.kind, task.hold.reason, hint, needs_person=task.hold.kind not in NEED_NOBODY
        )
    if task.start_at and task.start_at > task.now:
        return Wait(
            "scheduled",
            f"It is scheduled for {task.start_at.isoformat(timespec='seconds')}.",
            Hint(
                "To start it now, run {}.",
                action("tasks.update", f"Start #{id} now", id=id, start_at=None),
            ),
            until=task.start_at,
        )
    if task.budget_wait:  # Ahead of a retry, whose time would pass with nothing tried.
        return task.budget_wait
    if task.not_before and task.not_before > task.now:
        cause = f" {headline(task.setback)}" if task.setback else ""
        return Wait(
            "retry",
            f"It will be tried again at {task.not_before.isoformat(timespec='seconds')}.{cause}",
            Hint("To try it now, run {}.", action("tasks.update", id=id, status="PENDING")),
            until=task.not_before,
        )
    if task.model_wait:
        return task.model_wait
    if task.winding_down:
        return Wait("winding_down", "An earlier process in its worktree is ending.", GOES_ON)
    if task.behind:
        return Wait("capacity", f"It waits for its turn after #{task.behind}.", GOES_ON)
    if task.full and task.slow_remote:
        reason = f"It waits behind tasks that wait for {task.slow_remote} to answer a fetch."
        return Wait("capacity", reason, GOES_ON)
    if task.full:
        setting, running = task.full
        return Wait(
            "capacity",
            f"{running} already run or are about to, and {setting} allows no more.",
            Hint(
                "Wait, or raise the limit with {}.",
                action(
                    "config.set", f"Allow {running + 1} at once", key=setting, value=running + 1
                ),
            ),
        )
    return None


def _taken_over(task_id: int, name: str) -> Wait:
    hint = Hint(
        "When the work is done, run {}. To leave the rest to its coder, run {}.",
        action("rounds.hand_back", id=task_id),
        action("tasks.update", f"Give #{task_id} to its coder", id=task_id, status="PENDING"),
    )
    return Wait("taken_over", f"{name} has taken it over.", hint, needs_person=True)
