"""A forge's issues that have been given a project's label."""

import peewee

from timon_core.foundation.rows import Row


class IssueRow(Row):
    """Its `state` is refused (its labeller may not write), followed, or over.

    One that is over and has a cancelled task is followed again when that is restarted.
    """

    project_id = peewee.IntegerField()
    repo = peewee.TextField()
    number = peewee.IntegerField()
    link = peewee.TextField()
    state = peewee.TextField()
    task_id = peewee.IntegerField(null=True)
    label = peewee.TextField()
    labelling = peewee.TextField(null=True)  # The one that Timon last acted on.
    stamp = peewee.TextField(null=True)
    withdrawn = peewee.BooleanField(default=False)  # It was closed, or lost its label.
    mark = peewee.TextField(null=True)  # Of its status comment. Set once it has had a task.
    said = peewee.TextField(null=True)  # What that comment says.


def follow_again(head_id: int) -> None:
    IssueRow.update(state="followed").where(IssueRow.task_id == head_id).execute()
