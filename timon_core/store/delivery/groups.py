"""Groups of the code-group pipeline. A group is not stored: it follows from dependencies."""

from timon_core.rules.board.dependencies import Place, builds_on_branch
from timon_core.store.board.tasks import TaskRow, dependents_of, needs_of


def place_of(task: TaskRow) -> Place:
    merge = group_merge_of(task) if task.pipeline == "code-group" else None
    return Place(task.id, task.type, task.pipeline, task.project_id, merge.id if merge else None)


def is_inside(dependent: TaskRow, needed: TaskRow) -> bool:
    return needed.pipeline == "code-group" and builds_on_branch(
        place_of(dependent), place_of(needed)
    )


def unmet_needs(task: TaskRow) -> list[TaskRow]:
    return [
        needed
        for needed in needs_of(task.id)
        if not needed.released
        and not (needed.commit and not needed.merged_sha and is_inside(task, needed))
    ]


def group_merge_of(member: TaskRow) -> TaskRow | None:
    """The nearest merge task that depends on the member, or on a member that builds on it."""
    level, seen = [member.id], {member.id}
    while level:
        above = TaskRow.where(
            TaskRow.id.in_(dependents_of(level)), TaskRow.project_id == member.project_id
        )
        if merge := next((task for task in above if task.type == "merge"), None):
            return merge
        level = [task.id for task in above if task.pipeline == "code-group" and task.id not in seen]
        seen.update(level)
    return None


def members_of(merge: TaskRow) -> list[TaskRow]:
    members: dict[int, TaskRow] = {}
    unvisited = [merge]
    while unvisited:
        for needed in needs_of(unvisited.pop().id):
            if needed.id not in members and is_inside(merge, needed):
                members[needed.id] = needed
                unvisited.append(needed)
    return [members[id] for id in sorted(members)]
