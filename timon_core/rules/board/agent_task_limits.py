"""What an agent may do to tasks: how many it creates, and which it may change or delete."""

from timon_core.rules.access.permissions import Caller
from timon_core.rules.errors import Forbidden

MAX_DEPTH = 2
MAX_LAUNCHED = 25


def check_launch(depth: int, launched: int) -> None:
    """Agents may create tasks, but not without end: each one costs a run."""
    if depth > MAX_DEPTH:
        raise Forbidden(
            f"Tasks made by agents go at most {MAX_DEPTH} levels deep, and this is level {depth}.",
            "Do the work in your own task, or describe it in your closing comment.",
        )
    if launched >= MAX_LAUNCHED:
        raise Forbidden(
            f"You have created {MAX_LAUNCHED} tasks, the limit with no word from a person.",
            "Describe what is left in your answer or closing comment.",
        )


def check_owned(caller: Caller, task_id: int, launched_by: int | None, action: str) -> None:
    """An agent acts on its own task and on those that it created."""
    if caller.is_mission and caller.task_id != task_id and caller.mission_id != launched_by:
        raise Forbidden(
            f"{caller.name} may not {action} task #{task_id}: it is not its own, nor made by it.",
            own_work(caller),
        )


def check_not_held(caller: Caller, task_id: int, taken_by: str | None) -> None:
    if caller.is_mission and taken_by:
        raise Forbidden(
            f"{taken_by} has taken task #{task_id} over.", "Leave it to them, or tell the user."
        )


def own_work(caller: Caller) -> str:
    return f"Your task is #{caller.task_id}." if caller.task_id else "Ask the user to do it."


def check_editable(caller: Caller, task_id: int, *, in_own_chain: bool) -> None:
    """An agent that could rewrite its own brief, or its review's, could pass any review."""
    if in_own_chain:
        raise Forbidden(
            f"{caller.name} may not change task #{task_id}, which is part of its own work.",
            "Say what should change in your closing comment.",
        )


def check_deleter(caller: Caller, task_id: int, launched_by: int | None) -> None:
    if caller.is_mission and caller.mission_id != launched_by:
        raise Forbidden(
            f"{caller.name} may delete only the tasks that it created, and #{task_id} is not one.",
            "Say in your closing comment that it should go.",
        )
