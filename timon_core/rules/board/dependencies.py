"""Tasks may wait for each other, but never in a circle."""

from collections.abc import Callable, Iterable, Sequence

from timon_core.rules.errors import DependencyCycle
from timon_core.rules.lazy import frozen


@frozen
class Place:
    """A task's place in the code-group pipeline. `merge_id` is the merge task that lands it."""

    id: int
    type: str
    pipeline: str | None
    project_id: int | None
    merge_id: int | None


def builds_on_branch(dependent: Place, needed: Place) -> bool:
    """Inside a group, a task needs only its dependency's branch. Others wait for the base."""
    if needed.pipeline != "code-group" or needed.project_id != dependent.project_id:
        return False
    if dependent.type == "merge":
        return needed.merge_id in (None, dependent.id)
    apart = (
        None not in (dependent.merge_id, needed.merge_id) and dependent.merge_id != needed.merge_id
    )
    return dependent.pipeline == "code-group" and not apart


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
