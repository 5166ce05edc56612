"""A chain's pull request, and how far Timon has dealt with it."""

from datetime import datetime

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.delivery.merge_holds import PUBLISHED
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.delivery.worktrees import branch_of

LIVE = ("opening", "open")


class PullRow(Row):
    """Its `state` runs: opening (the branch is pushed), open, then merged or closed.

    A chain that is published again after that gets another pull request, in the same row.
    """

    project_id = peewee.IntegerField()
    task_id = peewee.IntegerField(null=True)  # The head of the chain.
    branch = peewee.TextField()
    commit = peewee.TextField()  # What Timon pushed last.
    pushed_at = TimeField[datetime]()
    state = peewee.TextField(default="opening")
    number = peewee.IntegerField(null=True)
    earlier = peewee.IntegerField(default=0)  # The number of the one that ended before it.
    link = peewee.TextField(null=True)
    ci = peewee.TextField(null=True)
    described = peewee.TextField(null=True)  # The commit that its description is about.
    heard = JsonField[list[str]](default=list)  # The notes that have gone to the coder,
    owed = JsonField[dict[str, int]](default=dict)  # and the comment of each that wants an answer.
    sent_back = peewee.TextField(null=True)  # The commit from which the last repair began.
    repaired = peewee.TextField(null=True)  # The tip whose failed CI has had its repair,
    excused = peewee.TextField(null=True)  # and the one whose failure the base shared.
    enqueued = peewee.BooleanField(default=False)  # In the forge's merge queue,
    entries = peewee.IntegerField(default=0)  # which it has joined this often since the push.
    repairs = peewee.IntegerField(default=0)  # For CI, since a person last asked for a round.
    rounds = peewee.IntegerField(default=0)  # All that the forge has started.
    asked = peewee.IntegerField(default=1)  # Grows when Timon wants a look at it.
    withdrawn = peewee.BooleanField(default=False)  # It is Timon that closes it.
    stamp = peewee.TextField(null=True)
    changed_at = TimeField[datetime]()
    look_at = TimeField[datetime | None]()

    def start_over(self) -> None:
        unopened = dict.fromkeys(("number", "link", "described", "repaired", "excused"))
        self.change(
            state="opening",
            earlier=self.number or self.earlier,
            heard=[],
            owed={},
            repairs=0,
            rounds=0,
            asked=self.asked + 1,
            withdrawn=False,
            enqueued=False,
            **unopened,
        )


def pull_of(head_id: int) -> PullRow | None:
    return PullRow.find(task_id=head_id)


def live_pulls(project_id: int) -> list[PullRow]:
    return PullRow.having(state=LIVE, project_id=project_id)


def published_branch(head_id: int) -> str:
    """The name of the chain's branch on the remote."""
    return row.branch if (row := pull_of(head_id)) else branch_of(head_id)


def offered_merge(row: PullRow) -> TaskRow | None:
    """The chain's merge, if what Timon pushed last is still what it means to land."""
    head = TaskRow.find("chain_id", id=[row.task_id])
    merge = head.merge() if head else None
    if merge is None or merge.status == "BLOCKED" or merge.commit != row.commit:
        return None
    return merge if entry_of(merge.id).state == "published" else None


def waiting_merge(row: PullRow) -> TaskRow | None:
    """That merge, if it also has nothing under way."""
    merge = offered_merge(row)
    return merge if merge and entry_of(merge.id).hold_kind in PUBLISHED else None
