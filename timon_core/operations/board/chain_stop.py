"""Making sure that nothing runs for a chain, before its folder or its record goes."""

from contextlib import AbstractContextManager

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.foundation.session import Session
from timon_core.operations.board import task_status
from timon_core.operations.missions.runs import ask_to_stop, job_of, see_off
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict
from timon_core.store.board.tasks import TaskRow, task_numbered
from timon_core.store.missions.missions import live_mission


def stop_void_runs(session: Session) -> None:
    """No engine may be running to do it."""
    with session.reading():
        void = task_status.void_runs()
    ask_to_stop(session.home, void)


def at_work_on(home: Home, lane: int) -> AbstractContextManager[int]:
    """Held by a step, which may be in the middle of a git command when it is overtaken."""
    home.runs(lane).mkdir(parents=True, exist_ok=True)
    return locked(home.runs(lane) / "step.lock")


def finish_stopping(session: Session, id: int) -> None:
    """Wait for the chain's processes that were told to stop, and for the engine to let go of it."""
    stop_void_runs(session)
    with session.reading():
        head_id = task_numbered(id).head_id
    with at_work_on(session.home, head_id), session.reading():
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
