"""From a task to its plan: gathers the levels that the routing and model rules decide on."""

import math
from functools import cached_property
from typing import NamedTuple

from timon_core.foundation.transaction import Transaction
from timon_core.rules.actions import action
from timon_core.rules.board import wait_reasons
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE, Route
from timon_core.rules.board.model_choice import (
    Level,
    Pick,
    Plan,
    a_model_of,
    choose,
    levels_of_series,
    with_defaults,
)
from timon_core.rules.board.wait_reasons import Wait
from timon_core.rules.team import pools
from timon_core.rules.team.agents import Backend
from timon_core.store.board.tasks import TaskRow
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.backends import all_backends
from timon_core.store.team.projects import ProjectRow
from timon_core.store.team.role_choices import ChoiceRow
from timon_core.store.team.teams import Team
from timon_core.store.team.workers import WorkerRow, lack_of, live_workers


class Planned(NamedTuple):
    route: Route
    plan: Plan


class Planner:
    """For one snapshot. It reads each project and series once, however many tasks ask."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._teams: dict[int, Team] = {}
        self._series: dict[str, list[ChoiceRow]] = {}
        self._on_pools: dict[str, dict[str, Backend]] = {}

    @cached_property
    def backends(self) -> dict[str, Backend]:
        return all_backends(self._tx.now)

    @cached_property
    def workers(self) -> dict[str, list[WorkerRow]]:
        return live_workers(self._tx)

    def plan(self, task: TaskRow) -> Planned:
        primary = [Level("the task", task.backend, task.model), *self._chosen(task, "primary")]
        fallback = [Level("the task", task.fallback_backend, task.fallback_model)]
        fallback += self._chosen(task, "fallback")
        if task.chain_id and task.type in ("review", "merge"):  # A repair has its own copy.
            head = task.head()
            fallback += [Level(f"task #{head.id}", head.fallback_backend, head.fallback_model)]
        if task.project_id is None:
            agent = AgentRow.by_id(task.agent_id).record()
            route = Route(agent, agent.name, "assigned")
        else:
            team = self._team(task.project_id)
            project, route = team.project, team.route(task.type, task.agent_id, task.creator_id)
            if pin := team.pins.get(task.type):
                source = f"the {ROLE_OF_TYPE[task.type]} role of {project.slug}"
                primary += [Level(source, pin.backend, pin.model)]
            source = f"the project {project.slug}"
            fallback += [Level(source, project.fallback_backend, project.fallback_model)]
        creator = Level("the task's orchestrator", task.creator_backend, task.creator_model)
        if route.agent is None:  # It will be created on what the orchestrator runs on.
            primary += [creator]
        else:
            primary += [Level(f"the agent {route.name}", route.agent.backend, route.agent.model)]
        levels = with_defaults(primary, creator, self._tx.settings.default_backend)
        runs_on = choose(levels, self.backends)
        assert runs_on is not None, "The default backend is always there."
        plan = Plan(
            agent=route.name,
            agent_reason=route.reason,
            runs_on=runs_on,
            fallback=choose(fallback, self.backends),
            pool=self._pool_of(task, route),
        )
        return Planned(route, plan)

    def _pool_of(self, task: TaskRow, route: Route) -> str | None:
        pool = task.pool or (route.agent.pool if route.agent else None)
        if pool is None or task.project_id is None:
            return None
        in_repository = self._team(task.project_id).project.git_dir is not None
        head = task.head()
        if task.chain_id and head.undecided:  # A worker would get none of the attempts to compare.
            return None
        pipeline = head.pipeline
        return pool if pools.can_travel(in_repository=in_repository, pipeline=pipeline) else None

    def pick(self, task: TaskRow, plan: Plan) -> Pick | Wait:
        """What the task can start on now: its own backend, or its fallback while that is closed."""
        first, second = plan.runs_on, plan.fallback
        if first.clash:
            backend = self.backends.get(first.backend) or self.backends["claude"]
            return wait_reasons.model_clash(task.id, first.clash, backend.name, a_model_of(backend))
        usable = [first, *([second] if second and not second.clash else [])]
        if plan.pool and (lack := self._lack(plan.pool, first.backend)):
            if task.pool:
                leave = action("tasks.update", f"Run #{task.id} here", id=task.id, pool=None)
            else:
                leave = action(
                    "agents.update", f"Run {plan.agent} here", name=plan.agent, pool=None
                )
            return pools.wait_for(lack, leave_pool=leave)
        usable = [
            each for each in usable if not (plan.pool and self._lack(plan.pool, each.backend))
        ]
        index = self.first_open([pick.backend for pick in usable], plan.pool)
        return index if isinstance(index, Wait) else usable[index]

    def _lack(self, pool: str, backend: str) -> pools.Lack | None:
        workers = self.workers.get(pool, [])
        offers = {each.name: each.backends for each in workers}
        return pools.lack_of_backend(pool, backend, offers) or lack_of(self._tx, pool, workers)

    def first_open(self, names: list[str], pool: str | None = None) -> int | Wait:
        """The place of the first backend that is not closed, or else the shortest wait."""
        if pool and pool not in self._on_pools:
            self._on_pools[pool] = all_backends(self._tx.now, pool)
        waits = []
        for index, name in enumerate(names):
            backend = (self._on_pools[pool] if pool else self.backends).get(name)
            if backend is None or backend.closed_until is None or backend.closed_for is None:
                return index
            until = backend.closed_until.astimezone()
            waits.append(wait_reasons.backend_closed(backend.name, backend.closed_for, until, pool))
        return min(waits, key=lambda wait: wait.until.timestamp() if wait.until else math.inf)

    def _team(self, project_id: int) -> Team:
        if project_id not in self._teams:
            self._teams[project_id] = Team(ProjectRow.by_id(project_id))
        return self._teams[project_id]

    def _chosen(self, task: TaskRow, purpose: str) -> list[Level]:
        if (series := task.series) is None:
            return []
        if series not in self._series:
            self._series[series] = ChoiceRow.where(ChoiceRow.series == series)
        choices = [row.record() for row in self._series[series] if row.purpose == purpose]
        return levels_of_series(series, choices, task.plan_group, ROLE_OF_TYPE[task.type])
