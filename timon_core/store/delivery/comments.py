"""Comments on a chain's work, and what each person has read of it."""

from datetime import datetime

import peewee

from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.actions import Hint, action
from timon_core.rules.delivery.comments import Comment, CommentReply, state_of
from timon_core.rules.errors import NotFound
from timon_core.rules.missions.earlier_work import report_of
from timon_core.store.board.tasks import TaskRow


class CommentRow(Row):
    task_id = peewee.IntegerField()  # The head of the chain.
    parent_id = peewee.IntegerField(null=True)  # The comment that it replies to.
    author = peewee.TextField()
    by_agent = peewee.BooleanField()
    from_task = peewee.IntegerField(null=True)  # The task at which that agent worked.
    at = TimeField[datetime]()
    commit = peewee.TextField(null=True)
    path = peewee.TextField(null=True)
    line = peewee.IntegerField(null=True)
    sent_to = peewee.IntegerField(null=True)  # The task that is to deal with it.
    resolved = peewee.BooleanField(default=False)
    code = peewee.TextField(null=True)
    text = peewee.TextField()


class LookRow(Row):
    task_id = peewee.IntegerField()
    account_id = peewee.IntegerField()
    latest = peewee.TextField()
    earlier = peewee.TextField(null=True)


def comment_numbered(head_id: int, id: int) -> CommentRow:
    """A reply stands for the comment that it is under."""
    if row := CommentRow.find(task_id=head_id, id=id):
        return CommentRow.by_id(row.parent_id) if row.parent_id else row
    raise NotFound(
        f"Task #{head_id} has no comment {id}.", Hint("See {}.", action("reviews.get", id=head_id))
    )


def comments_of(head_id: int) -> list[Comment]:
    """The oldest first, each where it was made."""
    rows = CommentRow.having(task_id=head_id)
    tasks = {task.id: task for task in TaskRow.having(id=[row.sent_to for row in rows])}

    def one(row: CommentRow) -> Comment:
        replies = [each for each in rows if each.parent_id == row.id]
        task = tasks.get(row.sent_to or 0)
        is_done = task is not None and task.status == "DONE"
        has_replied = task is not None and any(each.from_task == task.id for each in replies)
        is_sent = task is not None and task.status != "CANCELLED"
        return Comment(
            id=row.id,
            task_id=head_id,
            author=row.author,
            by_agent=row.by_agent,
            at=row.at,
            text=row.text,
            state=state_of(sent=is_sent, answered=is_done or has_replied, resolved=row.resolved),
            commit=row.commit,
            file=row.path,
            line=row.line,
            code=row.code,
            sent_to=row.sent_to,
            replies=tuple(
                CommentReply(
                    id=each.id,
                    author=each.author,
                    by_agent=each.by_agent,
                    at=each.at,
                    text=each.text,
                )
                for each in replies
            ),
            report=(report_of(task) or None) if task and is_done and not has_replied else None,
        )

    return [one(row) for row in rows if row.parent_id is None]


def last_look(head_id: int, account_id: int, tip: str) -> str | None:
    """The latest commit other than `tip` that the account has read, so a reload changes nothing."""
    row = LookRow.find(task_id=head_id, account_id=account_id)
    if row is None:
        return None
    return row.earlier if row.latest == tip else row.latest
