"""Missions, and the processes that run for them and for tasks."""

from datetime import datetime

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import NotFound
from timon_core.store.board.tasks import TaskRow
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.projects import ProjectRow


class MissionRow(Row):
    task_id = peewee.IntegerField(null=True)
    project_id = peewee.IntegerField(null=True)
    agent_id = peewee.IntegerField()
    account_id = peewee.IntegerField()
    backend = peewee.TextField()
    model = peewee.TextField(null=True)
    pool = peewee.TextField(null=True)
    worker = peewee.TextField(null=True)  # The one that took its latest turn.
    permission_mode = peewee.TextField()
    grants = JsonField[list[str]]()
    extra_skills = JsonField[list[str]](default=list)
    extra_mcp_servers = JsonField[list[str]](default=list)
    folder = peewee.TextField(null=True)  # Where its latest turn works.
    session_id = peewee.TextField(null=True)  # Its CLI's, once a turn has named it.
    refused = JsonField[list[str]](default=list)
    turn = peewee.IntegerField(default=0)  # 0 while its folder is being prepared.
    concluded = peewee.IntegerField(default=0)  # The last turn of a conversation that is over.
    closed_task = peewee.BooleanField(default=False)
    capped = peewee.BooleanField(default=False)  # A budget has stopped it.
    title = peewee.TextField(default="")
    parent_id = peewee.IntegerField(null=True)  # The mission that spawned it.
    depth = peewee.IntegerField(default=0)  # How many agents lie between it and a person.
    causes = JsonField[list[int]](default=list)  # The triggers that led to it.
    driven = peewee.BooleanField(default=False)  # A person started it, and can be asked.
    # A conversation's backend and model, then its fallback's.
    choices = JsonField[list[tuple[str, str | None]]](default=list)
    reminders = peewee.IntegerField(default=0)
    # Turns taken, tasks created and missions started since a person last wrote to it.
    unattended = peewee.IntegerField(default=0)
    launched = peewee.IntegerField(default=0)
    spawned = peewee.IntegerField(default=0)
    outcome = peewee.TextField(null=True)
    error = peewee.TextField(null=True)
    started_at = TimeField[datetime]()
    ended_at = TimeField[datetime | None]()

    @property
    def in_turn(self) -> bool:
        return self.turn > self.concluded

    def agent(self) -> AgentRow:
        return AgentRow.by_id(self.agent_id)

    def project(self) -> ProjectRow | None:
        return None if self.project_id is None else ProjectRow.by_id(self.project_id)

    def ancestors(self) -> list[int]:
        """The missions that it came from, by a spawn or through its task. The nearest is first."""
        task = TaskRow.first(TaskRow.id == self.task_id)
        origin = task.head().launched_by if task else self.parent_id
        return [origin, *MissionRow.by_id(origin).ancestors()] if origin else []


class RunRow(Row):
    task_id = peewee.IntegerField(null=True)
    attempt = peewee.IntegerField()
    key = peewee.TextField()  # Names the run within its attempt, so that it happens once.
    kind = peewee.TextField()
    label = peewee.TextField()
    mission_id = peewee.IntegerField(null=True)
    started_at = TimeField[datetime]()
    ended_at = TimeField[datetime | None]()
    unconfined = peewee.BooleanField(default=False)  # Known once it has ended.
    traced = peewee.BooleanField(default=False)
    spooled = peewee.BooleanField(default=True)  # Its folder is still there.

    @property
    def turn(self) -> int:
        """For the run of a mission, whose key is `turn N`."""
        return int(self.key.split()[1])


def mission_numbered(id: int) -> MissionRow:
    if row := MissionRow.first(MissionRow.id == id):
        return row
    raise NotFound(f"There is no mission {id}.", Hint("See {}.", action("missions.list")))


def calling_mission(caller: Caller) -> MissionRow | None:
    return None if caller.mission_id is None else MissionRow.by_id(caller.mission_id)


def chains_of(caller: Caller) -> list[TaskRow]:
    """The heads of the chains that a mission works on, itself or for those that it came from."""
    if (own := calling_mission(caller)) is None:
        return []
    ids = [own.id, *own.ancestors()]
    worked_on = MissionRow.select(MissionRow.task_id).where(MissionRow.id.in_(ids))
    return [task.head() for task in TaskRow.where(TaskRow.id.in_(worked_on)) if task.in_chain]


def of_mission(arguments: Arguments) -> list[int | None]:
    return [mission_numbered(arguments["id"]).project_id]


def live_missions() -> list[MissionRow]:
    return MissionRow.having(ended_at=None)


def live_runs() -> list[RunRow]:
    return RunRow.having(ended_at=None)


def live_mission(task_id: int) -> MissionRow | None:
    return MissionRow.find(task_id=task_id, ended_at=None)


def live_run(task_id: int) -> RunRow | None:
    return RunRow.find(task_id=task_id, ended_at=None)
