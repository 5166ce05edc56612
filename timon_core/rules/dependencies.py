"""Tasks may wait for each other, but never in a circle."""

from collections.abc import Callable, Iterable, Sequence

from timon_core.rules.errors import DependencyCycle


def check_acyclic(
    task_id: int, needs: Sequence[int], needs_of: Callable[[int], Iterable[int]]
) -> None:
    """Refuse `needs` if one of them leads back to the task."""
    reached_from = dict.fromkeys(needs, task_id)
    unvisited = list(needs)
    while unvisited and task_id not in reached_from:
        current = unvisited.pop()
        for needed in needs_of(current):
            if needed not in reached_from:
                reached_from[needed] = current
                unvisited.append(needed)
    if task_id not in reached_from:
        return
    circle = [task_id, reached_from[task_id]]
    while circle[-1] != task_id:
        circle.append(reached_from[circle[-1]])
    names = [f"#{each}" for each in reversed(circle)]
    shown = names if len(names) <= 12 else [*names[:6], "…", *names[-6:]]
    raise DependencyCycle(
        f"Task #{task_id} would wait for itself: {' → '.join(shown)}.",
        f"Leave {names[1]} out, or remove another link of that circle first.",
    )
