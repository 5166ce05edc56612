"""The project that a command means when it names none: the one that holds the current folder."""

from pathlib import Path
from typing import Any

from timon_cli.commands import BOARD_WIDE, ONE_PROJECT, OUTSIDE_ANY
from timon_core import Forbidden, InvalidInput, NotFound, Timon
from timon_core.foundation.operation import Operation, Parameter


def project_parameter(operation: Operation) -> Parameter | None:
    """The parameter that the current folder may fill in."""
    if operation.project is None or operation.name in BOARD_WIDE:
        return None
    parameters = operation.parameters
    found = parameters.get("project") or parameters.get("slug")
    if found is None or found.clearable:
        return None
    # Among several bare words, there is no telling which one was left out.
    crowded = found.positional and sum(each.positional for each in parameters.values()) > 1
    return None if crowded else found


def lists_projects(operation: Operation) -> bool:
    """Whether it covers every project when it is given none. A view is then the one outside any."""
    only_one = operation.name in ONE_PROJECT | OUTSIDE_ANY or "view" in operation.parameters
    return operation.permission.endswith(":read") and not only_one


def project_here(timon: Timon, operation: Operation, arguments: dict[str, Any]) -> str | None:
    try:
        slug = timon.projects.find(cwd=str(Path.cwd())).slug
        # An agent or an idea that was named says more than the folder that one happens to be in.
        if (agent := arguments.get("agent")) and timon.agents.get(agent).project:
            return None
        if operation.name == "ideas.promote" and timon.ideas.get(arguments["id"]).project:
            return None
    except (NotFound, InvalidInput, FileNotFoundError):
        return None
    except Forbidden:  # A mission may not ask, and need not: the core knows its project.
        return None
    return slug
