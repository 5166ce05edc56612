"""Blocking on a caller's word, where a head stands for its chain."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import halts, task_status
from timon_core.operations.board.attempts import block_attempts
from timon_core.rules.board.halts import too_late
from timon_core.rules.board.tasks import check_open
from timon_core.store.board.tasks import TaskRow, current_step


def block(tx: Transaction, task: TaskRow, reason: str, landed: str | None = None) -> None:
    """`landed` is the commit that has brought the chain's work into the base, if one has."""
    is_own = tx.caller.task_id == task.id
    if landed and not is_own:
        raise too_late(task.head_id, landed)
    if task.heads_chain and task.status == "DONE" and not is_own:
        task = current_step(task.steps()) or task
    # Work that is written, and waits for the engine, a pick or its group, can still be stopped.
    is_resting = task.status == "DONE" and (task.follow_up or task.closed_order is None)
    if is_own or not is_resting:
        check_open(task.id, task.status)
    if task.undecided:
        block_attempts(tx, task, reason)
    elif task.heads_chain and not is_own and (is_resting or task.pipeline == "code-self"):
        halts.check_stoppable(task)
        halts.halt(tx, task, keep=None if is_resting else task)  # Its merge would go on without it.
    task_status.block(tx, task, reason)
