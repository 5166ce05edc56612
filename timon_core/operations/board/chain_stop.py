"""Making sure that nothing runs for a chain, before its folder or its record goes."""

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.readiness import LiveWork
from timon_core.operations.missions import conversation_outcomes
from timon_core.operations.missions.runs import job_of, see_off
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict
from timon_core.store.board.tasks import TaskRow, task_numbered
from timon_core.store.missions.missions import live_mission


def stop_everything(tx: Transaction, reason: str) -> list[TaskRow]:
    """Void all work under way. Gives the tasks that are pending again."""
    live_work = LiveWork(tx)
    stopped = [task for task in live_work.tasks.values() if task.status == "IN_PROGRESS"]
    for task in stopped:
        task_status.interrupt(tx, task)
    for task_id in live_work.missions:  # Agents that linger after closing their task.
        task_status.take_over(tx, TaskRow.by_id(task_id))
    for mission in live_work.conversations.values():
        conversation_outcomes.stop(tx, mission, reason)
    return stopped


def finish_stopping(session: Session, id: int) -> None:
    """Wait for the chain's processes that were told to stop."""
    with session.reading():
        head_id = task_numbered(id).head_id
        void = [
            run
            for run in task_status.void_runs()
            if run.task_id and run.kind != "move" and TaskRow.by_id(run.task_id).head_id == head_id
        ]
    if void and session.home.engine_is_running():  # Only it knows if it is about to start one.
        void = [run for run in void if job_of(session.home, run).state() != "new"]
    if void:
        see_off(session, void)


def still_running(task: TaskRow) -> Conflict:
    """The refusal, with a cure that works: a done task can no longer be blocked."""
    if task.status == "IN_PROGRESS" or (task.status != "DONE" and live_mission(task.id)):
        return Conflict(
            f"Task #{task.id} is running.",
            Hint(
                "Stop it first with {}.", action("tasks.block", id=task.id, reason="Not needed now")
            ),
        )
    return Conflict(
        f"Task #{task.id} is {task.status}, and Timon has yet to wind up its last step.",
        "Wait for the engine, or run `timon run --once` if none is running.",
    )
