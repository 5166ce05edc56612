"""Starting the tasks that are ready."""

from timon_core.engine.board.budgets import tell_of_caps
from timon_core.engine.missions.resumed_sessions import carry_on
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.live_work import LiveWork, needs_an_agent
from timon_core.operations.board.model_choice import Planner
from timon_core.operations.delivery import attempt_picking
from timon_core.operations.missions import transcripts
from timon_core.operations.team.agent_fields import hire
from timon_core.rules.access.escalation import lowest
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE
from timon_core.rules.board.model_choice import Pick
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import AgentRow


def dispatch_one(session: Session, id: int) -> None:
    """For a task that is in no chain."""
    with session.writing() as tx:
        live_work, task = LiveWork(tx), TaskRow.find(id=id, status="PENDING")
        if task and not live_work.wait_of(task):
            _open_mission(tx, task, live_work.planner)


def dispatch(session: Session) -> None:
    with session.writing(durable=False) as tx:  # Each step commits before it starts anything.
        while task := (live_work := LiveWork(tx)).next_to_start():
            if task.undecided and not live_work.wait_of(task):
                attempt_picking.proceed(tx, task)
                tx.home.wake_engine()  # It may have voided the other attempts.
            elif not needs_an_agent(task):
                task_status.start(tx, task, f"is at the gate: {task.title}")
            elif spent := live_work.totals.spent_for(task):
                tell_of_caps(tx, task, spent)
            else:
                _open_mission(tx, task, live_work.planner)


def _open_mission(tx: Transaction, task: TaskRow, planner: Planner) -> None:
    route, plan = planner.plan(task)
    pick = planner.pick(task, plan)
    assert isinstance(pick, Pick), "The task is ready."
    if route.agent is None:
        inherited = {"backend": task.creator_backend, "model": task.creator_model}
        agent = hire(tx, route.name, ROLE_OF_TYPE[task.type], task.project_id, **inherited)
    else:
        agent = AgentRow.by_id(route.agent.id)
    project = task.project()
    wanted = task.permission_mode or agent.permission_mode
    mode = lowest(wanted, agent.ceiling, task.ceiling)
    mission = MissionRow.create(
        title=task.title,
        task_id=task.id,
        depth=task.depth,
        causes=task.causes,
        project_id=task.project_id,
        agent_id=agent.id,
        account_id=task.account_id,
        backend=pick.backend,
        model=pick.model,
        pool=plan.pool,
        permission_mode=mode,
        grants=[
            *(project.allow if project else ()),
            *agent.allowed_tools,
            *task.extra_allowed_tools,
        ],
        extra_skills=task.extra_skills,
        extra_mcp_servers=task.extra_mcp_servers,
        started_at=tx.now,
    )
    transcripts.note_brief(tx, mission, f"Task #{task.id}: {task.title}\n\n{task.description}")
    task.change(run_by_id=agent.id, run_by_reason=route.reason)
    who = agent.name if task.agent_id in (None, agent.id) else f"{agent.name} ({route.reason})"
    on = f"{pick.backend} {pick.model}" if pick.model else pick.backend
    if pick is plan.fallback:
        on += " (its fallback)"
    if plan.pool:
        on += f" in the pool {plan.pool}"
    if mode != wanted:
        on += f", in {mode} like the agent that instructed it"
    if carry_on(tx.home, task, mission):
        on += ", in its earlier session"
    task_status.start(tx, task, f"started by {who} on {on}: {task.title}")
