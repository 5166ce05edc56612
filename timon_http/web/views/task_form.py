"""The task form, and the parts of it that follow what is chosen."""

import contextlib
import secrets
from collections.abc import Sequence
from typing import get_args

from timon_core import Timon, TimonError
from timon_core.rules.board import attachments as files
from timon_core.rules.board import attempts
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.board.tasks import Task
from timon_http.web.view import Names
from timon_http.web.views import lookups

_CANDIDATES = 30


FILE_LIMITS = {
    "extensions": files.EXTENSIONS,
    "file": files.MAX_FILE,
    "files": files.MAX_FILES,
    "total": files.MAX_TOTAL,
}


def form(timon: Timon, *, id: int = 0, project: str = "", agent: str = "") -> Names:
    task = timon.tasks.get(id) if id else None
    projects, slug = lookups.projects(timon, project)
    if agent and not slug:
        slug = timon.agents.get(agent).project
    if len(projects) == 1:
        slug = projects[0]
    return {
        "task": task,
        "detachable": task is not None and _is_detachable(timon, task),
        "projects": projects,
        "project": task.project if task else slug,
        "agent": task.agent if task else agent,
        "skills": {skill.id: skill.description for skill in timon.skills.list().items},
        "servers": {server.name: server.type for server in timon.mcp_servers.list().items},
        "types": get_args(TaskType),
        "key": secrets.token_hex(16),  # A form that is sent twice makes one task.
        "limits": FILE_LIMITS,
    }


def _is_detachable(timon: Timon, task: Task) -> bool:
    if task.branch and task.status in ("PENDING", "BLOCKED"):
        with contextlib.suppress(TimonError):  # A repository that is gone must not shut the form.
            return timon.worktrees.info(task.id).path is not None
    return False


def execution(
    timon: Timon, *, id: int = 0, project: str = "", type: TaskType = "code", agent: str = ""
) -> Names:
    task = timon.tasks.get(id) if id else None
    agents = [
        each
        for each in lookups.every(timon.agents.list)
        if each.project == (project or None) or each.name == agent
    ]
    inherited = None
    if project or agent:
        inherited = timon.board.plan(
            project=project or None, type=type, agent=agent or None, like=id or None
        )
    return {
        "task": task,
        "type": type,
        "agent": agent,
        "agents": agents,
        "inherited": inherited,
        "most_attempts": attempts.MOST,
        "backends": lookups.backends(timon, keeping=task.backend if task else None),
    }


def model_picker(timon: Timon, *, id: int = 0) -> Names:
    task = timon.tasks.get(id)
    return execution(
        timon, id=id, project=task.project or "", type=task.type, agent=task.agent or ""
    )


def dependencies(
    timon: Timon, *, id: int = 0, chosen: Sequence[int] = (), search: str = ""
) -> Names:
    """Those chosen stay in view, whatever the filter."""
    found = timon.tasks.list(search=search[:500], fold=True, limit=_CANDIDATES)
    tasks = {task.id: task for task in found.items if task.id != id}
    others = lookups.readable(timon, (each for each in chosen if each not in tasks))
    return {
        "tasks": [*others, *tasks.values()],
        "chosen": chosen,
        "unseen": set(chosen) - {*tasks, *(task.id for task in others)},
        "search": search,
        "more": found.next_cursor is not None,
    }


def attachments(timon: Timon, *, id: int = 0) -> Names:
    return {"files": timon.tasks.get(id).attachments}
