"""What follows a turn, and a failure. Every loop here has a bound, because each lap costs."""

from collections.abc import Sequence
from typing import Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Forbidden
from timon_core.rules.missions.turns import Ending
from timon_core.rules.team.closed_backends import CLOSURES

AUTOMATIC_RETRIES = 3
PERSON_ONLY_FROM = 6
AGENT_RESTARTS = 3
REMINDERS = 1
FREE_LIMIT_STOPS = 50
EXCUSED_STOPS = 3
NO_FAULT = (*CLOSURES, "handed_back")  # Endings that say nothing about the task.


def after_turn(
    ending: Ending,
    *,
    closed: bool,
    reminders: int,
    backend_closed: bool,
    earlier: Sequence[str | None],
    more_to_hear: bool = False,
) -> Literal["hear", "complete", "remind", "defer", "excuse", "fail"]:
    """Only closing the task completes it. A clean exit earns a reminder, never a result.

    A crash while the backend is out of quota is put down to that, though only three times.
    `earlier` holds the outcomes of the task's earlier missions.
    """
    if more_to_hear and ending.kind in ("finished", "interrupted"):
        return "hear"
    if closed:
        return "complete"
    if ending.kind in ("capped", "interrupted"):  # Each took a budget or a message to happen.
        return "hear"
    if ending.kind in NO_FAULT and earlier.count("deferred") < FREE_LIMIT_STOPS:
        return "defer"
    if ending.kind == "finished" and reminders < REMINDERS:
        return "remind"
    if ending.kind != "finished" and backend_closed and earlier.count("excused") < EXCUSED_STOPS:
        return "excuse"
    return "fail"


def after_failure(failures: int) -> Literal["retry", "block"]:
    """Retry on our own at first; past that, someone has to change something."""
    return "retry" if failures <= AUTOMATIC_RETRIES else "block"


def check_agent_restart(
    task_id: int, *, failures: int, restarts: int, changed: bool, blocked_by_person: bool
) -> None:
    """An agent restarts a task that kept failing only with a real change, and any only so often."""
    if blocked_by_person or failures >= PERSON_ONLY_FROM or restarts >= AGENT_RESTARTS:
        cause = "was blocked by a person" if blocked_by_person else "has been tried too often"
        raise Forbidden(
            f"Task #{task_id} {cause}, so no agent may restart it.",
            Hint("A person can, with {}.", action("tasks.update", id=task_id, status="PENDING")),
        )
    if failures > AUTOMATIC_RETRIES and not changed:
        raise Forbidden(
            f"Restarting task #{task_id} as it is would end the same way.",
            "Change its agent, backend or model in the same update.",
        )
