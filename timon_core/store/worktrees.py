"""A chain's worktree, and the progress of its merge."""

from typing import Any

import peewee

from timon_core.foundation.rows import JsonField, Row
from timon_core.foundation.wire import read_result
from timon_core.rules.delivery import Hold
from timon_core.store.tasks import TaskRow


class WorktreeRow(Row):
    """Its `state` runs: planned, made (checked out), ready (set up), spent (landed), removed.

    `detached` has a branch and no folder; `kept` could not be removed safely.
    """

    task_id = peewee.IntegerField()  # The head of the chain.
    branch = peewee.TextField()
    fork = peewee.TextField()  # The newest commit of the base that Timon put on the branch.
    state = peewee.TextField(default="planned")
    copied = JsonField[list[str]](default=list)
    problem = peewee.TextField(null=True)
    doubt = peewee.TextField(null=True)  # It may have been merged by hand; a person has to say.


class LandingRow(Row):
    task_id = peewee.IntegerField()  # The merge task.
    base_tip = peewee.TextField(null=True)
    candidate = peewee.TextField(null=True)  # The merge built on `base_tip`.
    passed = peewee.TextField(null=True)  # The check command that the candidate has passed.
    conflicts = JsonField[list[str]](default=list)
    incoming = peewee.TextField(null=True)  # The group member in conflict, if it is not the base.
    rejected = peewee.TextField(null=True)  # The last commit that went back to a code-self agent.
    asked = peewee.BooleanField(default=False)  # A person has been shown the worktree's doubt.
    resolutions = peewee.IntegerField(default=0)
    torn = peewee.BooleanField(default=False)  # A move of the base began and was not seen to end.
    published = peewee.TextField(null=True)  # The commit that waits for people to merge it.
    link = peewee.TextField(null=True)
    hold = JsonField[dict[str, Any] | None]()

    @property
    def held_by(self) -> Hold | None:
        return read_result(self.hold, Hold) if self.hold else None


def worktree_of(head_id: int) -> WorktreeRow | None:
    return WorktreeRow.find(task_id=head_id)


def landing_of(merge_id: int) -> LandingRow:
    (row,) = LandingRow.having(task_id=merge_id)
    return row


def held_landings() -> list[LandingRow]:
    return list(LandingRow.select().where(LandingRow.hold.is_null(False)))


def published_merges() -> list[TaskRow]:
    """The merge tasks that wait for people."""
    published = LandingRow.select(LandingRow.task_id).where(LandingRow.published.is_null(False))
    return TaskRow.where(TaskRow.id.in_(published))
