"""What an agent has instructed runs no higher than that agent, until a person sets its mode."""

from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.operations.team.agent_limits import giver_of
from timon_core.rules.access.escalation import check_rewriter, is_above, lowest
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import AgentRow


def lower_agent(tx: Transaction, agent: AgentRow) -> None:
    """The caller has changed what this agent is told, or what work it gets."""
    if (own := giver_of(tx).own.mode) is None:
        return
    _lower_missions(tx, own, MissionRow.agent_id == agent.id)
    if not is_above(lowest(agent.permission_mode, agent.ceiling), own):
        return
    agent.change(ceiling=own)
    news = (
        f"Agent {agent.name} runs in {own}, like the agent that changed it. Look it over, then run "
        f"`timon agent update {agent.name} --permission-mode {agent.permission_mode}`"
    )
    tx.record("agent.lowered", news, project_id=agent.project_id, agent=agent.name)


def lower_task(tx: Transaction, task: TaskRow) -> None:
    """The caller has changed a brief, which every step of its chain may read."""
    check_rewriter(tx.caller, task.id, task.account_id)
    if (own := giver_of(tx).own.mode) is not None:
        chain = [task.head(), *task.steps(), *TaskRow.having(attempt_of=task.head_id)]
        for each in chain:
            each.change(ceiling=lowest(own, each.ceiling))
        _lower_missions(tx, own, MissionRow.task_id.in_([each.id for each in chain]))


def lower_mission(tx: Transaction, mission: MissionRow) -> None:
    if (own := giver_of(tx).own.mode) is not None:
        _lower_missions(tx, own, MissionRow.id == mission.id)


def _lower_missions(tx: Transaction, mode: str, which: Any) -> None:
    """Any turn that is still to come would read the new words."""
    may_go_on = MissionRow.ended_at.is_null() | MissionRow.task_id.is_null()
    for each in MissionRow.where(which, may_go_on):
        if is_above(each.permission_mode, mode):
            each.change(permission_mode=mode)
            news = f"Mission {each.id} goes on in {mode}, like the agent that instructed it"
            tx.record("mission.lowered", news, project_id=each.project_id, task_id=each.task_id)
