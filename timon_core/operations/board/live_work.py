"""What runs now, and what may start."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import attempts
from timon_core.operations.board.budget_totals import BudgetTotals
from timon_core.operations.board.model_choice import Planner
from timon_core.operations.board.project_problems import has_slow_fetch, problem_of
from timon_core.operations.missions.runs import job_of
from timon_core.operations.team.confinement import denials, what_is_lacking
from timon_core.rules.board import budgets, readiness, slots, wait_reasons
from timon_core.rules.board.readiness import StartFacts
from timon_core.rules.board.wait_reasons import Wait
from timon_core.rules.confinement.denials import Denial
from timon_core.rules.conversations import conversations
from timon_core.rules.delivery import merge_queue
from timon_core.rules.errors import InvalidInput
from timon_core.rules.team import pools
from timon_core.rules.team.commands.repository_grants import Permissions
from timon_core.store.automation import workflows
from timon_core.store.board.ready_tasks import unhindered
from timon_core.store.board.tasks import TaskRow, current_step
from timon_core.store.delivery.groups import unmet_needs
from timon_core.store.delivery.merge_queue import facts_of, queued_merges
from timon_core.store.delivery.queue_entries import PLANNED, EntryRow, entry_of
from timon_core.store.delivery.worktrees import WorktreeRow
from timon_core.store.missions.missions import MissionRow, RunRow, live_missions, live_runs
from timon_core.store.missions.transcripts import queued
from timon_core.store.team.backends import ClosureRow
from timon_core.store.team.projects import ProjectRow, paused


class LiveWork:
    """One snapshot. It reads only live work, so its cost does not grow with the Done column."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self.caller, self.home = tx.caller, tx.home
        self._paused = paused()
        self._unhindered = partial(unhindered, self._paused)
        self.planner = Planner(tx)
        self.totals = BudgetTotals(tx)
        missions, runs = live_missions(), live_runs()
        self.missions = {each.task_id: each for each in missions if each.task_id}
        self.runs = {run.task_id: run for run in runs if run.task_id}
        self.conversations = {each.id: each for each in missions if not each.task_id}
        self.conversation_runs = [run for run in runs if not run.task_id]
        self.conversation_waits = {
            id: wait
            for id, each in self.conversations.items()
            if not each.in_turn and isinstance(wait := self.choice_for(each), Wait)
        }
        self.active_conversations = self.conversations.keys() - self.conversation_waits
        self._projects: dict[int | None, ProjectRow | None] = {}
        self._problems: dict[int | None, Wait | None] = {}
        self._on_base: dict[int, Permissions] = {}
        spent = (TaskRow.by_id(row.task_id) for row in WorktreeRow.having(state="spent"))
        self.spent_worktrees = {t.id: self.repository(t) for t in spent if not self.problem(t)}
        owed = TaskRow.having("id", status="IN_PROGRESS") + TaskRow.having("id", follow_up=True)
        live = [*(row.id for row in owed), *self.missions, *self.runs]
        self.tasks: dict[int, TaskRow] = {row.id: row for row in TaskRow.having(id=live)}
        self._has_pending = TaskRow.find("id", status="PENDING") is not None
        merges = [id for id, task in self.tasks.items() if task.type == "merge"]
        self.entries = {row.task_id: row for row in EntryRow.having(task_id=merges)}
        self._merging = [self.tasks[id] for id in merges if self.tasks[id].status == "IN_PROGRESS"]
        self.queued = {task.id for task in self._merging if self.entries[task.id].state in PLANNED}
        self.gates = {id: self.repository(self.tasks[id]) for id in merges}
        self._plans: dict[int, merge_queue.Action | None] = {}
        # These go on from where they are once their problem has gone.
        self.stalled = {id for id, task in self.tasks.items() if self._is_stalled(task)}
        preparing = {id for id, each in self.missions.items() if each.turn == 0} - self.runs.keys()
        kinds = {self.gates[id]: self.runs[id].kind for id in self.queued if id in self.runs}
        self.pushing = {gate for gate, kind in kinds.items() if kind == "push"}
        self._checking = {gate for gate, kind in kinds.items() if kind not in slots.NEED_NONE}
        self._handing_over = kinds.keys() - self._checking
        building = {id for id in self.queued if self.gates[id] not in kinds}
        projects = {id: self.project(self.tasks[id]) for id in preparing | building}
        self._slow = {
            p.id: p.remote for p in {*projects.values()} if p and has_slow_fetch(tx.home, p)
        }
        self.fetching = {id for id, each in projects.items() if each and each.id in self._slow}
        # A finished step keeps its slot for the next one, or new work would slip in between.
        finishing = {t.id: self._pool_of(t) for t in self.tasks.values() if t.follow_up}
        places = finishing | {id: mission.pool for id, mission in self.missions.items()}
        self._taken = [
            self._slot(id, pool) for id, pool in places.items() if id not in self.stalled
        ]
        begun = (each for id, each in self.missions.items() if each.turn and id not in self.stalled)
        self._at_work = Counter(each.pool for each in begun)
        # Their slots were lent during a fetch, and are still in use.
        self.without_slot = {id for id in preparing if not self.may_begin(self.missions[id])}

    def project(self, task: TaskRow) -> ProjectRow | None:
        if task.project_id not in self._projects:
            self._projects[task.project_id] = task.project()
        return self._projects[task.project_id]

    def repository(self, task: TaskRow) -> str:
        """The projects of one repository share its threads, and take turns at its gate."""
        project = self.project(task)
        return (project and (project.git_dir or project.slug)) or "no project"

    def _slot(self, task_id: int, pool: str | None) -> slots.Slot:
        lent = task_id in self.fetching
        return slots.Slot(pool, self.repository(self.tasks[task_id]) if lent else None)

    def may_begin(self, mission: MissionRow) -> bool:
        """Whether its first turn keeps the agents at work within their limit."""
        limit = max(self._slots(mission.pool), 1)  # A pool may have lost its workers.
        return self._at_work[mission.pool] < limit

    def may_check(self, gate: str) -> bool:
        return gate in self._checking or len(self._checking) < self._tx.settings.max_checks

    def on_base(self, project: ProjectRow) -> Permissions:
        """What its repository allows and denies. A fault in that file is told at a turn."""
        from timon_core.operations.team.grants import permissions_on_base

        if project.id not in self._on_base:
            self._on_base[project.id] = Permissions()
            with suppress(InvalidInput):
                self._on_base[project.id] = permissions_on_base(self.home, project, asks=False)
        return self._on_base[project.id]

    def problem(self, task: TaskRow) -> Wait | None:
        if task.project_id not in self._problems:
            self._problems[task.project_id] = problem_of(self._tx, self.project(task))
        return self._problems[task.project_id]

    def denials(self, task: TaskRow, runs: Sequence[RunRow]) -> tuple[Denial, ...]:
        """What the wall has kept from these runs, the last of them first."""
        jobs = (job_of(self.home, run) for run in reversed(runs))
        return denials(self._tx, self.project(task), (e for job in jobs for e in job.denied()))

    def plan_of(self, project: ProjectRow) -> merge_queue.Action | None:
        """What its merge queue does next, with the base as the gate last saw it."""
        if project.id not in self._plans:
            own = [pair for pair in queued_merges() if pair[0].project_id == project.id]
            facts = facts_of(project, own, self._tx.settings.check_timeout_ms)
            self._plans[project.id] = merge_queue.plan(facts) if facts else None
        return self._plans[project.id]

    def _is_stalled(self, task: TaskRow) -> bool:
        if not (self.is_owed_a_step(task) and self.problem(task)):
            return False
        run = self.runs.get(task.id)
        return run is None or job_of(self._tx.home, run).state() == "new"

    def _pool_of(self, task: TaskRow) -> str | None:
        return self.planner.plan(task).plan.pool if self.planner.workers else None

    def _slots(self, pool: str | None) -> int:
        if pool is None:
            return self._tx.settings.max_running
        return sum(worker.slots for worker in self.planner.workers.get(pool, ()))

    def _has_room(self, pool: str | None, task: TaskRow | None = None) -> bool:
        """For this task, or else for any."""
        own = self.repository(task) if task else None
        return slots.taken(self._taken, pool, own) < self._slots(pool)

    def is_owed_a_step(self, task: TaskRow) -> bool:
        return task.status == "IN_PROGRESS" or task.follow_up or task.id in self.missions

    def is_busy(self) -> bool:
        return self.is_under_way() or bool(self.next_to_start() or workflows.stirring(self._tx.now))

    def is_under_way(self) -> bool:
        tasks = self.tasks.keys() - self.stalled
        return bool(
            tasks or self.spent_worktrees or self.active_conversations or self.conversation_runs
        )

    def choice_for(self, mission: MissionRow) -> tuple[str, str | None] | Wait:
        """The backend and model of a conversation's next turn, or why it cannot start."""
        pause = conversations.pause_wait(
            self._paused.holding(mission.project_id),
            addressed=any(each.speaker == "person" for each in queued(mission.id)),
        )
        if wait := pause or budgets.wait_of([self.totals.day(mission.project_id).budget]):
            return wait
        if lack := what_is_lacking(self._tx):
            return wait_reasons.cannot_confine(lack)
        index = self.planner.first_open([backend for backend, _ in mission.choices])
        return index if isinstance(index, Wait) else mission.choices[index]

    def next_to_start(self) -> TaskRow | None:
        """The task for dispatch: a ready one, or else one that meets a cap not yet told of."""
        return (self._next_ready() or self._newly_capped()) if self._has_pending else None

    def _next_ready(self) -> TaskRow | None:
        now, spent = self._tx.now, self.totals.spent
        roomy = [pool for pool in (None, *self.planner.workers) if self._has_room(pool)]
        for task in self._unhindered(due_at=now, rested_at=now, fitting=roomy, free_of=spent):
            if self.problem(task):
                continue
            if (
                task.type == "merge" or task.undecided or self._has_a_runner(task)
            ) and not self.wait_of(task):
                return task
        return None

    def _has_a_runner(self, task: TaskRow) -> bool:
        plan = self.planner.plan(task).plan
        return self._has_room(plan.pool, task) and not isinstance(
            self.planner.pick(task, plan), Wait
        )

    def _newly_capped(self) -> TaskRow | None:
        untold = [account for account in self.totals.spent if not account.told]
        if not untold:
            return None
        held = self._unhindered(held_by=untold, due_at=self._tx.now)
        return next((t for t in held if (wait := self.wait_of(t)) and wait.kind == "budget"), None)

    def next_due(self) -> datetime | None:
        """When the next work that waits only for a time may start."""
        times = [wait.until for wait in self.conversation_waits.values() if wait.until]
        times += workflows.due_times() if workflows.any_running() else []
        times += self._starting_times() if self._has_pending else []
        return min((time for time in times if time > self._tx.now), default=None)

    def _starting_times(self) -> list[datetime]:
        spent = self.totals.spent
        waiting = self._unhindered(timed=True, free_of=spent)
        times = [max(filter(None, (task.start_at, task.not_before))) for task in waiting]
        if days := [account for account in spent if account.scope == "day"]:
            chains = [account for account in spent if account.scope == "chain"]
            if next(self._unhindered(held_by=days, free_of=chains), None):
                times += [budgets.day_around(self._tx.now, self._tx.settings)[1]]
        if any(each.until and each.until > self._tx.now for each in ClosureRow.having()):
            waits = (self._model_wait(task) for task in self._unhindered(free_of=spent))
            times += [wait.until for wait in waits if wait and wait.until]
        return times

    def wait_of(self, task: TaskRow) -> Wait | None:
        project = task.project()
        entry = entry_of(task.id) if task.type == "merge" else None
        needs_agent = needs_an_agent(task)
        busy_lanes = {*self.spent_worktrees, *(live.lane for live in self.tasks.values())}
        head = self.tasks.get(task.head_id)
        on_a_pool = needs_agent and self._pool_of(task)
        start_facts = StartFacts(
            task_id=task.id,
            now=self._tx.now,
            taken_by=task.taken_by,
            pause=self._paused.holding(task.project_id, task.series),
            problem=self.problem(task),
            unmet=tuple(needed.id for needed in unmet_needs(task)),
            awaits_review=entry is not None and _is_disarmed(task, entry),
            attempts_wait=attempts.wait_of(task) if task.undecided else None,
            hold=entry.held_by if entry else None,
            start_at=task.start_at,
            not_before=task.not_before and task.not_before.astimezone(),
            setback=task.setback,
            budget_wait=self.totals.wait_of(task) if needs_agent else None,
            model_wait=self._model_wait(task),
            winding_down=task.lane in busy_lanes or (head is not None and head.follow_up),
            behind=self._resolving_ahead(task, entry) if entry else self._ahead_in_folder(task),
            full=None if on_a_pool or task.undecided else self._full(task, needs_agent=needs_agent),
            slow_remote=self._slow.get(project.id) if project else None,
        )
        return readiness.wait_of(start_facts)

    def _model_wait(self, task: TaskRow) -> Wait | None:
        if task.undecided or not needs_an_agent(task):
            return None
        plan = self.planner.plan(task).plan
        if isinstance(pick := self.planner.pick(task, plan), Wait):
            return pick
        if plan.pool and not self._has_room(plan.pool, task):
            return pools.full(plan.pool, self._slots(plan.pool))
        return None

    def _ahead_in_folder(self, task: TaskRow) -> int | None:
        """A folder without git has room for one chain's step."""
        sharing = (t for t in self.tasks.values() if t.in_place and t.project_id == task.project_id)
        return next((each.id for each in sharing), None) if task.in_place else None

    def _resolving_ahead(self, merge: TaskRow, entry: EntryRow) -> int | None:
        """Two mergers at work on one file would leave one of them to start again."""
        if entry.state != "conflicted" or entry.member_id:
            return None
        for other in EntryRow.having(state=("conflicted", "reviewing", "arriving", *PLANNED)):
            if (
                other.id == entry.id
                or other.hold
                or set(other.conflicts).isdisjoint(entry.conflicts)
            ):
                continue
            rival = TaskRow.by_id(other.task_id)
            if rival.project_id == merge.project_id and self._is_being_resolved(rival, other):
                return rival.id
        return None

    def _is_being_resolved(self, merge: TaskRow, entry: EntryRow) -> bool:
        """From its merger's start until it lands, unless it has to wait for something."""
        step = current_step(merge.steps()) or merge
        if step.id in self.tasks:
            return True
        if step.status != "PENDING" or entry.state == "conflicted":
            return False
        wait = self.wait_of(step)
        return wait is None or wait.kind in ("capacity", "winding_down")

    def _full(self, task: TaskRow, *, needs_agent: bool) -> tuple[str, int] | None:
        settings, own = self._tx.settings, self.repository(task)
        if needs_agent:
            setting, limit = "max_running", settings.max_running
            running = slots.taken(self._taken, None, own)
        else:
            moving = (merge.id for merge in self._merging if merge.id not in self.stalled)
            ids = [id for id in moving if self.entries[id].state != "conflicted"]
            lent = {self.gates[id] for id in ids if id in self.fetching} | self._handing_over
            gates = {self.gates[id] for id in ids}
            if own in gates:
                return None
            setting, limit, running = "max_checks", settings.max_checks, len(gates - lent)
        return (setting, running) if running >= limit else None


def needs_an_agent(task: TaskRow) -> bool:
    return task.type != "merge" or entry_of(task.id).state == "conflicted"


def _is_disarmed(merge: TaskRow, entry: EntryRow) -> bool:
    """The merge of a group or a revert is its own work, so it waits for its steps instead."""
    if merge.chain_id is None:
        return current_step(merge.steps()) is not None
    return entry.state in ("reviewing", "returned")
