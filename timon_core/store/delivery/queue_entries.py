"""The merge queue: one entry for each merge task."""

from typing import Any

import peewee

from timon_core.foundation.json_values import read_result
from timon_core.foundation.rows import JsonField, Row
from timon_core.rules.delivery.merge_holds import Hold
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.check_runs import last_check_id

# The states in which the planner decides. In the others, the merge task takes steps of its own.
PLANNED = ("proving", "queued", "published")
UNBUILT = {"onto": None, "candidate": None, "tree": None, "passed": False, "torn": False}


class EntryRow(Row):
    """Its `state` runs: arriving (at the guards), proving, queued, then landed or published.

    It leaves that way as `conflicted` (with the merger), `reviewing` (the resolution) or `returned`
    (with the coder), and arrives anew. A `hold` stops it in whichever state it is.
    """

    task_id = peewee.IntegerField()  # The merge task.
    state = peewee.TextField(default="arriving")
    since = peewee.IntegerField(default=0)  # The latest check run when it arrived,
    asked = peewee.IntegerField(default=0)  # and when a hold was last lifted.
    message = peewee.TextField(null=True)  # As the commit-msg hook has accepted it.
    squash = peewee.BooleanField(default=False)  # The messages of its commits must not land.
    onto = peewee.TextField(null=True)
    candidate = peewee.TextField(null=True)  # Built on `onto`, unless they conflict.
    tree = peewee.TextField(null=True)
    passed = peewee.BooleanField(default=False)  # It is being handed over in a line that passed.
    torn = peewee.BooleanField(default=False)  # A move of the base began and was not seen to end.
    conflicts = JsonField[list[str]](default=list)  # The files of its latest conflict.
    incoming = peewee.TextField(null=True)  # What the merger merges in: the base,
    member_id = peewee.IntegerField(null=True)  # or this member of a group.
    other_side = peewee.TextField(null=True)  # What that was for.
    resolutions = peewee.IntegerField(default=0)
    rejections = peewee.IntegerField(default=0)  # By the check,
    hangs = peewee.IntegerField(default=0)  # and of those, for hanging it.
    refused = peewee.TextField(null=True)  # The last commit that went back to a code-self agent.
    doubted = peewee.BooleanField(default=False)  # A person was asked if it is merged already.
    link = peewee.TextField(null=True)
    hold = JsonField[dict[str, Any] | None]()

    @property
    def held_by(self) -> Hold | None:
        return read_result(self.hold, Hold) if self.hold else None

    @property
    def hold_kind(self) -> str | None:
        return self.hold["kind"] if self.hold else None

    def start_over(self, state: str, **columns: object) -> None:
        """For another commit, of which nothing is known yet."""
        unworded = {"message": None, "squash": False, "refused": None, "hold": None}
        self.change(state=state, since=last_check_id(), **UNBUILT, **unworded, **columns)


def entry_of(merge_id: int) -> EntryRow:
    (row,) = EntryRow.having(task_id=merge_id)
    return row


def held_entries() -> list[EntryRow]:
    return list(EntryRow.select().where(EntryRow.hold.is_null(False)))


def published_merges() -> list[TaskRow]:
    """The merge tasks that wait for people."""
    return TaskRow.having(id=[row.task_id for row in EntryRow.having("task_id", state="published")])


def lift_holds(project_id: int | None, kind: str | None) -> None:
    """All that wait for one cause go on together, so that they are checked together."""
    for entry in held_entries():
        if entry.hold_kind == kind and TaskRow.by_id(entry.task_id).project_id == project_id:
            entry.change(hold=None, asked=last_check_id())
