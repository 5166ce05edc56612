"""A project's roles."""

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.team.agent_limits import check_pair, give_rights
from timon_core.operations.team.own_reviewer import check_not_own_reviewer
from timon_core.rules.access.escalation import NOTHING, Rights
from timon_core.rules.access.permissions import require_project
from timon_core.rules.board import agent_choice
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE, project_in_name
from timon_core.rules.board.model_choice import ProjectRole
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.errors import InvalidInput
from timon_core.rules.values import UNSET, Model, Name, Page, Slug, Unset, given
from timon_core.store.team.agents import AgentRow, agent_named
from timon_core.store.team.projects import ProjectRow, in_project, project_named
from timon_core.store.team.role_choices import PinRow
from timon_core.store.team.teams import Team


class Roles(Area):
    """Who runs each type of task in a project, and on what."""

    @read("kanban:read", project=in_project)
    def list(self, slug: Slug) -> Page[ProjectRole]:
        """List a project's roles.

        Args:
            slug: The project's short name.
        """
        team = Team(project_named(slug))
        return Page(tuple(_role(team, type) for type in ROLE_OF_TYPE))

    @write("projects:manage", project=in_project)
    def set(
        self,
        slug: Slug,
        type: TaskType,
        agent: Name | Unset | None = UNSET,
        *,
        backend: Name | Unset | None = UNSET,
        model: Model | Unset | None = UNSET,
    ) -> ProjectRole:
        """Pin an agent, a backend or a model to one type of task in a project.

        Args:
            slug: The project's short name.
            type: The type of task.
            agent: It runs every task of the type, whichever agent the task names.
            backend: What the role runs on, instead of its agent's backend.
            model: The role's model, instead of its agent's.
        """
        tx, project = self._tx, project_named(slug)
        row = PinRow.first(PinRow.project_id == project.id, PinRow.type == type)
        changes = given(backend=backend, model=model)
        check_pair(tx, changes, row)
        if type == "review":
            check_not_own_reviewer(tx, Team(project).route(type).name)
        if agent is not UNSET:
            if pinned := agent_named(agent) if agent else None:
                held = pinned.rights() if row and row.agent_id == pinned.id else NOTHING
                give_rights(tx, Rights(mode=pinned.permission_mode), held, target=pinned)
            changes["agent_id"] = pinned.id if pinned else None
        if not changes:
            raise InvalidInput("Nothing is given for the role.", "Give an agent, backend or model.")
        (row or PinRow.create(project_id=project.id, type=type)).change(**changes)
        message = f"The {ROLE_OF_TYPE[type]} role of {project.slug} changed"
        tx.record("project.role_set", message, project_id=project.id, type=type)
        return _role(Team(project), type)


def project_awaiting(
    tx: Transaction, agent: str | None, type: TaskType, project: str | None
) -> str | None:
    """The project of `agent`, if that is a `PROJECT.ROLE` which Timon has yet to create."""
    slug = project_in_name(agent, type) if agent else None
    if slug is None or project not in (None, slug) or AgentRow.first(AgentRow.name == agent):
        return None
    if (row := ProjectRow.first(ProjectRow.slug == slug)) is None:
        return None
    require_project(tx.caller, row.id)
    return slug


def check_runs(agent: AgentRow, type: str, project_id: int | None) -> None:
    """Refuse an agent whose tasks of this type would be routed to another."""
    if project_id := project_id or agent.project_id:
        team = Team(ProjectRow.by_id(project_id))
        pinned = type in team.pins and team.pins[type].agent_id
        agent_choice.check_runs(agent.record(), type, team.project.slug, pinned=bool(pinned))


def _role(team: Team, type: str) -> ProjectRole:
    route, pin = team.route(type), team.pins.get(type) or PinRow()
    return ProjectRole(
        type=type,
        role=ROLE_OF_TYPE[type],
        agent=route.name,
        exists=route.agent is not None,
        pinned=pin.agent_id is not None,
        backend=pin.backend,
        model=pin.model,
    )
