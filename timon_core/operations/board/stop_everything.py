"""Stopping all that runs on the board, as `timon stop` does."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.missions import conversation_outcomes
from timon_core.store.board.tasks import TaskRow


def stop_everything(tx: Transaction, reason: str) -> list[TaskRow]:
    """Void all work under way. Gives the tasks that are pending again."""
    live_work = LiveWork(tx)
    stopped = [task for task in live_work.tasks.values() if task.status == "IN_PROGRESS"]
    for task in stopped:
        task_status.interrupt(tx, task)
    for task_id in live_work.missions:  # Agents that linger after closing their task.
        task_status.overtake(tx, TaskRow.by_id(task_id))
    for mission in live_work.conversations.values():
        conversation_outcomes.stop(tx, mission, reason)
    return stopped
