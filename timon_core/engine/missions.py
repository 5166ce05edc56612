"""Seeing a mission through: preparation, its turns, and what their ending means for the task."""

from timon_core.backends import driver_for
from timon_core.backends.driver import Output
from timon_core.engine.launch import turn_command
from timon_core.engine.preparation import prepare
from timon_core.engine.step import Ran, Step
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import lifecycle
from timon_core.operations.missions.runs import end_mission
from timon_core.rules import retries
from timon_core.rules.agents import Backend
from timon_core.rules.turns import Ending
from timon_core.store.agents import AgentRow
from timon_core.store.backends import ClosureRow, all_backends, backend_named
from timon_core.store.missions import MissionRow
from timon_core.store.tasks import TaskRow


def conduct(step: Step, mission: MissionRow) -> None:
    if mission.turn == 0:
        if not prepare(step):
            return
        with step.writing():
            mission.change(turn=1)
    with step.reading():
        agent, backend = AgentRow.by_id(mission.agent_id), backend_named(mission.backend)
    ran = step.run(
        f"turn {mission.turn}",
        f"{agent.name} on {backend.name}{', reminded' if mission.turn > 1 else ''}",
        lambda job: turn_command(step, mission, job),
        mission_id=mission.id,
    )
    ending = _ending(backend, ran)
    with step.writing() as (tx, task):
        mission = MissionRow.by_id(mission.id)
        if ending.cost_usd is not None:
            mission.change(cost_usd=ending.cost_usd)
        exit_closes = backend.closes_on_exit and task.type != "review"
        if exit_closes and ending.kind == "finished" and not mission.closed_task:
            mission.change(closed_task=True)
            lifecycle.finish(tx, task, comment=ending.answer or None)
        _conclude(tx, task, mission, ending)


def _ending(backend: Backend, ran: Ran) -> Ending:
    if ran.exit.cause != "exited":
        return Ending("crashed", f"The agent {ran.exit}. {ran.job.tail()}".strip())
    lines = (line for line, _ in ran.job.lines())
    return driver_for(backend).ending(Output(ran.exit.code, lines, ran.job.tail()))


def _conclude(tx: Transaction, task: TaskRow, mission: MissionRow, ending: Ending) -> None:
    match retries.after_turn(
        ending,
        closed=mission.closed_task,
        turn=mission.turn,
        backend_closed=all_backends(tx.now)[mission.backend].closed_until is not None,
        earlier=[each.outcome for each in MissionRow.where(MissionRow.task_id == task.id)],
    ):
        case "complete":
            end_mission(tx, mission, "completed")
        case "remind":
            mission.change(turn=mission.turn + 1)
            lifecycle.announce(tx, task, "task.reminded", "was left open; its agent is reminded")
        case "defer":
            end_mission(tx, mission, "deferred", ending.error)
            until = tx.now + retries.reopens_in(ending)
            ClosureRow.insert(backend=mission.backend, until=until).on_conflict_replace().execute()
            lifecycle.requeue(tx, task, setback=f"It met a usage limit on {mission.backend}.")
            news = f"met a usage limit: {mission.backend} reopens at {lifecycle.clock_time(until)}"
            lifecycle.announce(tx, task, "task.deferred", news, retry_at=until.isoformat())
        case "excuse":
            end_mission(tx, mission, "excused", ending.error)
            lifecycle.requeue(tx, task, setback=ending.error)
            news = f"stopped while {mission.backend} is out of quota; no failure is counted"
            lifecycle.announce(tx, task, "task.deferred", news)
        case "fail":
            error = ending.error or "The agent ended without closing its task, though reminded."
            end_mission(tx, mission, "failed", error)
            lifecycle.fail(tx, task, error)
