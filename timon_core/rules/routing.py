"""Who runs a task, and on which model."""

from collections.abc import Sequence

from attrs import frozen

from timon_core.rules.agents import Agent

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
    return ending if ending in ROLE_OF_TYPE.values() else None


@frozen
class Route:
    """`agent` is None when nobody holds the role, and its agent has to be created."""

    agent: Agent | None
    role: str
    reason: str


def route(
    task_type: str, project: str | None, assigned: Agent | None, team: Sequence[Agent]
) -> Route:
    """The assigned agent if it fits, else the holder of the type's role, else a new agent."""
    role = ROLE_OF_TYPE[task_type]
    if assigned is None:
        reason = f"holds the {role} role"
    elif assigned.project != project:
        reason = f"{assigned.name} is not an agent of {project}"
    elif project is not None and assigned.role != role and assigned.role in ROLE_OF_TYPE.values():
        reason = f"{assigned.name} holds the {assigned.role} role"
    else:
        return Route(assigned, role, "assigned")
    return Route(next((agent for agent in team if agent.role == role), None), role, reason)


@frozen
class Choice:
    backend: str | None
    model: str | None


def choose(levels: Sequence[Choice], default_backend: str) -> tuple[str, str | None]:
    """Each level fills what those before it left empty. A model stays with its own backend."""
    backend = next((level.backend for level in levels if level.backend), default_backend)
    fitting = (level.model for level in levels if level.backend in (None, backend))
    return backend, next(filter(None, fitting), None)
