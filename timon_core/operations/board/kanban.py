"""From tasks' rows to their tiles."""

from collections.abc import Sequence
from typing import Any, cast

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.why import explain
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE
from timon_core.rules.board.kanban import Neighbour, Tile
from timon_core.rules.board.tasks import Task
from timon_core.store.board.ideas import IdeaRow, visible_ideas
from timon_core.store.board.task_records import task_records
from timon_core.store.board.tasks import TaskRow
from timon_core.store.board.usage import used_by_tasks
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import AgentRow, agent_records
from timon_core.store.team.projects import within

_MOST_NEIGHBOURS = 20


def tiles(tx: Transaction, rows: Sequence[TaskRow], *, engine_running: bool) -> list[Tile]:
    tasks, live_work = task_records(rows), LiveWork(tx)
    missions = MissionRow.where(MissionRow.task_id.in_([task.id for task in tasks]))
    latest = {mission.task_id: mission for mission in missions}
    whys = {
        row.id: explain(live_work, row, engine_running=engine_running)
        for row in rows
        if row.closed_order is None or not row.released
    }
    plans = {id: why.plan for id, why in whys.items() if why.plan}
    names = {t.id: plans[t.id].agent if t.id in plans else t.run_by or t.agent for t in tasks}
    named = AgentRow.where(AgentRow.name.in_(set(names.values())))
    agents = {agent.name: agent for agent in agent_records(named)}
    carried = IdeaRow.id.in_([task.todo_id for task in tasks])
    ideas: dict[int | None, Any] = {
        idea.id: idea for idea in IdeaRow.where(carried, *visible_ideas(tx.caller))
    }
    neighbours = _neighbours(tx, tasks)
    used = used_by_tasks([row for row in rows if row.status == "IN_PROGRESS"])

    def listed(ids: Sequence[int]) -> tuple[Neighbour, ...]:
        return tuple(neighbours[id] for id in ids[:_MOST_NEIGHBOURS] if id in neighbours)

    def one(task: Task) -> Tile:
        runs_on = plans[task.id].runs_on if task.id in plans else latest.get(task.id)
        name, idea = names[task.id], ideas.get(task.todo_id)
        agent = agents.get(name or "")  # One that Timon will create does not exist yet.
        live = live_work.missions.get(task.id) or live_work.runs.get(task.id)
        since = live.started_at if live else task.updated_at
        return Tile(
            task=task,
            why=whys.get(task.id),
            agent=name,
            role=agent.role if agent else name and ROLE_OF_TYPE[task.type],
            icon_url=agent.icon_url if agent else None,
            backend=runs_on.backend if runs_on else None,
            model=runs_on.model if runs_on else None,
            mission_id=latest[task.id].id if task.id in latest else None,
            started_at=since if task.status == "IN_PROGRESS" else None,
            urgency=idea.urgency if idea else None,
            progress=idea.progress if idea else None,
            waits_on=listed(task.waiting_on),
            unblocks=listed(task.needed_by),
            used=used.get(task.id) if task.status == "IN_PROGRESS" else None,
        )

    return [one(task) for task in tasks]


def _neighbours(tx: Transaction, tasks: Sequence[Task]) -> dict[int, Neighbour]:
    lists = (ids for task in tasks for ids in (task.waiting_on, task.needed_by))
    wanted = TaskRow.id.in_({id for ids in lists for id in ids[:_MOST_NEIGHBOURS]})
    query = TaskRow.select(TaskRow.id, TaskRow.title, TaskRow.status)
    rows = cast(Any, query.where(wanted, *within(tx.caller, TaskRow.project_id)))
    return {row.id: Neighbour(id=row.id, title=row.title, status=row.status) for row in rows}
