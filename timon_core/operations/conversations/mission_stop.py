"""Stopping missions so that nothing restarts by itself. Nothing is deleted."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.live_work import LiveWork, needs_an_agent
from timon_core.operations.missions import conversation_outcomes
from timon_core.rules.actions import Hint, action
from timon_core.rules.conversations import conversation_access
from timon_core.rules.conversations.conversations import ScopeStopped
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.projects import PauseRow, ProjectRow, within


def kill(tx: Transaction, mission: MissionRow) -> None:
    """With the missions that it started, which would work for nobody. Its tasks go on."""
    reason = f"{tx.caller.name} has stopped it."
    if mission.task_id is None:
        conversation_outcomes.stop(tx, mission, reason)
    elif mission.ended_at is None:
        task = TaskRow.by_id(mission.task_id)
        if task.status == "IN_PROGRESS":
            task_status.block(tx, task, reason)
        else:
            task_status.overtake(tx, task)
    for child in MissionRow.where(MissionRow.parent_id == mission.id):
        kill(tx, child)


def stop_project(tx: Transaction, project: ProjectRow) -> ScopeStopped:
    """A pause holds its tasks and its conversations' wake-ups alike."""
    if not PauseRow.first(PauseRow.project_id == project.id):
        PauseRow.create(project_id=project.id)
        tx.record("queue.paused", f"Paused {project.slug}", project_id=project.id)
    live_work = LiveWork(tx)
    tasks = [task for task in live_work.tasks.values() if task.project_id == project.id]
    running = [task for task in tasks if task.status == "IN_PROGRESS" and not _is_own(tx, task)]
    talking = [each for each in live_work.conversations.values() if each.project_id == project.id]
    for task in running:
        task_status.interrupt(tx, task)
    return ScopeStopped(
        mission_ids=_stop_all(tx, talking),
        task_ids=tuple(sorted(task.id for task in running)),
        hint=Hint("Run {} to let its tasks go on.", action("queue.resume", project=project.slug)),
    )


def stop_agent(tx: Transaction, agent: AgentRow) -> ScopeStopped:
    """No pause names an agent, so the tasks that it runs or would run are blocked."""
    live_work, seen = LiveWork(tx), within(tx.caller, TaskRow.project_id)
    running = [id for id, mission in live_work.missions.items() if mission.agent_id == agent.id]
    tasks = TaskRow.where(TaskRow.id.in_(running), TaskRow.status == "IN_PROGRESS", *seen)
    tasks += [
        task
        for task in TaskRow.where(TaskRow.status == "PENDING", *seen)
        if needs_an_agent(task) and live_work.planner.plan(task).route.name == agent.name
    ]
    tasks = [task for task in tasks if not _is_own(tx, task)]
    for task in tasks:
        task_status.block(tx, task, f"{tx.caller.name} has stopped all work of {agent.name}.")
    talks = MissionRow.where(MissionRow.agent_id == agent.id, MissionRow.task_id.is_null())
    return ScopeStopped(
        mission_ids=_stop_all(tx, talks),
        task_ids=tuple(sorted(task.id for task in tasks)),
        hint="Wake a conversation with `timon mission send ID --message TEXT`, and restart a task "
        "with `timon task update ID --status PENDING`.",
    )


def _is_own(tx: Transaction, task: TaskRow) -> bool:
    return task.id == tx.caller.task_id


def _stop_all(tx: Transaction, missions: list[MissionRow]) -> tuple[int, ...]:
    """Gives those that were at work. The caller's own is left to report."""
    caller = tx.caller
    others = [each for each in missions if each.id != caller.mission_id]
    stopped = [each for each in others if conversation_access.may_read(caller, each.account_id)]
    at_work = tuple(sorted(each.id for each in stopped if each.ended_at is None))
    for mission in stopped:
        conversation_outcomes.stop(tx, mission, f"{caller.name} has stopped it.")
    return at_work
