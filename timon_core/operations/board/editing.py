"""Making, changing and deleting cards."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import lifecycle
from timon_core.rules import tasks as rules
from timon_core.rules.access import require_project
from timon_core.rules.dependencies import check_acyclic
from timon_core.rules.errors import Conflict, InvalidInput, some
from timon_core.rules.tasks import TaskType
from timon_core.store.agents import agent_named, backend_named
from timon_core.store.missions import live_mission, live_run
from timon_core.store.projects import ProjectRow, project_named, which_project
from timon_core.store.tasks import DependencyRow, TaskRow, dependents_of, task_numbered
from timon_core.store.worktrees import worktree_of


def columns(tx: Transaction, fields: dict[str, Any]) -> dict[str, Any]:
    """A task's columns, from its fields as callers give them."""
    values = dict(fields)
    if "title" in values:
        values["title"] = values["title"].strip()
    if "agent" in values:
        name = values.pop("agent")
        agent = agent_named(name) if name else None
        if agent is not None:
            require_project(tx.caller, agent.project_id)
        values["agent_id"] = agent and agent.id
    if values.get("backend"):
        values["backend"] = backend_named(values["backend"]).name
    if isinstance(values.get("start_at"), datetime):
        values["start_at"] = tx.settings.zoned(values["start_at"])
    return values


def owning_project(
    tx: Transaction, type: TaskType, project: str | None, agent: str | None
) -> ProjectRow | None:
    """The project named, else the calling mission's, else the agent's."""
    if project is not None:
        return project_named(project)
    project_id = tx.caller.project_id or (agent_named(agent).project_id if agent else None)
    if project_id is not None:
        return ProjectRow.by_id(project_id)
    if agent is None or type not in ("chore", "research"):
        raise InvalidInput(f"This {type} task names no project.", which_project())
    return None


def lineage(tx: Transaction) -> dict[str, int | None]:
    """Who launched a new task, and how many agents stand between it and a person."""
    launcher = tx.caller.task_id
    if launcher is None:
        return {}
    depth = TaskRow.by_id(launcher).depth + 1
    rules.check_launch(depth, TaskRow.select().where(TaskRow.launched_by == launcher).count())
    return {"launched_by": launcher, "depth": depth}


def set_dependencies(tx: Transaction, task: TaskRow, ids: Sequence[int]) -> None:
    needs = [task_numbered(id) for id in dict.fromkeys(ids)]
    if needs and task.chain_id is not None:
        raise InvalidInput(
            f"Task #{task.id} is a step in the chain of #{task.chain_id}, and takes no dependency.",
            "To hold it back, block it.",
        )
    for needed in needs:
        require_project(tx.caller, needed.project_id)
    # A step stands for its chain: a finished review or repair has not landed anything.
    heads = list(dict.fromkeys(needed.head_id for needed in needs))
    if task.id in heads or dependents_of([task.id]):
        check_acyclic(task.id, heads, _needs_of)
    DependencyRow.delete().where(DependencyRow.task_id == task.id).execute()
    if heads:
        DependencyRow.insert_many([{"task_id": task.id, "needs_id": id} for id in heads]).execute()


def _needs_of(task_id: int) -> list[int]:
    return [link.needs_id for link in DependencyRow.where(DependencyRow.task_id == task_id)]


def set_status(tx: Transaction, task: TaskRow, status: str, *, changed: bool) -> None:
    """An update can only make a task pending. The other statuses need more than a word."""
    if status != "PENDING":
        if status == task.status:
            return
        cure = {
            "DONE": f"Close it with `timon task done {task.id}`.",
            "BLOCKED": f"Use `timon task block {task.id} --reason TEXT`.",
            "IN_PROGRESS": "Leave it PENDING, and run `timon run`.",
        }
        raise InvalidInput(f"An update cannot set the status {status}.", cure[status])
    if tx.caller.is_mission and task.status != "BLOCKED":
        if task.status == "PENDING":
            return
        raise Conflict(
            f"Task #{task.id} is {task.status}.", "An agent restarts only a blocked task."
        )
    if not task.no_changes or task.released:
        rules.check_open(task.id, task.status)
    lifecycle.restart(tx, task, changed=changed)


def delete(tx: Transaction, task: TaskRow, *, chain: bool) -> list[int]:
    head, steps = task.head(), task.steps()
    if steps and not chain:
        raise Conflict(
            f"Task #{task.id} is part of a chain: {some(f'#{t.id}' for t in (head, *steps))}.",
            f"Delete them together with `timon task delete {head.id} --chain`.",
        )
    doomed = [*steps, head]
    ids = sorted(each.id for each in doomed)
    for each in doomed:
        if each.status == "IN_PROGRESS" or live_mission(each.id) or live_run(each.id):
            raise Conflict(
                f"Task #{each.id} is running.",
                f"Stop it first with `timon task block {each.id} --reason TEXT`.",
            )
    if waiting := dependents_of(ids):
        raise Conflict(
            f"Task #{head.id} is needed by {some(f'#{id}' for id in waiting)}.",
            f"Delete those first, or run `timon task update {waiting[0]} --clear depends_on`.",
        )
    worktree = worktree_of(head.id)
    if worktree is not None and worktree.state not in ("detached", "removed"):
        raise Conflict(
            f"Task #{head.id} still has a worktree, on {worktree.branch}.",
            f"Look it over, then run `timon worktree dispose {head.id}`. The branch is kept.",
        )
    for each in doomed:
        lifecycle.announce(tx, each, "task.deleted", f"deleted: {each.title}")
        each.delete_instance()
    return ids
