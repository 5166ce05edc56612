"""Work that waits for a person, and their word."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.landing_race import check_not_landing
from timon_core.rules.access.permissions import require
from timon_core.rules.actions import Hint, action
from timon_core.rules.delivery.merge_holds import PUBLISHED
from timon_core.rules.errors import Conflict
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import PLANNED, entry_of
from timon_core.store.delivery.submissions import amend


def approve(tx: Transaction, head: TaskRow, seen: str | None, *, to_merge: bool) -> None:
    """The approval is of one commit: a repair or a resolution is asked about afresh."""
    merge = head.merge()
    to_merge = to_merge and _may_ask_to_merge(tx, head)
    waits = ("awaiting_approval", *PUBLISHED * to_merge)
    if not (merge and merge.commit and (entry := entry_of(merge.id)).hold_kind in waits):
        raise Conflict(
            f"Task #{head.id} has no work that waits for approval.",
            Hint("See {}.", action("tasks.why", id=head.id)),
        )
    if seen and not merge.commit.startswith(seen.lower()):
        raise Conflict(
            f"Task #{head.id} now waits with {merge.commit[:10]}, not {seen}.",
            Hint("Read {} again, and approve that commit.", action("worktrees.diff", id=head.id)),
        )
    amend(head.id, approved=merge.commit, to_merge=merge.commit if to_merge else None)
    if to_merge:
        entry.start_over("arriving")
    entry.change(hold=None)
    news = f"has {merge.commit[:10]} approved by {tx.caller.name}{', to be merged' * to_merge}"
    task_status.announce(tx, head, "merge.approved", news, commit=merge.commit)


def _may_ask_to_merge(tx: Transaction, head: TaskRow) -> bool:
    """False where Timon merges anyway. Elsewhere it passes the team's own review by."""
    project = head.project()
    if project is None or project.landing != "manual":
        return False
    require(tx.caller, "projects:manage")
    if project.remote and not (project.push or project.forge):
        raise Conflict(
            f"The base of {project.slug} is on {project.remote}, and Timon does not push there.",
            Hint(
                "Merge it yourself, or allow that with {}.",
                action("projects.update", "Let Timon push", slug=project.slug, push=True),
            ),
        )
    return True


def admit_again(tx: Transaction, head: TaskRow) -> None:
    """What its work was let into the queue under has changed."""
    check_not_landing(head)
    merge = head.merge()
    if merge and (entry := entry_of(merge.id)).state in ("arriving", *PLANNED):
        if merge.status in ("PENDING", "IN_PROGRESS"):
            task_status.requeue(tx, merge)
        entry.start_over("arriving")
