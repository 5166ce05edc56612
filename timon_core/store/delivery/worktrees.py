"""A chain's worktree."""

import peewee

from timon_core.foundation.rows import JsonField, Row
from timon_core.rules.delivery.branch_names import own_branch, shared_branch
from timon_core.store.board.tasks import TaskRow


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
    doubted_sha = peewee.TextField(null=True)


def worktree_of(head_id: int) -> WorktreeRow | None:
    return WorktreeRow.find(task_id=head_id)


def branch_of(head_id: int) -> str:
    """It keeps the name that it was given, whatever becomes of the project."""
    if row := worktree_of(head_id):
        return row.branch
    head = TaskRow.by_id(head_id)
    project = head.project()
    is_shared = project is not None and project.by_request
    return shared_branch(head.id, head.created_at) if is_shared else own_branch(head.id)
