"""Agents."""

import itertools

from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.team.choosing import check_pair, chosen_backend
from timon_core.rules.access import require_project
from timon_core.rules.agents import Agent, PermissionMode
from timon_core.rules.projects import Grants
from timon_core.rules.routing import role_in_name
from timon_core.rules.values import (
    UNSET,
    Cursor,
    Limit,
    Line,
    Model,
    Name,
    Page,
    Prose,
    Slug,
    Unset,
    given,
)
from timon_core.store.agents import AgentRow, agent_named, agent_records, of_agent
from timon_core.store.projects import in_project, project_named, within


class Agents(Area):
    """The agents that tasks are routed to."""

    @write("agents:manage", project=in_project, people_only=True)
    def create(
        self,
        name: Name,
        *,
        project: Slug | None = None,
        role: Name | None = None,
        backend: Name | None = None,
        model: Model | None = None,
        permission_mode: PermissionMode = "acceptEdits",
        system_prompt: Prose = "",
        allowed_tools: Grants = (),
        idempotency_key: Line | None = None,
    ) -> Agent:
        """Create an agent, or replace the one of that name.

        Args:
            name: The agent's name, by custom PROJECT.ROLE.
            project: The project that it works in.
            role: The tasks that it gets: coder, reviewer, merger, docs, worker or researcher.
                By default, the role that its name ends in.
            backend: What it runs on. By default, the setting default_backend.
            model: The model. By default, the backend's own choice.
            permission_mode: How much it may do without asking.
            system_prompt: Instructions for all its tasks.
            allowed_tools: Commands that it may run, such as 'Bash(npm test:*)'.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        values = {
            "project_id": project_named(project).id if project else None,
            "role": role.lower() if role else role_in_name(name),
            "backend": chosen_backend(self._tx, backend, model),
            "automatic": False,
            "model": model,
            "permission_mode": permission_mode,
            "system_prompt": system_prompt,
            "allowed_tools": allowed_tools,
        }
        if row := AgentRow.first(AgentRow.name == name):
            require_project(self._tx.caller, row.project_id)
            row.change(**values)
            _record(self._tx, row, "replaced")
        else:
            row = AgentRow.create(name=name, created_at=self._tx.now, **values)
            _record(self._tx, row, "created")
        return row.record()

    @read("kanban:read", project=of_agent)
    def get(self, name: Name) -> Agent:
        """Show an agent.

        Args:
            name: The agent's name.
        """
        return agent_named(name).record()

    @read("kanban:read", project=in_project)
    def list(
        self, *, project: Slug | None = None, limit: Limit = 100, cursor: Cursor | None = None
    ) -> Page[Agent]:
        """List agents.

        Args:
            project: Only those of this project.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = within(self._tx.caller, AgentRow.project_id, project)
        return page_of(AgentRow, *wanted, limit=limit, cursor=cursor, records=agent_records)

    @write("agents:manage", project=of_agent, people_only=True)
    def update(
        self,
        name: Name,
        *,
        role: Name | Unset | None = UNSET,
        backend: Name | Unset | None = UNSET,
        model: Model | Unset | None = UNSET,
        permission_mode: PermissionMode | Unset = UNSET,
        system_prompt: Prose | Unset = UNSET,
        allowed_tools: Grants | Unset | None = UNSET,
    ) -> Agent:
        """Change the given fields of an agent. They apply from its next task.

        Args:
            name: The agent's name.
            role: The tasks that it gets: coder, reviewer, merger, docs, worker or researcher.
            backend: What it runs on.
            model: The model.
            permission_mode: How much it may do without asking.
            system_prompt: Instructions for all its tasks.
            allowed_tools: Commands that it may run. The list replaces the old one.
        """
        row = agent_named(name)
        changes = given(
            role=role.lower() if isinstance(role, str) else role,
            backend=backend,
            model=model,
            permission_mode=permission_mode,
            system_prompt=system_prompt,
            allowed_tools=allowed_tools or (),
        )
        check_pair(self._tx, changes, row)
        if changes:
            row.change(**changes)
            _record(self._tx, row, "updated")
        return row.record()


def hire(
    tx: Transaction, name: str, role: str, project_id: int | None, **columns: object
) -> AgentRow:
    """Create the agent for a role that nobody holds. If its name is taken, it gets a number."""
    names = (f"{name}-{number}" if number > 1 else name for number in itertools.count(1))
    row: AgentRow = AgentRow.create(
        name=next(each for each in names if not AgentRow.first(AgentRow.name == each)),
        project_id=project_id,
        role=role,
        automatic=True,
        created_at=tx.now,
        **columns,
    )
    _record(tx, row, "created")
    return row


def _record(tx: Transaction, row: AgentRow, verb: str) -> None:
    tx.record(
        f"agent.{verb}", f"Agent {row.name} {verb}", project_id=row.project_id, agent=row.name
    )
