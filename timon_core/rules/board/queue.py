"""The board at a glance."""

from datetime import datetime

from timon_core.rules.board.tasks import Task
from timon_core.rules.board.usage import ChainUsage
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.forges.failures import ForgeWait
from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Counts:
    """How many tasks each column holds."""

    pending: int
    in_progress: int
    blocked: int
    done: int


@frozen(kw_only=True)
class QueueStatus:
    """What runs and what waits: one line for each chain, the first hundred of each.

    `busy` is true while an engine has something to do now; `next_at` is the next time at which
    it will have. `usage` is what each working chain has used, up to its latest model call.
    """

    at: datetime
    engine_running: bool
    paused: bool
    paused_projects: tuple[str, ...]
    paused_series: tuple[str, ...]
    counts: Counts
    busy: bool
    next_at: datetime | None
    working: tuple[Why, ...]
    waiting: tuple[Why, ...]
    unlisted: int  # Open chains beyond those.
    last_event_id: int
    usage: tuple[ChainUsage, ...] = ()
    forges: tuple[ForgeWait, ...] = ()


@frozen(kw_only=True)
class Stopped:
    """The tasks that were interrupted. Each is pending again, with its worktree as it was left."""

    task_ids: tuple[int, ...]


@frozen(kw_only=True)
class RunSummary:
    """What came of a run: the tasks that landed, those that ended otherwise, and what is left."""

    landed: tuple[Task, ...]
    finished: tuple[Task, ...]
    working: tuple[Why, ...]
    left: tuple[Why, ...]
    unlisted: int = 0  # Open chains beyond the first hundred.
    forges: tuple[ForgeWait, ...] = ()


def is_idle(status: QueueStatus, max_wait: float | None) -> bool:
    """All that is left needs a person, or lies further ahead than the caller will wait."""
    if status.busy:
        return False
    if status.next_at is None:
        return True
    return max_wait is not None and (status.next_at - status.at).total_seconds() > max_wait


def goes_on_soon(why: Why, *, alone: bool) -> bool:
    """An engine that runs it `alone` frees no slot and meets no dependency."""
    others = () if alone else ("capacity", "dependency")
    return (
        why.kind in ("ready", "running", "retry", "winding_down", *others) and not why.needs_person
    )
