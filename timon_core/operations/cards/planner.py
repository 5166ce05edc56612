"""The planner's form: what it offers, and the plan that its answer makes."""

from collections.abc import Sequence
from typing import Any, cast

from timon_core.foundation.callers import delegated
from timon_core.foundation.json_values import read_argument, to_json
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.model_choice import Planner
from timon_core.operations.board.plans import create_tasks
from timon_core.operations.board.presets import preset_named
from timon_core.operations.board.series import set_choice
from timon_core.operations.cards.kind import Kind
from timon_core.operations.team.agent_limits import chosen_backend
from timon_core.rules.access.escalation import may_choose_backend
from timon_core.rules.access.permissions import Delegation, require, require_project
from timon_core.rules.actions import Hint, action
from timon_core.rules.board import plans, presets
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE
from timon_core.rules.board.model_choice import NO_FALLBACK
from timon_core.rules.board.plans import Part
from timon_core.rules.board.presets import Purpose, RoleModel
from timon_core.rules.cards import planner, questions
from timon_core.rules.cards.cards import Choice, Json, Settled
from timon_core.rules.cards.planner import Columns
from timon_core.rules.errors import InvalidInput, some
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.backends import all_backends
from timon_core.store.team.projects import ProjectRow, project_named, which_project


def form(tx: Transaction, mission: MissionRow, parts: Sequence[Part], slug: str | None) -> Json:
    project = project_named(slug) if slug else mission.project()
    return {
        "project": project and project.slug,
        "parts": to_json(list(parts)),
        "groups": plans.groups_of(parts),
        "roles": {name: mode.roles for name, mode in planner.MODES.items()},
        **_defaults(tx, mission, project),
    }


def _defaults(tx: Transaction, mission: MissionRow, project: ProjectRow | None) -> Json:
    """What each role runs on, and falls back to, where nothing is chosen."""
    agent = mission.agent()
    runs_on = {
        "orchestrator": (mission.backend, mission.model),
        "mission": (agent.backend or tx.settings.default_backend, agent.model),
    }
    spare = {"orchestrator": mission.choices[1]} if len(mission.choices) > 1 else {}
    if project and project.fallback_backend:
        spare["mission"] = project.fallback_backend, project.fallback_model
    origin = {"creator_backend": mission.backend, "creator_model": mission.model}
    for type in ("code", "review", "merge", "doc") if project else ():
        task = TaskRow(type=type, project_id=project and project.id, creator_id=agent.id, **origin)
        plan, role = Planner(tx).plan(task).plan, ROLE_OF_TYPE[type]
        runs_on[role] = plan.runs_on.backend, plan.runs_on.model
        if plan.fallback:
            spare[role] = plan.fallback.backend, plan.fallback.model
    return {
        name: {role: ":".join(filter(None, pair)) for role, pair in picks.items()}
        for name, picks in (("defaults", runs_on), ("default_fallbacks", spare))
    }


class PlanForm(Kind):
    def choices(self, tx: Transaction) -> tuple[Choice, ...]:
        return planner.CHOICES

    def settle(self, tx: Transaction, choice: str, data: Json) -> Settled:
        if choice == "cancel":
            return questions.CANCELLED
        answer: planner.Answer = read_argument("data", data, planner.Answer)
        parts = read_argument("parts", self.card.body["parts"], plans.Parts)
        planner.check_groups(parts, [group.name for group in answer.groups])
        plans.check_parts(parts := plans.edited(plans.without(parts, answer.drop), answer.edit))
        if slug := answer.project or self.card.body["project"]:
            require_project(tx.caller, project_named(slug).id)
        elif choice in planner.ON_THE_KANBAN:
            raise InvalidInput("Tasks need a project, and the plan has none.", which_project())
        menus = _Menus(tx, choice)
        columns: dict[str | None, Columns] = {None: menus.read(answer, in_group=False)}
        columns |= {group.name: menus.read(group, in_group=True) for group in answer.groups}
        for each in columns[None].fallbacks:
            if each.role == "orchestrator":
                second = [] if each.backend == NO_FALLBACK else [(each.backend, each.model)]
                self.mission.change(choices=[self.mission.choices[0], *second])
        job = planner.Job(
            card_id=self.card.id,
            title=self.card.title,
            parts=parts,
            dropped=answer.drop,
            is_edited=bool(answer.edit),
            mode=choice,
            agent=self.mission.agent().name,
            project=slug,
            columns=columns,
        )
        ids = _set_up(tx, self.mission, job) if choice in planner.ON_THE_KANBAN else []
        return planner.settle(job, menus.skipped, ids)


def _set_up(tx: Transaction, mission: MissionRow, job: planner.Job) -> list[int]:
    """The models are the person's choice. The briefs are the agent's, so its limits hold."""
    for group, columns in job.columns.items():
        purposes: dict[Purpose, Sequence[RoleModel]] = {
            "primary": columns.models,
            "fallback": columns.fallbacks,
        }
        for purpose, column in purposes.items():
            for each in (each for each in column if each.role != "orchestrator"):
                set_choice(tx, purpose, job.series, each.role, group, each.backend, each.model)
    origin = Delegation(
        name=tx.caller.name,
        account_id=mission.account_id,
        ceiling=mission.permission_mode,
        depth=mission.depth + 1,
        causes=tuple(mission.causes),
    )
    own = Transaction(tx.home, delegated(origin), tx.now)
    require(own.caller, "kanban:change")
    require_project(own.caller, project_named(str(job.project)).id)
    rows = create_tasks(
        own, job.title, job.parts, str(job.project), cast(Any, job.mode), job.series
    )
    for row in rows:
        row.change(launched_by=mission.id, creator_id=mission.agent_id)
        if may_choose_backend(own.caller, mission.backend):
            row.change(creator_backend=mission.backend, creator_model=mission.model)
    return [row.id for row in rows]


class _Menus:
    """A model that was named must be on offer. A preset's is skipped if it is not."""

    def __init__(self, tx: Transaction, mode: str) -> None:
        self._tx, self._mode = tx, mode
        self.skipped: list[str] = []

    def read(self, settings: planner.Settings, *, in_group: bool) -> Columns:
        fallbacks = settings.fallbacks, settings.fallback_preset
        return Columns(
            models=self._column("primary", settings.models, settings.preset, in_group=in_group),
            fallbacks=self._column("fallback", *fallbacks, in_group=in_group),
        )

    def _column(
        self, purpose: Purpose, assignments: Sequence[str], preset: str | None, *, in_group: bool
    ) -> list[RoleModel]:
        tx, fallback = self._tx, purpose == "fallback"
        shown = planner.roles_shown(self._mode, in_group=in_group, fallback=fallback)
        named: dict[str, RoleModel] = {}
        for each in presets.read_assignments(assignments) if assignments else ():
            if each.role not in shown:
                raise InvalidInput(
                    f"In the mode {self._mode}, {each.role} has no {purpose} model to choose"
                    f"{' in a group' * in_group}.",
                    f"Choose for: {some(shown)}." if shown else "Leave it out.",
                )
            backend = chosen_backend(tx, each.backend, each.model, fallback=fallback)
            named[each.role] = RoleModel(each.role, str(backend), each.model)
        saved = preset_named(tx, preset).record().models if preset else ()
        wanted = {each.role: each for each in saved if each.role in shown} | named
        backends = all_backends(tx.now)
        result = presets.apply(
            [*wanted.values()], backends, tx.caller, purpose=purpose, to_group=in_group
        )
        for skip in result.skipped:
            if skip.role in named:
                raise InvalidInput(
                    f"{skip.role}: {skip.reason}", Hint("See {}.", action("backends.list"))
                )
            self.skipped.append(f"{skip.role}, of the preset {preset}: {skip.reason}")
        return list(result.applied)
