"""Which step a live task is owed, and what becomes of an error in it."""

import contextlib

from timon_core.engine.collection import follow_up
from timon_core.engine.landing import Landing
from timon_core.engine.missions import conduct
from timon_core.engine.step import Overtaken, Step, StillRunning
from timon_core.engine.workers import log
from timon_core.operations.board import lifecycle
from timon_core.operations.board.obstacles import obstacle_of
from timon_core.rules.errors import StorageFailed, TimonError
from timon_core.store.missions import live_mission


def advance(step: Step) -> None:
    """Whatever goes wrong blocks this one task with the reason, and the rest go on."""
    try:
        with step.reading() as (_, task):
            mission = live_mission(task.id)
        if mission is not None:
            conduct(step, mission)
        elif task.follow_up:
            follow_up(step)
        elif task.type == "merge" and task.status == "IN_PROGRESS":
            Landing(step).advance()
    except (StillRunning, Overtaken):
        pass
    except StorageFailed:
        raise
    except Exception as error:  # noqa: BLE001
        if not isinstance(error, TimonError | OSError):
            log.exception("Task #%s met an unexpected error.", step.task_id)
        with contextlib.suppress(Overtaken), step.writing() as (tx, task):
            if obstacle_of(step.home, task.project()):
                return  # The step is played again when that has gone.
            if task.head().merged_sha is None:
                lifecycle.block(tx, task, str(error) or repr(error))
            else:
                lifecycle.take_over(tx, task)
