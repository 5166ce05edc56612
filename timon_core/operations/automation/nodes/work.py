"""Nodes that put an agent to work."""

from functools import partial
from typing import Any, get_args

from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation.nodes.kind import Again, Kind, Leave, Move, Settings, Walk
from timon_core.operations.board import blocking
from timon_core.operations.board.tasks import Tasks
from timon_core.operations.conversations import mission_stop
from timon_core.operations.conversations.new_missions import address, open_conversation
from timon_core.operations.missions import transcripts
from timon_core.operations.team.roles import check_runs
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import templates
from timon_core.rules.automation.workflows.definitions import NodePort, NodeSetting, NodeType
from timon_core.rules.automation.workflows.runs import LARGEST_VALUE, MOST_WORK
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.errors import Conflict, InvalidInput, some
from timon_core.rules.values import clip
from timon_core.store.automation.workflows import VisitRow
from timon_core.store.board.tasks import IS_OPEN, TaskRow, current_step
from timon_core.store.missions.missions import MissionRow
from timon_core.store.missions.transcripts import last_answer
from timon_core.store.team.agents import agent_named
from timon_core.store.team.projects import project_named

_PROJECT = NodeSetting("project", "name", "The project. By default, the workflow's.")


class Agent(Kind):
    type = NodeType(
        name="agent",
        description="Asks an agent, in the project's own folder and with no review. Its output "
        "is what the agent gives to workflow_node_done, or else its answer.",
        settings=(
            NodeSetting("agent", "name", "Who is asked.", default="main"),
            NodeSetting("prompt", "text", "What is asked.", required=True, places=True),
            NodeSetting("routes", "names", "More ports, of which the agent picks one.", default=()),
            NodeSetting(
                "continues", "name", "An earlier agent node, whose conversation takes this one too."
            ),
            _PROJECT,
        ),
        ports=(
            NodePort("done", "It has answered."),
            NodePort("failed", "It crashed, gave up, or picked no route.", failure=True),
        ),
    )

    def check(self, settings: Settings) -> None:
        ports = [*settings["routes"], *(port.name for port in self.type.ports)]
        for route in {each for each in ports if ports.count(each) > 1}:
            raise InvalidInput(f"It has the port {route} already.", "Take it out of routes.")

    def reads(self, settings: Settings) -> list[str]:
        return [f"nodes.{settings['continues']}.output"] if settings["continues"] else []

    def reread(self, settings: Settings, old: str, new: str) -> dict[str, Any]:
        return {"continues": new} if settings["continues"] == old else {}

    def admit(self, tx: Transaction, settings: Settings, project: str | None) -> None:
        _admit_names(tx, settings)

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        _check_allowance(walk)
        held = VisitRow.node_id == (settings["continues"] or ""), VisitRow.mission_id.is_null(False)
        with walk.acting.writing() as tx:
            _admit_names(tx, settings)
            if earlier := walk.visits(*held):
                mission = MissionRow.by_id(earlier[-1].mission_id)
            else:
                project = settings["project"] or walk.project
                mission = open_conversation(
                    tx,
                    agent_named(settings["agent"]),
                    title=f"{walk.slug}, run {walk.run.id}: {visit.node_id}",
                    project_id=project_named(project).id if project else None,
                )
            address(tx, mission, f"{walk.brief(settings['prompt'])}\n\n{_duty(visit, settings)}")
        visit.change(mission_id=mission.id)
        return None

    def look(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        """Its turn has ended, so the next node finds the folder as the agent left it."""
        mission = MissionRow.by_id(visit.mission_id)
        if visit.route is not None:
            gave_up = f"The agent gave up: {templates.as_text(visit.output)}"
            return Leave(visit.route, visit.output, gave_up if visit.route == "failed" else None)
        if mission.outcome == "failed":
            return Leave("failed", note=f"Mission {mission.id} has failed: {mission.error}")
        said = last_answer(mission.id)
        answer = clip(said.text, LARGEST_VALUE) if said and said.turn == mission.turn else ""
        if not settings["routes"]:
            return Leave("done", answer.strip())
        if visit.attempts:
            return Leave(
                "failed", answer, f"Mission {mission.id} picked no route, though reminded."
            )
        return Again(partial(_remind, walk.tx, visit, mission, settings))

    def needs(self, visit: VisitRow) -> tuple[str, str] | None:
        if (mission := MissionRow.by_id(visit.mission_id)).outcome != "stopped":
            return None
        return f"Mission {mission.id} was stopped.", Hint(
            "Run {} or {}.",
            action("missions.send", id=mission.id, message="Go on"),
            action("workflows.cancel", run_id=visit.run_id),
        )

    def abandon(self, walk: Walk, visit: VisitRow, reason: str) -> None:
        mission_stop.kill(walk.tx, MissionRow.by_id(visit.mission_id))


def _duty(visit: VisitRow, settings: Settings) -> str:
    routes = settings["routes"]
    place = f"You are the node {visit.node_id} of workflow run {visit.run_id}."
    tool = "the tool workflow_node_done (or `timon workflow node done --route R --output TEXT`)"
    if routes:
        return (
            f"{place} Before your turn ends, call {tool} with your output and one of the routes "
            f"{some(routes)}. If you cannot do the work, take the route failed."
        )
    return (
        f"{place} Your last message is its output. If you cannot do the work, call {tool} with the "
        "route failed."
    )


def _remind(tx: Transaction, visit: VisitRow, mission: MissionRow, settings: Settings) -> None:
    visit.change(attempts=1)
    transcripts.tell(tx, mission, f"Your node is still open. {_duty(visit, settings)}")


class Task(Kind):
    type = NodeType(
        name="task",
        description="Puts a task on the board, and waits until it has landed or is otherwise "
        "over. Its output has `task_id`, `summary`, `comment` and `merged_sha`.",
        settings=(
            NodeSetting("title", "line", "The task's title.", required=True, places=True),
            NodeSetting("description", "text", "Its brief.", places=True),
            NodeSetting(
                "type",
                "choice",
                "The kind of work.",
                default="code",
                choices=tuple(each for each in get_args(TaskType) if each != "merge"),
            ),
            NodeSetting("agent", "name", "Who runs it. By default, the holder of the role."),
            NodeSetting("priority", "number", "5 is urgent.", default=3, most=5),
            _PROJECT,
        ),
        ports=(
            NodePort("done", "It is over."),
            NodePort(
                "failed",
                "It is deleted or blocked. With no edge here, a blocked task is waited for.",
                failure=True,
            ),
        ),
    )

    def admit(self, tx: Transaction, settings: Settings, project: str | None) -> None:
        _admit_names(tx, settings)
        if not (project or settings["project"] or settings["agent"]):
            raise InvalidInput(
                "Its task would have no project.", "Give one to the node, or to the workflow."
            )
        if settings["agent"]:
            slug = settings["project"] or project
            project_id = project_named(slug).id if slug else None
            check_runs(agent_named(settings["agent"]), settings["type"], project_id)

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        _check_allowance(walk)
        task = Tasks(walk.acting).create(
            title=templates.one_line(walk.fill(settings["title"])) or visit.node_id,
            description=walk.brief(settings["description"] or ""),
            type=settings["type"],
            project=settings["project"] or walk.project,
            agent=settings["agent"],
            priority=settings["priority"],
        )
        visit.change(task_id=task.id)
        return None

    def look(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        if (task := TaskRow.first(TaskRow.id == visit.task_id)) is None:
            return Leave("failed", note=f"Task #{visit.task_id} was deleted.")
        output = {"task_id": task.id, "summary": task.summary, "merged_sha": task.merged_sha}
        output["comment"] = task.comment and clip(task.comment, 20_000)
        if task.status == "CANCELLED":
            return Leave("failed", output, f"Task #{task.id} was cancelled.")
        if not TaskRow.first(TaskRow.id == task.id, IS_OPEN):
            return Leave("done", output)
        blocked = [step for step in (task, *task.steps()) if step.status == "BLOCKED"]
        if blocked and walk.definition.targets(visit.node_id, "failed"):
            why = f"Task #{blocked[0].id} is blocked: {blocked[0].blocked_reason}"
            return Leave("failed", output, why)
        return None

    def abandon(self, walk: Walk, visit: VisitRow, reason: str) -> None:
        """Blocked, so that it spends no more and loses nothing."""
        if task := TaskRow.first(TaskRow.id == visit.task_id, IS_OPEN):
            step = current_step(task.steps()) or task
            if step.status in ("PENDING", "IN_PROGRESS") or step.follow_up:
                blocking.block(walk.tx, task, reason)


def _admit_names(tx: Transaction, settings: Settings) -> None:
    if settings["agent"]:
        require_project(tx.caller, agent_named(settings["agent"]).project_id)
    if settings["project"]:
        require_project(tx.caller, project_named(settings["project"]).id)


def _check_allowance(walk: Walk) -> None:
    started = VisitRow.task_id.is_null(False) | VisitRow.mission_id.is_null(False)
    if len(walk.visits(started)) >= MOST_WORK:
        raise Conflict(
            f"The run has started {MOST_WORK} agents and tasks, which is the limit.",
            "Give its loops fewer rounds.",
        )
