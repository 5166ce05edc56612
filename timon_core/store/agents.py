"""Agents and command backends."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import cast

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.agents import BUILT_IN_BACKENDS, Agent, Backend, PermissionMode
from timon_core.rules.errors import NotFound, show, some
from timon_core.store.projects import slugs


class AgentRow(Row):
    name = peewee.TextField()
    project_id = peewee.IntegerField(null=True)
    role = peewee.TextField(null=True)
    backend = peewee.TextField(null=True)
    model = peewee.TextField(null=True)
    permission_mode = peewee.TextField(default="acceptEdits")
    system_prompt = peewee.TextField(default="")
    allowed_tools = JsonField[list[str]](default=list)
    created_at = TimeField[datetime]()

    def record(self) -> Agent:
        return agent_records([self])[0]


class BackendRow(Row):
    name = peewee.TextField()
    command = peewee.TextField()
    closes_on_exit = peewee.BooleanField()

    def record(self) -> Backend:
        return Backend(name=self.name, command=self.command, closes_on_exit=self.closes_on_exit)


def agent_records(rows: Sequence[AgentRow]) -> list[Agent]:
    projects = slugs(row.project_id for row in rows)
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


def agent_names(ids: Iterable[int | None]) -> dict[int | None, str]:
    query = AgentRow.select(AgentRow.id, AgentRow.name).where(AgentRow.id.in_(set(ids)))
    return {row.id: row.name for row in query}


def of_agent(arguments: Arguments) -> list[int | None]:
    return [agent_named(arguments["name"]).project_id]


def all_backends() -> list[Backend]:
    built_in = [Backend(name=name) for name in BUILT_IN_BACKENDS]
    return built_in + [row.record() for row in BackendRow.where()]


def backend_named(name: str) -> Backend:
    backends = all_backends()
    for backend in backends:
        if backend.name.casefold() == name.casefold():
            return backend
    raise NotFound(
        f"There is no backend {show(name)}.",
        f"Use one of {some(backend.name for backend in backends)}, "
        f"or add it with `timon backend add {name} --command 'PROGRAM ARGS'`.",
    )
