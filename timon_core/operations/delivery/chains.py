"""Opening the next step of a chain: its review, a repair, or its merge."""

from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import lifecycle
from timon_core.operations.board.idea_progress import follow_work
from timon_core.rules import delivery
from timon_core.rules.readiness import headline
from timon_core.store.tasks import TaskRow, dependents_of, next_closed_order
from timon_core.store.worktrees import landing_of

# A repair is its author's task again.
_AUTHORS = (
    *("agent_id", "creator_id", "pool"),
    *("backend", "model", "fallback_backend", "fallback_model"),
)
_RIGHTS = ("permission_mode", "extra_allowed_tools", "extra_skills", "extra_mcp_servers")


def submit(tx: Transaction, head: TaskRow, commit: str, *, committed_by_timon: bool) -> None:
    """A round of work is on the branch, at `commit`."""
    match delivery.first_step(head.pipeline):
        case "merge":
            arm_merge(tx, head, commit)
        case "group":
            lifecycle.change(tx, head, commit=commit)
            lifecycle.announce(tx, head, "task.grouped", "is ready for its group's merge")
        case "review":
            brief = f"Review commit {commit}, the work of task #{head.id}."
            if committed_by_timon:
                brief += (
                    " Its author left changes uncommitted, and Timon committed them as they were:"
                    " look out for stray files."
                )
            open_review(tx, head, brief, commit)


def open_review(tx: Transaction, head: TaskRow, brief: str, commit: str | None) -> None:
    _open_step(tx, head, "review", "Review", brief, commit=commit)


def arm_merge(tx: Transaction, head: TaskRow, commit: str) -> None:
    """A chain has one merge task, which each approval arms again."""
    if merge := head.merge():
        _rewind(tx, merge, commit=commit, setback=None, merged_sha=None, closed_order=None)
        return
    brief = f"Land the work of task #{head.id} on the base branch."
    pipeline = "code-self" if head.pipeline == "code-self" else None
    _open_step(tx, head, "merge", "Merge", brief, commit=commit, pipeline=pipeline)


def lands_itself(head: TaskRow) -> bool:
    """While its task is open, what goes wrong at the gate is a code-self agent's to mend."""
    return head.pipeline == "code-self" and head.status != "DONE"


def send_back(tx: Transaction, head: TaskRow, findings: str) -> None:
    """Start a repair, or block the chain when its rounds are used up."""
    merge = head.merge()
    if merge is not None and merge.commit is not None:
        rejected = merge.commit
        # The merge of a group or a revert is its own work, so the repair starts from it.
        _rewind(tx, merge, commit=rejected if merge.id == head.id else None)
        if lands_itself(head):
            merge.change(setback=findings)
            landing_of(merge.id).change(rejected=rejected)
            lifecycle.announce(tx, merge, "merge.refused", f"goes back: {headline(findings)}")
            return
    head = TaskRow.by_id(head.id)
    if delivery.after_setback(head.rounds) == "block":
        lifecycle.block(tx, head, f"It is not ready after {head.rounds} rounds. {findings}")
        return
    head.change(rounds=head.rounds + 1)
    if head.type == "merge":
        _open_step(tx, head, "code", "Repair", findings, commit=head.commit)
    else:
        own = {name: getattr(head, name) for name in (*_AUTHORS, *_RIGHTS, "pipeline")}
        _open_step(tx, head, head.type, "Repair", findings, **own)


def close_unchanged(tx: Transaction, head: TaskRow) -> None:
    """Code that was expected and never came holds its dependents. Documentation does not."""
    if head.type == "merge":
        lifecycle.block(tx, head, "Nothing is left for it to land. Delete it.")
        return
    if merge := head.merge():
        merge.delete_instance()
    _end_unlanded(tx, head, no_changes=True, released=head.type == "doc")
    lifecycle.retire_worktree(head)
    news = "changed nothing, so nothing lands"
    if not head.released and dependents_of([head.id]):
        news += f"; `timon task release {head.id}` lets its dependents start"
    lifecycle.announce(tx, head, "task.no_changes", news)


def close_approved(tx: Transaction, head: TaskRow) -> None:
    """In a folder without git, approval is the last step."""
    _end_unlanded(tx, head, released=True)
    lifecycle.announce(tx, head, "task.approved", f"is approved where it is: {head.title}")


def _end_unlanded(tx: Transaction, head: TaskRow, **columns: object) -> None:
    lifecycle.change(tx, head, closed_order=next_closed_order(), **columns)
    follow_work(tx, head.todo_id)


def _rewind(tx: Transaction, merge: TaskRow, **columns: Any) -> None:
    lifecycle.requeue(tx, merge, **columns)
    fresh = dict.fromkeys(("base_tip", "candidate", "passed", "hold", "rejected", "incoming"))
    landing_of(merge.id).change(**fresh, published=None, conflicts=[], resolutions=0)


def _open_step(
    tx: Transaction, head: TaskRow, type: str, verb: str, brief: str, **columns: object
) -> None:
    lifecycle.open_task(
        tx,
        title=f"{verb}: {head.title}",
        description=brief,
        type=type,
        chain_id=head.id,
        in_place=head.in_place,
        **head.inheritance(),
        **columns,
    )
