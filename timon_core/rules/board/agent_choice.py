"""Which agent runs a task, by its role."""

from collections.abc import Sequence

from timon_core.rules.errors import InvalidInput
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import Agent

MAIN_AGENT = "main"
ORCHESTRATOR = "orchestrator"
ROLE_OF_TYPE = {
    "code": "coder",
    "review": "reviewer",
    "merge": "merger",
    "doc": "docs",
    "chore": "worker",
    "research": "researcher",
}


def role_in_name(name: str) -> str | None:
    ending = name.rpartition(".")[2].lower()
    if ending == MAIN_AGENT:
        return ORCHESTRATOR
    return ending if ending in ROLE_OF_TYPE.values() else None


def is_orchestrator(agent: Agent) -> bool:
    return ORCHESTRATOR in (agent.role, role_in_name(agent.name))


@frozen
class Route:
    """`agent` is None when nobody holds the role: an agent called `name` has to be created."""

    agent: Agent | None
    name: str
    reason: str


def route(
    task_type: str,
    project: str,
    team: Sequence[Agent],
    *,
    assigned: Agent | None = None,
    pinned: Agent | None = None,
    creator_id: int | None = None,
) -> Route:
    """The pinned agent, else the assigned one if it fits, else the role's holder or a new one."""
    role = ROLE_OF_TYPE[task_type]
    if pinned is not None:
        return Route(pinned, pinned.name, f"the {role} role is pinned to {pinned.name}")
    if assigned is None:
        reason = f"holds the {role} role"
    elif is_orchestrator(assigned) or assigned.id == creator_id:
        reason = f"{assigned.name} is an orchestrator"
    elif assigned.project != project:
        reason = f"{assigned.name} is not an agent of {project}"
    elif assigned.role != role and assigned.role in ROLE_OF_TYPE.values():
        reason = f"{assigned.name} holds the {assigned.role} role"
    else:
        return Route(assigned, assigned.name, "assigned")
    holder = next((agent for agent in team if agent.role == role), None)
    return Route(holder, holder.name if holder else f"{project}.{role}", reason)


def check_runs(agent: Agent, task_type: str, project: str, *, pinned: bool) -> None:
    """For what makes tasks later, when nobody sees them go to another agent.

    An orchestrator hands its tasks on, and a pin is the project's own choice.
    """
    if pinned or is_orchestrator(agent):
        return
    if (found := route(task_type, project, (), assigned=agent)).agent is None:
        raise InvalidInput(
            f"{agent.name} would not run these {task_type} tasks: {found.reason}.",
            f"Name an agent of {project} that takes them, such as {found.name}, or change the "
            "project or the type of task.",
        )


def wants_docs_task(team: Sequence[Agent], *, pinned: bool) -> bool:
    """A docs agent that Timon made for a single task is no request for one after every merge."""
    return pinned or any(agent.role == "docs" and not agent.automatic for agent in team)


def project_in_name(name: str, task_type: str) -> str | None:
    """The project for which Timon would create an agent called `name` to run this type."""
    project, _, role = name.rpartition(".")
    return project if project and role == ROLE_OF_TYPE[task_type] else None
