"""A chain's worktree."""

import peewee

from timon_core.foundation.rows import JsonField, Row


class WorktreeRow(Row):
    """Its `state` runs: planned, made (checked out), ready (set up), spent (landed), removed.

    `detached` has a branch and no folder; `kept` could not be removed safely.
    """

    task_id = peewee.IntegerField()  # The head of the chain.
    branch = peewee.TextField()
    fork = peewee.TextField()  # The newest commit of the base that Timon put on the branch.
    state = peewee.TextField(default="planned")
    copied = JsonField[list[str]](default=list)
    resume_at = peewee.TextField(
        null=True
    )  # The commit at which its branch is to be when it opens,
    saved = peewee.TextField(null=True)  # and the ref that has its files, uncommitted ones too.
    problem = peewee.TextField(null=True)
    doubt = peewee.TextField(null=True)  # It may have been merged by hand; a person has to say.


def worktree_of(head_id: int) -> WorktreeRow | None:
    return WorktreeRow.find(task_id=head_id)
