"""MCP servers, and the agents, tasks and missions that name a server or a skill."""

from datetime import datetime
from typing import Literal

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField, contains
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import NotFound, show
from timon_core.rules.team.mcp_servers import McpServer
from timon_core.rules.team.redaction import MASK
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import AgentRow, agent_names

Kind = Literal["skills", "mcp_servers"]


class ServerRow(Row):
    name = peewee.TextField()
    url = peewee.TextField(null=True)
    command = peewee.TextField(null=True)
    args = JsonField[list[str]]()
    sealed = JsonField[dict[str, str]]()  # Its headers, or else its variables.
    agent_id = peewee.IntegerField(null=True)  # The agent that declared it.
    updated_at = TimeField[datetime]()

    def record(self) -> McpServer:
        masked = dict.fromkeys(self.sealed, MASK)
        return McpServer(
            name=self.name,
            type="http" if self.url else "stdio",
            url=self.url,
            headers=masked if self.url else {},
            command=self.command,
            args=tuple(self.args),
            env={} if self.url else masked,
            declared_by=agent_names([self.agent_id]).get(self.agent_id),
            updated_at=self.updated_at,
        )


def server_named(name: str) -> ServerRow:
    if row := ServerRow.first(ServerRow.name == name):
        return row
    raise NotFound(
        f"There is no MCP server {show(name)}.", Hint("See {}.", action("mcp_servers.list"))
    )


def carriers(kind: Kind, name: str) -> list[tuple[Row, str]]:
    """Each row that names it, whatever its case, with the column that does."""
    tables: dict[type[Row], str] = {AgentRow: kind}
    tables |= dict.fromkeys((TaskRow, MissionRow), f"extra_{kind}")
    return [
        (row, column)
        for table, column in tables.items()
        for row in table.where(contains(getattr(table, column), f'"{name}"'))
    ]


def detach(kind: Kind, name: str) -> None:
    """A name left behind would be given to whoever uses it next."""
    for row, column in carriers(kind, name):
        row.change(**{column: [n for n in getattr(row, column) if n.lower() != name.lower()]})
