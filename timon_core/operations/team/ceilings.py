"""What an agent has instructed runs no higher than that agent, until a person sets its mode."""

from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.operations.team.choosing import giver_of
from timon_core.rules.escalation import is_above, lowest
from timon_core.store.agents import AgentRow
from timon_core.store.missions import MissionRow
from timon_core.store.tasks import TaskRow


def lower_agent(tx: Transaction, agent: AgentRow) -> None:
    """The caller has changed what this agent is told, or what work it gets."""
    own = giver_of(tx).own.mode
    if own is None or not is_above(lowest(agent.permission_mode, agent.ceiling), own):
        return
    agent.change(ceiling=own)
    _lower_missions(own, MissionRow.agent_id == agent.id)
    news = (
        f"Agent {agent.name} runs in {own}, like the agent that changed it. Look it over, then run "
        f"`timon agent update {agent.name} --permission-mode {agent.permission_mode}`"
    )
    tx.record("agent.lowered", news, project_id=agent.project_id, agent=agent.name)


def lower_task(tx: Transaction, task: TaskRow) -> None:
    """The caller has changed a brief, which every step of its chain may read."""
    if (own := giver_of(tx).own.mode) is not None:
        chain = [task.head(), *task.steps()]
        for each in chain:
            each.change(ceiling=lowest(own, each.ceiling))
        _lower_missions(own, MissionRow.task_id.in_([each.id for each in chain]))


def _lower_missions(mode: str, which: Any) -> None:
    """Any turn that is still to come would read the new words."""
    for mission in MissionRow.where(
        which, MissionRow.ended_at.is_null() | MissionRow.task_id.is_null()
    ):
        mission.change(permission_mode=lowest(mission.permission_mode, mode))
