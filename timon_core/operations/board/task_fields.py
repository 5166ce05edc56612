"""Making and changing tasks."""

from collections.abc import Sequence
from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.commands import git_is_installed
from timon_core.operations.board import attempts, halts, task_status
from timon_core.operations.board.dependencies import set_dependencies
from timon_core.operations.board.idea_progress import follow_work
from timon_core.operations.team import mode_limits
from timon_core.operations.team.agent_limits import check_pair, give_rights
from timon_core.operations.team.roles import project_awaiting
from timon_core.rules.access import escalation
from timon_core.rules.access.escalation import Rights
from timon_core.rules.access.permissions import require_person, require_project
from timon_core.rules.actions import TEXT, Hint, action, partial_action
from timon_core.rules.board import agent_task_limits, task_types
from timon_core.rules.board import tasks as rules
from timon_core.rules.board.halts import attempt_is_over
from timon_core.rules.board.task_types import Pipeline, TaskType
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput
from timon_core.rules.team import pools
from timon_core.store.board.attempts import works_of
from timon_core.store.board.ideas import idea_numbered
from timon_core.store.board.tasks import TaskRow, current_step
from timon_core.store.delivery.groups import group_merge_of
from timon_core.store.delivery.submissions import amend
from timon_core.store.delivery.worktrees import worktree_of
from timon_core.store.missions.missions import MissionRow, calling_mission, chains_of
from timon_core.store.team.agents import agent_named
from timon_core.store.team.projects import ProjectRow, project_named, which_project

_RUNNER = ("agent_id", "backend", "model")
# With these, a caller decides what is done, or with which rights.
_INSTRUCTING = {"title", "description", "agent", "permission_mode", "extra_skills"}


def create(
    tx: Transaction,
    type: TaskType,
    project: str | None,
    pipeline: Pipeline | None,
    depends_on: Sequence[int],
    fields: dict[str, Any],
) -> TaskRow:
    if awaited := project_awaiting(tx, fields.get("agent"), type, project):
        project, fields = awaited, fields | {"agent": None}
    owner = _owning_project(tx, type, project, fields.get("agent"))
    task = task_status.open_task(
        tx,
        **_type_columns(type, pipeline, owner),
        **_columns(tx, fields, None),
        **lineage(tx),
        project_id=owner.id if owner else None,
        account_id=tx.caller.account_id,
    )
    if depends_on or type == "merge":
        set_dependencies(tx, task, depends_on)
    _check_plan(tx, task)
    _check_fallback(tx, task)
    _check_pool(task)
    _check_holdable(task)
    return task


def update(tx: Transaction, task: TaskRow, fields: dict[str, Any], status: str | None) -> None:
    check_not_its_own(tx, task)
    names, idea_id, description = list(fields), task.todo_id, task.description
    if task.chain_id and "approval" in fields:
        update(tx, task.head(), {"approval": fields.pop("approval")}, None)
        names.remove("approval")
    was_held = task.approval
    runner = [getattr(task, name) for name in _RUNNER]
    if retyped := (type := fields.pop("type", task.type)) != task.type:
        _retype(tx, task, type)
    if "depends_on" in fields:
        set_dependencies(tx, task, fields.pop("depends_on"))
    if names:
        task_status.change(tx, task, **_columns(tx, fields, task))
        task_status.announce(tx, task, "task.updated", f"updated: {', '.join(names)}")
    if "permission_mode" in names and not tx.caller.is_mission:
        task.change(ceiling=None)
    if not _INSTRUCTING.isdisjoint(names):
        mode_limits.lower_task(tx, task)
    if task.description != description:
        _follow_description(tx, task)
    if task.approval != was_held:
        _follow_approval(tx, task)
    if "priority" in names and task.chain_id is None:
        for each in (*task.steps(), *TaskRow.having(attempt_of=task.id)):
            each.change(priority=task.priority)
    if task.project_id is None and task.agent_id is None:
        raise InvalidInput(f"Task #{task.id} has no project, so it needs an agent.", "Name one.")
    changed = runner != [getattr(task, name) for name in _RUNNER]
    if changed or retyped:
        _check_plan(tx, task)
    if "fallback_model" in fields:
        _check_fallback(tx, task)
    _check_pool(task)
    if task.todo_id != idea_id or retyped:
        follow_work(tx, idea_id)
        follow_work(tx, task.todo_id)
    if status is not None:
        _set_status(tx, task, status, changed=changed)


def _follow_description(tx: Transaction, task: TaskRow) -> None:
    """Work that was approved under another brief is reviewed again."""
    from timon_core.operations.board import approval, steering

    for work in works_of(task):
        work.change(description=task.description)
    steering.tell_of_new_description(tx, task)
    reads_it = any(step.type != "merge" and step.status in rules.OPEN for step in task.steps())
    is_written = task.lands and task.status == "DONE" and task.closed_order is None
    if is_written and not reads_it:
        amend(task.id, rebriefed=True)
        approval.admit_again(tx, task)


def _follow_approval(tx: Transaction, task: TaskRow) -> None:
    from timon_core.operations.board import approval

    if task.approval is None:
        require_person(tx.caller, "let work land that is held for a person")
    rules.check_not_landed(task.id, task.merged_sha)
    _check_holdable(task)
    if task.pipeline == "code-group" and (group := group_merge_of(task)):
        approval.admit_again(tx, group)
    approval.admit_again(tx, task)


def _check_holdable(task: TaskRow) -> None:
    if task.approval and (not task.lands or task.attempt_of):
        raise InvalidInput(
            f"Task #{task.id} lands nothing itself, so it cannot be held for approval.",
            f"Hold #{task.attempt_of}." if task.attempt_of else "Leave the approval out.",
        )


def check_not_its_own(tx: Transaction, task: TaskRow) -> None:
    own = {tx.caller.task_id, *(head.budget_id for head in chains_of(tx.caller))}
    agent_task_limits.check_editable(tx.caller, task.id, in_own_chain=task.budget_id in own)


def _type_columns(
    type: TaskType, pipeline: Pipeline | None, owner: ProjectRow | None
) -> dict[str, object]:
    task_types.check_feasible(
        type, pipeline, owner.record() if owner else None, has_git=git_is_installed()
    )
    in_repository = owner is not None and owner.git_dir is not None
    return {
        "type": type,
        "pipeline": (pipeline or "full") if type == "code" else None,
        "lands": task_types.needs_landing(type, in_repository=in_repository),
        "in_place": type == "code" and not in_repository,
    }


def _retype(tx: Transaction, task: TaskRow, type: TaskType) -> None:
    begun = task.status not in rules.OPEN or bool(task.run_by_id or worktree_of(task.id))
    task_types.check_retypable(
        task.id,
        (task.type, type),
        task.pipeline,
        begun=begun or bool(task.chain_id or task.undecided or task.attempt_of or task.planning),
        has_project=task.project_id is not None,
    )
    task_status.change(tx, task, **_type_columns(type, None, task.project()))
    _check_holdable(task)


def _columns(tx: Transaction, fields: dict[str, Any], task: TaskRow | None) -> dict[str, Any]:
    """A task's columns, from its fields as callers give them."""
    values = dict(fields)
    if "title" in values:
        values["title"] = values["title"].strip()
    if "agent" in values:
        agent = agent_named(name) if (name := values.pop("agent")) else None
        require_project(tx.caller, agent.project_id if agent else None)
        values["agent_id"] = agent.id if agent else None
    check_pair(tx, values, task)
    check_pair(tx, values, task, "fallback_")
    give_rights(tx, _rights(values), _rights(task.__data__ if task else {}))
    if values.get("start_at"):
        values["start_at"] = tx.settings.zoned(values["start_at"])
    if values.get("todo_id"):
        idea_numbered(tx.caller, values["todo_id"])
        if task is not None and task.chain_id is not None:
            raise InvalidInput(
                f"Task #{task.id} is only a step of a chain.", f"Link the idea to #{task.chain_id}."
            )
    group, series = (values.get(n, getattr(task, n, None)) for n in ("plan_group", "series"))
    if group and not series:
        raise InvalidInput(f"The group {group} is in no series.", "Give the task a series too.")
    return values


def _rights(values: dict[str, Any]) -> Rights:
    return Rights(
        mode=values.get("permission_mode"),
        tools=values.get("extra_allowed_tools", ()),
        skills=dict.fromkeys(values.get("extra_skills", ()), ()),
        mcp_servers=values.get("extra_mcp_servers", ()),
    )


def _check_plan(tx: Transaction, task: TaskRow) -> None:
    """The task's own model is refused at once if it can run nowhere. Other clashes make it wait."""
    from timon_core.operations.board.model_choice import Planner

    if task.model is not None and (clash := Planner(tx).plan(task).plan.runs_on.clash):
        raise InvalidInput(clash, "Give the backend that offers it too, or another model.")


def _check_fallback(tx: Transaction, task: TaskRow) -> None:
    """Or the user would learn only at a usage limit that it has none."""
    from timon_core.operations.board.model_choice import Planner

    if task.fallback_model is None:
        return
    fallback = Planner(tx).plan(task).plan.fallback
    lacking = f"The fallback model {task.fallback_model} has no fallback backend to run on."
    if problem := fallback.clash if fallback else lacking:
        raise InvalidInput(problem, "Give a fallback backend that offers it too.")


def _check_pool(task: TaskRow) -> None:
    if task.pool:
        in_repository = bool((project := task.project()) and project.git_dir)
        pools.check_travels(task.pool, in_repository=in_repository, pipeline=task.head().pipeline)


def _owning_project(
    tx: Transaction, type: TaskType, project: str | None, agent: str | None
) -> ProjectRow | None:
    """The project named, else the agent's, else the calling mission's."""
    if project is not None:
        return project_named(project)
    project_id = (agent_named(agent).project_id if agent else None) or tx.caller.project_id
    if project_id is not None:
        return ProjectRow.by_id(project_id)
    if agent is None or type not in ("chore", "research"):
        raise InvalidInput(f"This {type} task names no project.", which_project())
    return None


def lineage(tx: Transaction) -> dict[str, object]:
    """Which agent creates a task, on what it runs, and how far it is from a person."""
    if delegation := tx.caller.delegation:
        return {
            "ceiling": delegation.ceiling,
            "depth": delegation.depth,
            "causes": delegation.causes,
        }
    if (mission := calling_mission(tx.caller)) is None:
        return {}
    if (own := TaskRow.find("planning", id=[mission.task_id])) and own.planning:
        raise Forbidden(
            f"Task #{own.id} drafts a plan, on which a person decides.",
            "Make it a part of the plan.",
        )
    attempts = MissionRow.where(MissionRow.task_id == mission.task_id) if mission.task_id else []
    agent_task_limits.check_launch(
        mission.depth + 1, sum(each.launched for each in attempts or [mission])
    )
    mission.change(launched=mission.launched + 1)
    origin = {"launched_by": mission.id, "depth": mission.depth + 1, "causes": mission.causes}
    if escalation.may_choose_backend(tx.caller, mission.backend):
        origin |= {"creator_backend": mission.backend, "creator_model": mission.model}
    return origin | {"creator_id": mission.agent_id, "ceiling": mission.permission_mode}


def _set_status(tx: Transaction, task: TaskRow, status: str, *, changed: bool) -> None:
    """An update can only make a task pending. The other statuses need more than a word."""
    step = current_step(task.steps()) if status == "PENDING" and task.chain_id is None else None
    if step and (step.status == "BLOCKED" or step.taken_by) and task.status != "BLOCKED":
        task = step  # A head stands for its chain.
    if status == task.status and (status != "PENDING" or tx.caller.is_mission):
        return
    if status != "PENDING":
        cure = {
            "DONE": Hint("Close it with {}.", action("tasks.done", id=task.id)),
            "BLOCKED": Hint("Use {}.", partial_action("tasks.block", id=task.id, reason=TEXT)),
            "IN_PROGRESS": "Leave it PENDING, and run `timon run`.",
        }
        raise InvalidInput(f"An update cannot set the status {status}.", cure[status])
    if tx.caller.is_mission and task.status != "BLOCKED":
        raise Conflict(
            f"Task #{task.id} is {task.status}.", "An agent restarts only a blocked task."
        )
    if task.attempt_of and not halts.is_still_an_attempt(task):
        raise attempt_is_over(task.head_id, task.attempt_of)
    if task.status == "CANCELLED" and task.chain_id is None:
        halts.restart(tx, task)
    else:
        if not task.no_changes or task.released:
            rules.check_open(task.id, task.status)
        task_status.restart(tx, task, changed=changed)
    if task.undecided:
        attempts.restart(tx, task)
    follow_work(tx, task.todo_id)
