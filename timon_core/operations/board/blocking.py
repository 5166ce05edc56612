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
    if is_own or not task.follow_up:  # Finished work that the engine has yet to take on can stop.
        check_open(task.id, task.status)
    if task.undecided:
        block_attempts(tx, task, reason)
    elif task.pipeline == "code-self" and task.heads_chain and not is_own:
        halts.halt(tx, task, keep=task)  # Its merge would go on without it.
    task_status.block(tx, task, reason)
