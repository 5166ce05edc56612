"""Which step a live task is owed."""

from timon_core.engine.delivery.finished_work import follow_up
from timon_core.engine.delivery.gate.admission import admit
from timon_core.engine.delivery.gate.conflicts import accept_resolution
from timon_core.engine.missions.task_turns import conduct
from timon_core.engine.step import Overtaken, Step, StillRunning
from timon_core.engine.step_errors import block_for
from timon_core.host.delivery.git import network
from timon_core.operations.board.chain_stop import at_work_on
from timon_core.rules.errors import StorageFailed
from timon_core.store.delivery.queue_entries import PLANNED, entry_of
from timon_core.store.missions.missions import live_mission


def advance(step: Step) -> None:
    try:
        with step.reading() as (_, task):
            lane = task.lane
        # Whoever stops the task waits for this lock.
        with at_work_on(step.home, lane), network.abandoned_once(step.is_overtaken):
            _take(step)
    except (StillRunning, Overtaken):
        pass
    except StorageFailed:
        raise
    except Exception as error:  # noqa: BLE001
        block_for(step, error)


def _take(step: Step) -> None:
    with step.reading() as (_, task):
        mission = live_mission(task.id)
        merging = task.type == "merge" and task.status == "IN_PROGRESS"
        state = entry_of(task.id).state if merging else None
    if mission is not None:
        conduct(step, mission)
    elif task.follow_up:
        follow_up(step)
    elif state == "conflicted":
        accept_resolution(step)
    elif state and state not in PLANNED:
        admit(step)
