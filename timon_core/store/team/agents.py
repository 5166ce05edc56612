"""Agents."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import cast

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.access.escalation import Rights
from timon_core.rules.actions import Blank, Hint, action, partial_action
from timon_core.rules.board.agent_choice import ORCHESTRATOR
from timon_core.rules.errors import NotFound, show
from timon_core.rules.team.agents import Agent, MemoryScope, PermissionMode
from timon_core.rules.team.identity import IdentityDoc
from timon_core.store.team.projects import slugs

MAIN_ID = 1  # The main agent comes with the home, and may be renamed.


class AgentRow(Row):
    name = peewee.TextField()
    project_id = peewee.IntegerField(null=True)
    role = peewee.TextField(null=True)
    backend = peewee.TextField(null=True)
    model = peewee.TextField(null=True)
    pool = peewee.TextField(null=True)
    permission_mode = peewee.TextField(default="acceptEdits")
    system_prompt = peewee.TextField(default="")
    allowed_tools = JsonField[list[str]](default=list)
    skills = JsonField[list[str]](default=list)
    mcp_servers = JsonField[list[str]](default=list)
    excluded_tools = JsonField[list[str]](default=list)
    ceiling = peewee.TextField(null=True)
    cwd = peewee.TextField(null=True)
    memory_scope = peewee.TextField(default="agent")
    chief_id = peewee.IntegerField(null=True)  # Without one, it reports to an orchestrator.
    automatic = peewee.BooleanField(default=False)
    deleted = peewee.BooleanField(default=False)  # The row stays, for the work that it did.
    created_at = TimeField[datetime]()

    def rights(self) -> Rights:
        return Rights(
            backend=self.backend,
            mode=self.permission_mode,
            tools=self.allowed_tools,
            excluded_tools=self.excluded_tools,
            skills=dict.fromkeys(self.skills, ()),
            mcp_servers=self.mcp_servers,
            cwd=self.cwd,
        )

    def docs(self) -> list["DocRow"]:
        return DocRow.having(agent_id=self.id)

    def record(self) -> Agent:
        return agent_records([self])[0]


class DocRow(Row):
    agent_id = peewee.IntegerField()
    name = peewee.TextField()
    updated_at = TimeField[datetime]()
    content = peewee.TextField()

    def record(self, agent: AgentRow) -> IdentityDoc:
        return IdentityDoc(
            agent=agent.name, name=self.name, updated_at=self.updated_at, content=self.content
        )


class AvatarRow(Row):
    agent_id = peewee.IntegerField()
    media_type = peewee.TextField()
    content = peewee.BlobField()


def agent_records(rows: Sequence[AgentRow]) -> list[Agent]:
    if not rows:
        return []
    projects = slugs(row.project_id for row in rows)
    chiefs = _chiefs(rows)
    pictures = AvatarRow.having("agent_id", agent_id=[row.id for row in rows])
    versions = {each.agent_id: each.id for each in pictures}

    def icon_url(row: AgentRow) -> str | None:
        version = versions.get(row.id)  # It keeps a browser from showing the last picture.
        return f"/api/agents/{row.name}/avatar/content?v={version}" if version else None

    return [
        Agent(
            id=row.id,
            name=row.name,
            project=projects.get(row.project_id),
            role=row.role,
            backend=row.backend,
            model=row.model,
            pool=row.pool,
            permission_mode=cast(PermissionMode, row.permission_mode),
            ceiling=cast(PermissionMode | None, row.ceiling),
            system_prompt=row.system_prompt,
            allowed_tools=tuple(row.allowed_tools),
            excluded_tools=tuple(row.excluded_tools),
            skills=tuple(row.skills),
            mcp_servers=tuple(row.mcp_servers),
            cwd=row.cwd,
            memory_scope=cast(MemoryScope, row.memory_scope),
            reports_to=chiefs[row.name],
            icon_url=icon_url(row),
            automatic=row.automatic,
            created_at=row.created_at,
        )
        for row in rows
    ]


def reporting_lines() -> dict[str, str | None]:
    """Whom each agent reports to."""
    return _chiefs(AgentRow.where(~AgentRow.deleted))


def _chiefs(rows: Sequence[AgentRow]) -> dict[str, str | None]:
    """The one that was chosen, else the project's first orchestrator, else the main agent."""
    heads = {row.project_id: row.id for row in AgentRow.having(role=ORCHESTRATOR)[::-1]}

    def chief_id(row: AgentRow) -> int | None:
        usual = (id for id in (heads.get(row.project_id), MAIN_ID) if id and id != row.id)
        return row.chief_id or next(usual, None)

    names = agent_names(map(chief_id, rows))
    return {row.name: names.get(chief_id(row)) for row in rows}


def agent_named(name: str) -> AgentRow:
    if row := AgentRow.find(name=name):
        return row
    raise NotFound(
        f"There is no agent {show(name)}.",
        Hint(
            "See {}, or make it with {}.",
            action("agents.list"),
            partial_action("agents.create", name=name, project=Blank("SLUG")),
        ),
    )


def main_agent() -> AgentRow:
    return AgentRow.by_id(MAIN_ID)


def agent_names(ids: Iterable[int | None]) -> dict[int | None, str]:
    return {row.id: row.name for row in AgentRow.having("name", id=ids)}


def of_agent(arguments: Arguments) -> list[int | None]:
    return [agent_named(arguments["name"]).project_id]
