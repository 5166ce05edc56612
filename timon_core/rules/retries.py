"""What follows a turn, and a failure. Every loop here has a bound, because each lap costs."""

from datetime import timedelta
from typing import Literal

from timon_core.rules.errors import Forbidden
from timon_core.rules.turns import Ending

AUTOMATIC_RETRIES = 3
PERSON_ONLY_FROM = 6
AGENT_RESTARTS = 3
REMINDERS = 1
FREE_LIMIT_STOPS = 50
_UNKNOWN_RESET = timedelta(minutes=15)


def after_turn(
    ending: Ending, *, closed: bool, turn: int, limit_stops: int
) -> Literal["complete", "remind", "defer", "fail"]:
    """Only closing the task completes it. A clean exit earns a reminder, never a result."""
    if closed:
        return "complete"
    if ending.kind == "usage_limit" and limit_stops < FREE_LIMIT_STOPS:
        return "defer"
    if ending.kind == "finished" and turn <= REMINDERS:
        return "remind"
    return "fail"


def after_failure(failures: int) -> Literal["retry", "block"]:
    """Retry on our own at first; past that, someone has to change something."""
    return "retry" if failures <= AUTOMATIC_RETRIES else "block"


def reopens_in(ending: Ending) -> timedelta:
    if ending.retry_after is None:
        return _UNKNOWN_RESET
    return timedelta(seconds=min(max(ending.retry_after, 1), 40 * 24 * 3600))


def check_agent_restart(task_id: int, *, failures: int, restarts: int, changed: bool) -> None:
    """An agent restarts a blocked task only with a real change, and only so often."""
    if failures >= PERSON_ONLY_FROM or restarts >= AGENT_RESTARTS:
        raise Forbidden(
            f"Task #{task_id} has been tried too often for an agent to restart it.",
            f"A person can, with `timon task update {task_id} --status PENDING`.",
        )
    if not changed:
        raise Forbidden(
            f"Restarting task #{task_id} as it is would end the same way.",
            "Change its agent, backend or model in the same update.",
        )
