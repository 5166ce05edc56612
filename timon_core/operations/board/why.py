"""Why a task stands where it does."""

import attrs

from timon_core.operations.board import attempts, halts
from timon_core.operations.board.live_work import LiveWork, needs_an_agent
from timon_core.operations.missions.runs import is_unconfined
from timon_core.rules.actions import action, restored
from timon_core.rules.board import wait_reasons
from timon_core.rules.board.tasks import OPEN
from timon_core.rules.board.wait_reasons import Wait, Why
from timon_core.rules.delivery import merge_queue
from timon_core.rules.team.agents import TRUST_OF, runs_anything
from timon_core.rules.team.commands.missing_grants import Holder, Refusal, refusal
from timon_core.store.board.attempts import AttemptRow
from timon_core.store.board.tasks import IS_OPEN, TaskRow, current_step, dependents_of
from timon_core.store.delivery.groups import group_merge_of, unmet_needs
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.submissions import submission_of
from timon_core.store.delivery.worktrees import worktree_of
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.team.projects import ProjectRow

_LONGEST_TRACE = 30
_MOST_REFUSALS = 20


def explain(live_work: LiveWork, task: TaskRow, *, engine_running: bool) -> Why:
    """Follows a wait down to its cause, whose hint is the one that helps."""
    first, behind = _look(live_work, task, engine_running)
    wait, cause = first, task
    for _ in range(_LONGEST_TRACE):
        if behind is None:
            break
        if behind.project_id in live_work.caller.hidden_projects:
            wait = wait.with_hint("Ask a member of that task's project how it stands.")
            break
        cause = behind
        wait, behind = _look(live_work, cause, engine_running)
    if cause is not task:
        reason = f"{first.reason} {cause.type.title()} task #{cause.id}: {wait.reason}"
        kind = "dependency" if first.kind == "dependency" else wait.kind
        wait = attrs.evolve(wait, kind=kind, reason=reason)
    if wait.needs_person:
        wait = _with_suspected_merge(wait, cause.head_id)
    planned = task.status in ("PENDING", "BLOCKED") and needs_an_agent(task)
    plan = live_work.planner.plan(task).plan if planned else None
    own = [task.id, *(step.id for step in task.steps())]
    refused = () if wait.kind == "landed" else _refused(live_work, task, own)
    flags = submission_of(task.head_id).found if task.in_worktree else ()
    runs = RunRow.having(task_id=own)
    denied = live_work.denials(task, runs)
    if wait.kind in ("blocked", "base_fails", "backend"):  # A denial may well be the cause.
        grants = (grant for each in denied for grant in each.actions)
        wait = attrs.evolve(wait, actions=tuple(dict.fromkeys([*grants, *wait.actions])))
    why = Why(
        task_id=task.id,
        title=task.title,
        project=project.slug if (project := live_work.project(task)) else None,
        plan=plan,
        refused=refused,
        flags=flags,
        denied=denied,
        unconfined=any(is_unconfined(live_work.home, run) for run in runs),
        **attrs.asdict(wait, recurse=False),
    )
    return wait_reasons.for_reader(why, live_work.caller)


def _with_suspected_merge(wait: Wait, head_id: int) -> Wait:
    worktree = worktree_of(head_id)
    if not (worktree and worktree.doubt):
        return wait
    sha = worktree.doubted_sha  # 0.1.0 stored only the words.
    confirm = [action("tasks.mark_merged", id=head_id, sha=sha)] if sha else []
    if any(each in wait.actions for each in confirm):
        return wait
    hint = f"{wait.hint} {worktree.doubt}"
    return attrs.evolve(wait, hint=hint, actions=(*wait.actions, *confirm))


def _refused(live_work: LiveWork, task: TaskRow, own: list[int]) -> tuple[Refusal, ...]:
    """What the agents of the task and of its steps were refused, the latest first."""
    found: dict[str, Refusal] = {}
    for mission in reversed([each for each in MissionRow.having(task_id=own) if each.refused]):
        agent = mission.agent()
        if project := task.project():
            on_base = live_work.on_base(project)
            holder = Holder(
                "project", project.slug, project.allow, project.check, project.setup, on_base
            )
        else:
            holder = Holder("agent", agent.name, agent.allowed_tools)
        excluded, free = agent.excluded_tools, _needed_no_grant(live_work, mission)
        for line in mission.refused:
            told = refusal(line, mission.backend, holder, excluded=excluded, free=free)
            found.setdefault(line, told)
    return tuple(found.values())[:_MOST_REFUSALS]


def _needed_no_grant(live_work: LiveWork, mission: MissionRow) -> bool:
    turns = RunRow.having(mission_id=mission.id, kind="turn")
    reads = TaskRow.find("id", id=[mission.task_id], type="research") is not None
    return runs_anything(
        TRUST_OF[mission.permission_mode],
        confined=not any(is_unconfined(live_work.home, run) for run in turns),
        read_only=reads or not {"Edit", "Write"}.isdisjoint(mission.agent().excluded_tools),
    )


def _look(live_work: LiveWork, task: TaskRow, engine_running: bool) -> tuple[Wait, TaskRow | None]:
    """The task's own state, and the task that it waits for, if any."""
    if task.reverted_by:
        return wait_reasons.reverted(task.id, task.reverted_by, released=task.released), None
    if landing := landing_of(task):
        sha, base, id = str(task.merged_sha), landing.base, task.head_id
        if landing.dropped:
            return wait_reasons.dropped(id, base, landing.dropped, released=task.released), None
        return wait_reasons.landed(
            id, sha, base, checked=landing.checked, verified=landing.verified
        ), None
    if task.status == "CANCELLED" and task.chain_id is None:
        return _cancelled(task), None
    if task.blocked_reason:
        return wait_reasons.blocked(
            task.id, restored(task.blocked_reason, task.blocked_cures)
        ), None
    if live_work.is_owed_a_step(task):
        if problem := live_work.problem(task):
            return problem, None
        activity = _activity(live_work, task)
        return wait_reasons.running(task.id, activity, engine_running=engine_running), None
    if task.status == "PENDING":
        wait = live_work.wait_of(task) or wait_reasons.ready(engine_running=engine_running)
        if wait.kind == "dependency":
            return wait, unmet_needs(task)[0]
        if wait.kind == "attempts":
            return wait, attempts.awaited(task)
        if wait.kind == "approval":
            return wait, task.head() if task.chain_id else current_step(task.steps())
        return wait, None
    return _look_at_closed(live_work, task)


def _cancelled(head: TaskRow) -> Wait:
    ref = worktree.saved if (worktree := worktree_of(head.id)) else None
    if head.attempt_of and not halts.is_still_an_attempt(head):
        picked = AttemptRow.find(work_id=head.id, picked=True) is not None
        return wait_reasons.attempt_ended(head.attempt_of, ref, picked=picked)
    waiting = TaskRow.find("id", id=dependents_of([head.id]), status=OPEN)
    problem = worktree.problem if worktree else None
    return wait_reasons.cancelled(
        head.id, ref, problem, is_needed=bool(waiting) and not head.released
    )


def _look_at_closed(live_work: LiveWork, task: TaskRow) -> tuple[Wait, TaskRow | None]:
    if task.chain_id is not None:
        return wait_reasons.step_done(), task.head()
    if task.released:
        return wait_reasons.finished(), None
    if task.status != "DONE":
        return wait_reasons.closed(task.id, task.status), None
    if task.no_changes:
        output = live_work.home.output(task.id)
        return wait_reasons.no_changes(task.id, str(output) if output.exists() else None), None
    if task.attempt_of and (row := AttemptRow.find(work_id=task.id)) and row.passed is not None:
        said = row.findings or "It is ready to be compared."
        return wait_reasons.for_attempts(said), None
    if task.pipeline != "code-group":
        return wait_reasons.not_landed(), current_step(task.steps())
    if ahead := current_step(task.steps()) or group_merge_of(task):
        return wait_reasons.not_landed(), ahead
    alike = (TaskRow.project_id == task.project_id, TaskRow.pipeline == "code-group")
    members = TaskRow.where(IS_OPEN, TaskRow.chain_id.is_null(), *alike)
    loose = [m.id for m in members if m.series == task.series and not group_merge_of(m)]
    return wait_reasons.ungathered(ProjectRow.by_id(task.project_id).slug, loose), None


def _activity(live_work: LiveWork, task: TaskRow) -> str:
    run, mission = live_work.runs.get(task.id), live_work.missions.get(task.id)
    if task.id in live_work.fetching:
        return f"Timon is waiting for {ProjectRow.by_id(task.project_id).remote} to answer a fetch"
    if task.id in live_work.queued and live_work.gates[task.id] in live_work.pushing:
        return f"Timon is waiting for {ProjectRow.by_id(task.project_id).remote} to take a push"
    if task.id in live_work.without_slot:
        return "It is ready for its agent, and goes on when another has finished"
    if task.id in live_work.queued and task.attempt_of:
        return "Timon is checking it, or will when its turn comes"
    if task.id in live_work.queued:
        project = ProjectRow.by_id(task.project_id)
        return merge_queue.activity(live_work.plan_of(project), task.head_id, project.base or "")
    if run is not None and run.kind != "turn":
        return f"Timon is running its {run.label}"
    if mission is not None:
        model = f" with {mission.model}" if mission.model else ""
        worker = mission.worker or "a worker"
        where = f", at {worker} of the pool {mission.pool}" if mission.pool else ""
        name = mission.agent().name
        return f"{name} has it, on {mission.backend}{model}{where}"
    return (
        "Timon is preparing its merge" if task.type == "merge" else "Timon is collecting its result"
    )
