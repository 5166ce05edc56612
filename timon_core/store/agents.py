"""Agents."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import cast

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.agents import Agent, PermissionMode
from timon_core.rules.errors import NotFound, show
from timon_core.rules.escalation import Rights
from timon_core.rules.routing import ORCHESTRATOR
from timon_core.store.projects import slugs

MAIN_ID = 1  # The main agent comes with the home, and may be renamed.


class AgentRow(Row):
    name = peewee.TextField()
    project_id = peewee.IntegerField(null=True)
    role = peewee.TextField(null=True)
    backend = peewee.TextField(null=True)
    model = peewee.TextField(null=True)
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

    def record(self) -> Agent:
        return agent_records([self])[0]


class DocRow(Row):
    agent_id = peewee.IntegerField()
    name = peewee.TextField()
    updated_at = TimeField[datetime]()
    content = peewee.TextField()


class AvatarRow(Row):
    agent_id = peewee.IntegerField()
    media_type = peewee.TextField()
    content = peewee.BlobField()


def agent_records(rows: Sequence[AgentRow]) -> list[Agent]:
    projects = slugs(row.project_id for row in rows)
    chiefs = {
        row.project_id: row.name for row in AgentRow.where(AgentRow.role == ORCHESTRATOR)[::-1]
    }

    def chief_of(row: AgentRow) -> str | None:
        above = (chiefs.get(row.project_id), chiefs.get(None))
        return next((name for name in above if name and name != row.name), None)

    return [
        Agent(
            id=row.id,
            name=row.name,
            project=projects.get(row.project_id),
            role=row.role,
            backend=row.backend,
            model=row.model,
            permission_mode=cast(PermissionMode, row.permission_mode),
            system_prompt=row.system_prompt,
            allowed_tools=tuple(row.allowed_tools),
            reports_to=chief_of(row),
            automatic=row.automatic,
            created_at=row.created_at,
        )
        for row in rows
    ]


def agent_named(name: str) -> AgentRow:
    if row := AgentRow.first(AgentRow.name == name):
        return row
    raise NotFound(
        f"There is no agent {show(name)}.",
        f"See `timon agent list`, or make it with `timon agent create {name} --project SLUG`.",
    )


def main_agent() -> AgentRow:
    return AgentRow.by_id(MAIN_ID)


def agent_names(ids: Iterable[int | None]) -> dict[int | None, str]:
    query = AgentRow.select(AgentRow.id, AgentRow.name).where(AgentRow.id.in_(set(ids)))
    return {row.id: row.name for row in query}


def of_agent(arguments: Arguments) -> list[int | None]:
    return [agent_named(arguments["name"]).project_id]
