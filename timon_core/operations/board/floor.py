"""The state of the whole floor: what runs, what may start, and why the rest waits."""

import itertools
from datetime import datetime, timedelta
from typing import Any

import attrs
import peewee

from timon_core.foundation.transaction import Transaction
from timon_core.rules import readiness
from timon_core.rules.readiness import Standing, Wait, Why
from timon_core.store.agents import AgentRow
from timon_core.store.missions import live_missions, live_runs
from timon_core.store.projects import ProjectRow, paused
from timon_core.store.tasks import DependencyRow, TaskRow, current_step, needed_by
from timon_core.store.worktrees import WorktreeRow, landing_of

_LONGEST_TRACE = 30


class Floor:
    """One snapshot. It reads only live work, so its cost does not grow with the Done column."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._paused = paused()
        self.missions = {mission.task_id: mission for mission in live_missions()}
        self.runs = {run.task_id: run for run in live_runs()}
        self.spent = [row.task_id for row in WorktreeRow.where(WorktreeRow.state == "spent")]
        with_process = TaskRow.id.in_([*self.missions, *self.runs])
        live = (TaskRow.status == "IN_PROGRESS") | (TaskRow.follow_up == 1) | with_process
        self.tasks: dict[int, TaskRow] = {row.id: row for row in TaskRow.select().where(live)}
        self._merges = [task for task in self.tasks.values() if task.type == "merge"]

    def is_owed_a_step(self, task: TaskRow) -> bool:
        return task.status == "IN_PROGRESS" or task.follow_up or task.id in self.missions

    def is_busy(self) -> bool:
        return bool(self.tasks or self.spent or self.next_to_start())

    def next_to_start(self) -> TaskRow | None:
        """The query narrows the field, and the readiness rule decides."""
        now = peewee.fn.julianday((self._tx.now + timedelta(seconds=1)).isoformat())
        due = [
            column.is_null() | (peewee.fn.julianday(column) <= now)
            for column in (TaskRow.start_at, TaskRow.not_before)
        ]
        query = self._unhindered().where(*due).order_by(peewee.SQL("position"))
        if self._no_agent_slot():
            query = query.where(TaskRow.type == "merge")
        for page in itertools.count(1):
            rows = list(query.paginate(page, 20))
            ready = next((task for task in rows if self.wait_of(task) is None), None)
            if ready or not rows:
                break
        return ready

    def next_due(self) -> datetime | None:
        """When the next task that only waits for its time may start."""
        timed = TaskRow.start_at.is_null(False) | TaskRow.not_before.is_null(False)
        rows = self._unhindered().select(TaskRow.start_at, TaskRow.not_before).where(timed)
        times = (max(filter(None, pair)) for pair in rows.tuples())
        return min((time for time in times if time > self._tx.now), default=None)

    def _unhindered(self) -> Any:
        needed = TaskRow.alias()
        unmet = (
            DependencyRow.select(peewee.SQL("1"))
            .join(needed, on=needed.id == DependencyRow.needs_id)
            .where(DependencyRow.task_id == TaskRow.id, needed.released == 0)
        )
        project = peewee.fn.coalesce(TaskRow.project_id, 0)
        query = TaskRow.select().where(TaskRow.status == "PENDING", ~peewee.fn.EXISTS(unmet))
        if None in self._paused:
            return query.where(peewee.SQL("0"))
        return query.where(project.not_in(self._paused))

    def _no_agent_slot(self) -> bool:
        # A finished step keeps its slot for the next one, or new work would slip in between.
        taken = {*self.missions, *(task.id for task in self.tasks.values() if task.follow_up)}
        return len(taken) >= self._tx.settings.max_running

    def wait_of(self, task: TaskRow) -> Wait | None:
        project = task.project()
        landing = landing_of(task.id) if task.type == "merge" else None
        needs_agent = landing is None or bool(landing.conflicts)
        checking = [merge for merge in self._merges if merge.id not in self.missions]
        occupied = {*self.spent, *(live.head_id for live in self.tasks.values())}
        standing = Standing(
            task_id=task.id,
            now=self._tx.now,
            board_paused=None in self._paused,
            paused_project=project.slug if project and project.id in self._paused else None,
            unmet=tuple(needed.id for needed in needed_by(task.id) if not needed.released),
            awaits_approval=landing is not None and task.commit is None,
            hold=landing.held_by if landing else None,
            start_at=task.start_at,
            not_before=task.not_before and task.not_before.astimezone(),
            setback=task.setback,
            winding_down=task.head_id in occupied,
            landing_ahead=self._landing_in(project) if landing and project else None,
            no_agent_slot=needs_agent and self._no_agent_slot(),
            no_landing_slot=not needs_agent and len(checking) >= self._tx.settings.max_checks,
        )
        return readiness.wait_of(standing)

    def _landing_in(self, project: ProjectRow) -> int | None:
        here = (
            m.id for m in self._merges if ProjectRow.by_id(m.project_id).git_dir == project.git_dir
        )
        return next(here, None)

    def why(self, task: TaskRow, *, engine_running: bool) -> Why:
        """Follows a wait down to its cause, whose hint is the one that helps."""
        first, behind = self._look(task, engine_running)
        wait, cause = first, task
        for _ in range(_LONGEST_TRACE):
            if behind is None:
                break
            cause = behind
            wait, behind = self._look(cause, engine_running)
        if cause is not task:
            reason = f"{first.reason} #{cause.id} ({cause.type}): {wait.reason}"
            kind = "dependency" if first.kind == "dependency" else wait.kind
            wait = attrs.evolve(wait, kind=kind, reason=reason)
        return Why(task_id=task.id, title=task.title, **attrs.asdict(wait))

    def _look(self, task: TaskRow, engine_running: bool) -> tuple[Wait, TaskRow | None]:
        """The task's own state, and the task that it waits for, if any."""
        if task.merged_sha:
            base = ProjectRow.by_id(task.project_id).base or ""
            checked, verified = bool(task.checked), bool(task.verified)
            return readiness.landed(task.merged_sha, base, checked=checked, verified=verified), None
        if task.blocked_reason:
            return readiness.blocked(task.id, task.blocked_reason), None
        if self.is_owed_a_step(task):
            activity = self._activity(task)
            return readiness.running(task.id, activity, engine_running=engine_running), None
        if task.status == "PENDING":
            wait = self.wait_of(task) or readiness.ready(engine_running=engine_running)
            if wait.kind == "dependency":
                return wait, next(each for each in needed_by(task.id) if not each.released)
            return wait, task.head() if wait.kind == "approval" else None
        if task.no_changes and not task.released:
            return readiness.no_changes(task.id), None
        if task.lands and (step := current_step(task.steps())):
            return readiness.not_landed(), step
        return readiness.finished(), None

    def _activity(self, task: TaskRow) -> str:
        run, mission = self.runs.get(task.id), self.missions.get(task.id)
        if run is not None and run.kind != "turn":
            return f"Timon is running its {run.label}"
        if mission is not None:
            return f"{AgentRow.by_id(mission.agent_id).name} has it, on {mission.backend}"
        return "Timon is merging it" if task.type == "merge" else "Timon is collecting its result"
