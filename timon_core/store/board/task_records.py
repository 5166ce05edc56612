"""Tasks as callers see them: rows, with all that is joined to them or follows from them."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast

from timon_core.rules.board.attempts import Attempt, under_way
from timon_core.rules.board.tasks import Delivery, Task
from timon_core.store.board.attachments import attachments_of
from timon_core.store.board.attempts import attempts_by_head
from timon_core.store.board.tasks import DependencyRow, TaskRow, current_step
from timon_core.store.delivery.landings import LandingRow
from timon_core.store.delivery.queue_entries import EntryRow
from timon_core.store.delivery.submissions import SubmissionRow
from timon_core.store.delivery.worktrees import WorktreeRow
from timon_core.store.forges.issues import IssueRow
from timon_core.store.forges.pulls import PullRow
from timon_core.store.team.agents import agent_names
from timon_core.store.team.projects import ProjectRow, slugs
from timon_core.store.team.teams import Team

_STAGES: dict[str, Delivery] = {"review": "reviewing", "merge": "merging"}


def task_record(row: TaskRow) -> Task:
    return task_records([row])[0]


def task_records(rows: Sequence[TaskRow]) -> list[Task]:
    """The number of queries does not grow with the page."""
    ids = [row.id for row in rows]
    routed = [row.project_id for row in rows if _is_yet_to_be_routed(row)]
    teams = {project.id: Team(project) for project in ProjectRow.having(id=routed)}
    projects = slugs({row.project_id for row in rows} - teams.keys())
    projects |= {id: team.project.slug for id, team in teams.items()}
    agents = agent_names(id for row in rows for id in (row.agent_id, row.run_by_id))
    worktrees = WorktreeRow.having(task_id=[row.head_id for row in rows])
    branches = {worktree.task_id: worktree.branch for worktree in worktrees}
    links = DependencyRow.having(task_id=ids)
    needs = _grouped([(link.task_id, link.needs_id) for link in links])
    needed_by = _grouped([(k.needs_id, k.task_id) for k in DependencyRow.having(needs_id=ids)])
    needed = TaskRow.having("released", id=[link.needs_id for link in links])
    unreleased = {row.id for row in needed if not row.released}
    in_chains = TaskRow.having(
        "chain_id", "type", "status", "commit", "follow_up", "taken_by", chain_id=ids
    )
    steps = _grouped([(step.chain_id, step) for step in in_chains])
    merges = {each.id: each.head_id for each in (*rows, *in_chains) if each.type == "merge"}
    entries = EntryRow.having("task_id", "link", "hold", task_id=merges)
    requests = {id: row.link for row in entries for id in (row.task_id, merges[row.task_id])}
    heads = [row.head_id for row in rows if requests.get(row.id)]
    pulls = {p.task_id: p for p in PullRow.having("task_id", "state", "ci", task_id=heads)}
    issues = {each.task_id: each.link for each in IssueRow.having("task_id", "link", task_id=ids)}
    held = {merges[row.task_id] for row in entries if row.hold_kind == "awaiting_approval"}
    landed = LandingRow.having(task_id=[row.id for row in rows if row.merged_sha])
    landings = {landing.task_id: landing for landing in landed}
    submitted = [row.id for row in rows if row.id in branches or row.type == "merge"]
    flags = {each.task_id: each.found for each in SubmissionRow.having(task_id=submitted)}
    attempts = attempts_by_head(ids)
    saved = {worktree.task_id: worktree.saved for worktree in worktrees}
    files = _grouped([(each.task_id, each) for each in attachments_of(ids)])

    def one(row: TaskRow) -> Task:
        run_by, reason = agents.get(row.run_by_id), row.run_by_reason
        if _is_yet_to_be_routed(row):
            route = teams[cast(int, row.project_id)].route(row.type, row.agent_id, row.creator_id)
            run_by, reason = route.name, route.reason
        step, landing = current_step(steps[row.id]), landings.get(row.id)
        is_there = landing is not None and not landing.dropped
        pull = pulls.get(row.head_id) if requests.get(row.id) else None
        return Task(
            id=row.id,
            title=row.title,
            description=row.description,
            type=cast(Any, row.type),
            status=row.status,
            delivery=_delivery(row, step, landing, attempts[row.id], held=row.id in held),
            priority=row.priority,
            project=projects.get(row.project_id),
            agent=agents.get(row.agent_id),
            run_by=run_by,
            run_by_reason=reason,
            pipeline=cast(Any, row.pipeline),
            depends_on=tuple(sorted(needs[row.id])),
            waiting_on=tuple(sorted(unreleased.intersection(needs[row.id]))),
            needed_by=tuple(sorted(needed_by[row.id])),
            chain_id=row.chain_id,
            chain_size=len(steps[row.id]) + 1 if steps[row.id] else 0,
            step_id=step.id if step else None,
            step_status=step.status if step else None,
            about_id=row.about_id,
            todo_id=row.todo_id,
            series=row.series,
            plan_group=row.plan_group,
            backend=row.backend,
            model=row.model,
            fallback_backend=row.fallback_backend,
            fallback_model=row.fallback_model,
            pool=row.pool,
            permission_mode=row.permission_mode,
            extra_allowed_tools=tuple(row.extra_allowed_tools),
            extra_skills=tuple(row.extra_skills),
            extra_mcp_servers=tuple(row.extra_mcp_servers),
            attachments=tuple(files[row.id]),
            branch=branches.get(row.head_id),
            pull_request=requests.get(row.id),
            pull_request_state=cast(Any, pull.state if pull and pull.state != "opening" else None),
            ci=cast(Any, pull.ci if pull else None),
            issue=issues.get(row.id),
            commit=row.commit,
            verdict=cast(Any, row.verdict),
            merged_sha=row.merged_sha if is_there else None,
            verified=landing.verified if landing and is_there else None,
            checked=landing.checked if landing and is_there else None,
            flags=flags.get(row.id, ()),
            approval=cast(Any, row.approval),
            taken_by=(step or row).taken_by,
            attempts=tuple(attempts[row.id]),
            attempt_of=row.attempt_of,
            rescue_ref=saved.get(row.id),
            failures=row.failures,
            blocked_reason=row.blocked_reason,
            summary=row.summary,
            comment=row.comment,
            start_at=row.start_at,
            created_at=row.created_at,
            updated_at=row.updated_at,
        )

    return [one(row) for row in rows]


def _is_yet_to_be_routed(row: TaskRow) -> bool:
    """A merge gets an agent only if it meets a conflict."""
    return row.status == "PENDING" and row.project_id is not None and row.type != "merge"


def _grouped(pairs: Sequence[tuple[int | None, Any]]) -> dict[int | None, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _delivery(
    head: TaskRow,
    step: TaskRow | None,
    landing: LandingRow | None,
    attempts: Sequence[Attempt],
    *,
    held: bool,
) -> Delivery | None:
    if head.status == "CANCELLED" and head.chain_id is None:
        return "cancelled"
    if not head.heads_chain:
        return None
    if head.reverted_by:
        return "reverted"
    if landing:
        return "dropped" if landing.dropped else "landed" if landing.verified else "unverified"
    if held:
        return "awaiting_approval"
    if head.no_changes:
        return "no_changes"
    if head.taken_by or (step and step.taken_by):
        return "taken_over"
    if head.undecided:
        begun = any(each.task_id for each in attempts)
        return "not_started" if not begun else "coding" if under_way(attempts) else "comparing"
    if (
        head.attempt_of
        and head.status == "DONE"
        and not head.follow_up
        and not (step and step.repairs)
    ):
        return "comparing"
    if step is not None:
        return _STAGES.get(step.type, "repairing")
    if head.type == "merge":
        return "merging"
    if head.in_place and head.released:
        return "approved"
    if head.commit:
        return "grouped"
    return "coding" if head.run_by_id or head.status == "DONE" else "not_started"
