"""Chores that nobody waits for."""

import contextlib
from datetime import timedelta

from timon_core.foundation.idempotency import ReceiptRow
from timon_core.foundation.session import Session
from timon_core.operations.access.backups import Backups
from timon_core.operations.board import lifecycle
from timon_core.operations.delivery.checkouts import close_worktree, sole_use
from timon_core.rules.errors import Conflict, StorageFailed, Unavailable
from timon_core.store.tasks import TaskRow
from timon_core.store.worktrees import worktree_of

KEEP_RECEIPTS = timedelta(days=7)


def clean_up(session: Session, head_id: int) -> None:
    """Remove a finished chain's worktree and branch. When in doubt, keep them and say so."""
    with sole_use(session, head_id):
        with session.reading():
            row = worktree_of(head_id)
        if row is None or row.state != "spent":
            return
        try:
            close_worktree(session, head_id, with_branch=True)
        except (Conflict, Unavailable, OSError) as error:
            with session.writing() as tx:
                row.change(state="kept", problem=str(error))
                news = f"keeps its worktree: {error} Then run `timon worktree dispose {head_id}`."
                lifecycle.announce(tx, TaskRow.by_id(head_id), "worktree.kept", news)


def back_up_if_due(session: Session) -> None:
    backups = Backups(session)
    if (due := backups.status().next_at) and due <= session.clock():
        with contextlib.suppress(StorageFailed):  # It is an event, and shows in the status.
            backups.create()


def forget_old_receipts(session: Session) -> None:
    with session.writing() as tx:
        ReceiptRow.delete().where(ReceiptRow.created_at < tx.now - KEEP_RECEIPTS).execute()
