"""Work that waits for a person, and their word."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.delivery.submissions import amend


def approve(tx: Transaction, head: TaskRow, seen: str | None) -> None:
    """The approval is of one commit: a repair or a resolution is asked about afresh."""
    merge = head.merge()
    entry = entry_of(merge.id) if merge else None
    if not (merge and merge.commit and entry and entry.hold_kind == "awaiting_approval"):
        raise Conflict(
            f"Task #{head.id} has no work that waits for approval.",
            Hint("See {}.", action("tasks.why", id=head.id)),
        )
    if seen and not merge.commit.startswith(seen.lower()):
        raise Conflict(
            f"Task #{head.id} now waits with {merge.commit[:10]}, not {seen}.",
            Hint("Read {} again, and approve that commit.", action("worktrees.diff", id=head.id)),
        )
    amend(head.id, approved=merge.commit)
    entry.change(hold=None)
    news = f"has {merge.commit[:10]} approved by {tx.caller.name}"
    task_status.announce(tx, head, "merge.approved", news, commit=merge.commit)
