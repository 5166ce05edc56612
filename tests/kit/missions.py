"""Missions that are opened for real and run no process, for tests of what they may call."""

from timon_core.engine.dispatch import dispatch
from timon_core.foundation.callers import issue_token
from timon_core.store.missions.missions import MissionRow


def token_of(timon, mission_id):
    with timon._port.writing() as tx:
        row = MissionRow.by_id(mission_id)
        own = {name: getattr(row, name) for name in ("account_id", "task_id", "project_id")}
        _, token = issue_token(label="agent", mission_id=row.id, created_at=tx.now, **own)
    return token


def handle_of(timon, mission_id):
    return timon.acting_as(token_of(timon, mission_id))


def talking(timon, agent="main", *, by=None, **fields):
    """A handle that acts as an agent in a new conversation."""
    return handle_of(timon, (by or timon).missions.spawn(agent, prompt="Hello", **fields).id)


def start_ready(timon):
    dispatch(timon._port)


def mission_of(timon, task_id):
    start_ready(timon)
    return timon.missions.list(task_id=task_id).items[-1]
