"""A new mission that carries on the CLI session of an earlier one."""

from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.operations.team.working_folders import home_folder
from timon_core.rules.errors import Unavailable
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.missions.sessions import at_same_work, is_same_party


def carry_on(home: Home, task: TaskRow, mission: MissionRow) -> bool:
    """For inside a transaction. Gives a new mission the session that it is to resume, if any."""
    earlier = _forerunner(task, mission)
    if (
        earlier is None
        or earlier.session_id is None
        or not is_same_party(earlier, mission)
        or earlier.folder != str(_folder(home, task, mission))
        or not RunRow.find(mission_id=earlier.id, spooled=True)  # Its state went with its output.
    ):
        return False
    mission.change(session_id=earlier.session_id)
    return True


def _forerunner(task: TaskRow, mission: MissionRow) -> MissionRow | None:
    """A repair goes on from the coder's last mission, and any task from one that met a cap.

    After a failure, a fresh start is safer.
    """
    worked = [each for each in at_same_work(mission) if each.turn and each.outcome != "deferred"]
    if task.repairs and worked and worked[-1].outcome == "completed":
        return worked[-1]
    return worked[-1] if worked and worked[-1].capped and worked[-1].task_id == task.id else None


def _folder(home: Home, task: TaskRow, mission: MissionRow) -> Path | None:
    project = task.project()
    if project and (task.in_worktree or mission.pool):
        return home.worktree(project.slug, task.head_id) / project.prefix
    try:
        return home_folder(home, mission.agent(), project)
    except Unavailable:  # Its first turn will say so.
        return None
