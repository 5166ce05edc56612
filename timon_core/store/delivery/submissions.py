"""What a chain's coder has said of its work, and what the guards and a person have."""

import posixpath
from collections.abc import Sequence
from typing import Any

import peewee

from timon_core.foundation.json_values import read_result
from timon_core.foundation.rows import JsonField, Row
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.store.board.tasks import TaskRow


class SubmissionRow(Row):
    task_id = peewee.IntegerField()  # The head of the chain.
    message = peewee.TextField(null=True)  # The commit message that the coder proposes.
    meant = JsonField[list[str]](default=list)  # Paths that it wants a person to decide on.
    inspected = peewee.TextField(null=True)  # The commit in which the guards found `flags`,
    policy = peewee.TextField(null=True)  # under this policy of the project.
    flags = JsonField[list[dict[str, Any]]](default=list)
    told = peewee.TextField(null=True)  # The commit that people were asked to approve.
    approved = peewee.TextField(null=True)
    to_merge = peewee.TextField(null=True)  # Timon is to land it, though people usually merge.
    rebriefed = peewee.BooleanField(default=False)  # No agent has read the brief as it is now.

    @property
    def found(self) -> tuple[Flag, ...]:
        return tuple(read_result(flag, Flag) for flag in self.flags)


def submission_of(head_id: int) -> SubmissionRow:
    """One that is not stored yet says nothing. To change one, use `amend`."""
    return SubmissionRow.find(task_id=head_id) or SubmissionRow(task_id=head_id)


def amend(head_id: int, **columns: object) -> None:
    if row := SubmissionRow.find(task_id=head_id):
        row.change(**columns)
    else:
        SubmissionRow.create(task_id=head_id, **columns)


def propose(task: TaskRow, message: str | None, meant: Sequence[str]) -> bool:
    """Says whether any of it is new. A path may start at the repository's top or the project's."""
    prefix = project.prefix if (project := task.project()) else ""
    paths = {posixpath.normpath(start + path.strip()) for path in meant for start in ("", prefix)}
    said = submission_of(task.head_id)
    message, meant = message or said.message, sorted({*said.meant, *paths})
    if is_new := (message, meant) != (said.message, said.meant):
        amend(task.head_id, message=message, meant=meant)
    return is_new
