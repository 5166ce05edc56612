"""Ideas, and the tasks that carry them out."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.ideas import Idea, LinkedTask, state_of, tally
from timon_core.rules.errors import NotFound
from timon_core.store.board.tasks import TaskRow
from timon_core.store.team.projects import slugs, within


class IdeaRow(Row):
    title = peewee.TextField()
    description = peewee.TextField()
    project_id = peewee.IntegerField(null=True)
    account_id = peewee.IntegerField()
    author = peewee.TextField()
    urgency = peewee.TextField(null=True)
    progress = peewee.TextField()
    links = JsonField[list[str]]()
    reference = peewee.TextField(null=True)
    promoted_task_id = peewee.IntegerField(null=True)
    resolution = peewee.TextField(null=True)
    public_note = peewee.TextField(null=True)
    duplicate_of = peewee.TextField(null=True)
    created_at = TimeField[datetime]()
    updated_at = TimeField[datetime]()

    def record(self) -> Idea:
        return idea_records([self])[0]


def visible_ideas(caller: Caller, project: str | None = None) -> list[Any]:
    """An idea is its project's. Without a project it is its account's alone."""
    own = IdeaRow.project_id.is_null(False) | (IdeaRow.account_id == caller.account_id)
    return [own, *within(caller, IdeaRow.project_id, project)]


def idea_numbered(caller: Caller, id: int) -> IdeaRow:
    if row := IdeaRow.first(IdeaRow.id == id, *visible_ideas(caller)):
        return row
    raise NotFound(f"There is no idea #{id}.", Hint("See {}.", action("ideas.list")))


def linked_tasks(idea_ids: Sequence[int]) -> dict[int | None, list[LinkedTask]]:
    linked = defaultdict(list)
    for task in TaskRow.where(TaskRow.todo_id.in_(idea_ids)):
        delivered = task.released and not task.reverted_by and task.status == "DONE"
        if delivered and not (task.no_changes and task.type == "code"):
            linked[task.todo_id].append(LinkedTask(task.id, task.type, "landed"))
        else:
            state: Any = "void" if task.released else "open"
            linked[task.todo_id].append(LinkedTask(task.id, task.type, state))
    return linked


def idea_records(rows: Sequence[IdeaRow]) -> list[Idea]:
    projects = slugs(row.project_id for row in rows)
    linked = linked_tasks([row.id for row in rows])
    return [
        Idea(
            id=row.id,
            title=row.title,
            description=row.description,
            project=projects.get(row.project_id),
            author=row.author,
            urgency=cast(Any, row.urgency),
            progress=cast(Any, row.progress),
            done=row.progress == "done",
            state=state_of(row.progress, row.promoted_task_id),
            links=tuple(row.links),
            reference=row.reference,
            promoted_task_id=row.promoted_task_id,
            task_ids=tuple(task.id for task in linked[row.id]),
            landed=tally(linked[row.id])[0],
            linked=tally(linked[row.id])[1],
            resolution=cast(Any, row.resolution),
            public_note=row.public_note,
            duplicate_of=row.duplicate_of,
            created_at=row.created_at,
            updated_at=row.updated_at,
        )
        for row in rows
    ]
