"""Opening the next step of a chain: its review, a repair, or its merge."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import lifecycle
from timon_core.rules import delivery
from timon_core.store.tasks import TaskRow, dependents_of
from timon_core.store.worktrees import LandingRow, landing_of


def submit(tx: Transaction, head: TaskRow, commit: str, *, committed_by_timon: bool) -> None:
    """A round of work is on the branch, at `commit`."""
    if delivery.first_step(head.type) == "merge":
        approve(tx, head, commit)
        return
    brief = f"Review commit {commit}, the work of task #{head.id}."
    if committed_by_timon:
        brief += (
            " Its author left changes uncommitted, and Timon committed them as they were:"
            " look out for stray files."
        )
    _open_step(tx, head, "review", "Review", brief, commit=commit)


def approve(tx: Transaction, head: TaskRow, commit: str) -> None:
    """A chain has one merge task, which each approval arms again."""
    if merge := head.merge():
        lifecycle.change(tx, merge, commit=commit)
        return
    brief = f"Land the work of task #{head.id} on the base branch."
    merge = _open_step(tx, head, "merge", "Merge", brief, commit=commit)
    LandingRow.create(task_id=merge.id)


def send_back(tx: Transaction, head: TaskRow, findings: str) -> None:
    """Start a repair, or block the chain when its rounds are used up."""
    merge = head.merge()
    if merge is not None and merge.commit is not None:
        lifecycle.requeue(tx, merge, commit=None)
        landing_of(merge.id).change(base_tip=None, candidate=None, passed=None, resolutions=0)
    if delivery.after_setback(head.rounds) == "block":
        lifecycle.block(tx, head, f"It is not ready after {head.rounds} rounds. {findings}")
        return
    head.change(rounds=head.rounds + 1)
    runner = {"agent_id": head.agent_id, "backend": head.backend, "model": head.model}
    _open_step(tx, head, head.type, "Repair", findings, pipeline=head.pipeline, **runner)


def close_unchanged(tx: Transaction, head: TaskRow) -> None:
    """Code that was expected and never came holds its dependents. Documentation does not."""
    if merge := head.merge():
        merge.delete_instance()
    lifecycle.change(tx, head, no_changes=True, released=head.type == "doc")
    lifecycle.retire_worktree(head)
    news = "changed nothing, so nothing lands"
    if not head.released and dependents_of([head.id]):
        news += f"; `timon task release {head.id}` lets its dependents start"
    lifecycle.announce(tx, head, "task.no_changes", news)


def _open_step(
    tx: Transaction, head: TaskRow, type: str, verb: str, brief: str, **columns: object
) -> TaskRow:
    step: TaskRow = TaskRow.create(
        title=f"{verb}: {head.title}",
        description=brief,
        type=type,
        chain_id=head.id,
        priority=head.priority,
        project_id=head.project_id,
        account_id=head.account_id,
        depth=head.depth,
        created_at=tx.now,
        updated_at=tx.now,
        **columns,
    )
    lifecycle.announce(tx, step, "task.created", f"created: {step.title}", chain_id=head.id)
    return step
