"""Starting the tasks that are ready."""

import uuid

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import lifecycle
from timon_core.operations.board.floor import Floor
from timon_core.operations.team.agents import hire
from timon_core.rules.errors import NotFound
from timon_core.rules.routing import Choice, choose, route
from timon_core.store.agents import AgentRow, agent_records, backend_named
from timon_core.store.missions import MissionRow
from timon_core.store.tasks import TaskRow
from timon_core.store.worktrees import landing_of


def dispatch(session: Session) -> None:
    with session.writing() as tx:
        while task := Floor(tx).next_to_start():
            if task.type == "merge" and not landing_of(task.id).conflicts:
                lifecycle.start(tx, task, f"merges the work of #{task.chain_id}")
                continue
            try:
                _open_mission(tx, task)
            except NotFound as error:
                lifecycle.block(tx, task, str(error))


def _open_mission(tx: Transaction, task: TaskRow) -> None:
    agent, reason = _agent_for(tx, task)
    levels = [Choice(task.backend, task.model), Choice(agent.backend, agent.model)]
    name, model = choose(levels, tx.settings.default_backend)
    backend = backend_named(name).name
    MissionRow.create(
        task_id=task.id,
        project_id=task.project_id,
        agent_id=agent.id,
        account_id=task.account_id,
        backend=backend,
        model=model,
        session_id=str(uuid.uuid4()),
        started_at=tx.now,
    )
    task.change(run_by_id=agent.id, run_by_reason=reason)
    rerouted = f" ({reason})" if task.agent_id not in (None, agent.id) else ""
    lifecycle.start(tx, task, f"started by {agent.name}{rerouted} on {backend}: {task.title}")


def _agent_for(tx: Transaction, task: TaskRow) -> tuple[AgentRow, str]:
    project = task.project()
    assigned = AgentRow.by_id(task.agent_id) if task.agent_id else None
    if project is None:
        if assigned is None:
            raise NotFound("It has neither a project nor an agent.", "Give it an agent.")
        return assigned, "assigned"
    team = agent_records(AgentRow.where(AgentRow.project_id == project.id))
    found = route(task.type, project.slug, assigned.record() if assigned else None, team)
    agent = AgentRow.by_id(found.agent.id) if found.agent else hire(tx, project, found.role)
    return agent, found.reason
