"""How many conversations agents may start, and how many turns they take with no person."""

from timon_core.rules.errors import Forbidden

MAX_DEPTH = 3
MAX_SPAWNED = 50
MAX_AT_ONCE = 20
MAX_UNATTENDED = 50


def check_spawn(*, depth: int, spawned: int, at_once: int) -> None:
    """Refused, not queued: a parent that waited for a slot held by its own kind could hang."""
    if depth > MAX_DEPTH:
        raise Forbidden(
            f"Missions started by agents go at most {MAX_DEPTH} levels deep.",
            "Do the work yourself.",
        )
    if spawned >= MAX_SPAWNED:
        raise Forbidden(
            f"You have started {MAX_SPAWNED} missions with no word from a person.",
            "Report what is left in your answer.",
        )
    if at_once >= MAX_AT_ONCE:
        raise Forbidden(
            f"{MAX_AT_ONCE} missions that agents started are under way, which is the limit.",
            "Wait for one with mission_wait, or put the work on the Kanban.",
        )
