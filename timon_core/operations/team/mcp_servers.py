"""MCP servers."""

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.sealing import seal
from timon_core.foundation.session import Area
from timon_core.foundation.turn_secrets import note_known
from timon_core.operations.team.agent_fields import instruct_carriers, withdraw
from timon_core.rules.access.network_addresses import origin_of
from timon_core.rules.team import mcp_servers as rules
from timon_core.rules.team.claude_files.results import Definitions
from timon_core.rules.team.mcp_servers import Arguments, McpServer, Program, Transport, Url
from timon_core.rules.team.redaction import distinctive
from timon_core.rules.values import Page, Pairs, Prose, Slug
from timon_core.store.missions.missions import calling_mission
from timon_core.store.team.mcp_servers import ServerRow, server_named


class McpServers(Area):
    """The servers that agents and tasks can be given. Timon's own are not among them."""

    @read("kanban:read")
    def list(self) -> Page[McpServer]:
        """List the MCP servers that were added. Every agent has Timon's own as well."""
        return Page(tuple(row.record() for row in ServerRow.select().order_by(ServerRow.name)))

    @read("kanban:read")
    def get(self, name: Slug) -> McpServer:
        """Show an MCP server, with its secret values masked.

        Args:
            name: The server's name.
        """
        return server_named(name).record()

    @write("mcp:manage")
    def put(
        self,
        name: Slug,
        *,
        type: Transport | None = None,
        url: Url | None = None,
        headers: Pairs | None = None,
        command: Program | None = None,
        args: Arguments = (),
        env: Pairs | None = None,
    ) -> McpServer:
        """Declare an MCP server, or replace the one of that name.

        Args:
            name: The server's name.
            type: By default, http with a url and stdio with a command.
            url: The address of an http server.
            headers: Its headers, stored encrypted. *** keeps a value if the url is the same.
            command: The program of a stdio server, without arguments.
            args: Its arguments.
            env: Its variables, stored encrypted. *** keeps a value if it runs the same command.
        """
        tx, home = self._tx, self._session.home
        values = (headers or {}) | (env or {})
        server = McpServer(
            name=name,
            type=type or ("stdio" if command else "http"),
            url=url,
            headers=headers or {},
            command=command,
            args=tuple(args),
            env=env or {},
            updated_at=tx.now,
        )
        rules.check_name(name)
        rules.check_shape(server)
        rules.check_reach(tx.caller, server)
        if held := ServerRow.first(ServerRow.name == name):
            self._check_owner(held)
            if held.record().address != server.address:
                instruct_carriers(tx, "mcp_servers", held.name)
        kept = rules.kept_values(server, held.record() if held else None)
        row = held or ServerRow(name=name)
        row.sealed = {
            key: row.sealed[kept[key]] if key in kept else seal(home, value)
            for key, value in values.items()
        }
        row.url, row.command, row.args = url, command, [*args]
        row.agent_id, row.updated_at = self._agent_id(), tx.now
        row.save()
        note_known(home, tx.caller.mission_id, distinctive(values.values()))
        self._record(row, "replaced" if held else "declared")
        return row.record()

    @staged("mcp:manage", people_only=True)
    def import_file(
        self, *, content: Prose, variables: Pairs | None = None, dry_run: bool = False
    ) -> Definitions:
        """Declare the servers of a .mcp.json. No agent has one until it is given it.

        A name that is taken is left as it is, and an entry that is refused stops no other.

        Args:
            content: The file's text.
            variables: The values for each ${NAME} in it.
            dry_run: Give the result, and change nothing.
        """
        from timon_core.operations.team.claude_files import import_servers

        return import_servers(self._session, content, variables or {}, dry_run=dry_run)

    @write("mcp:manage")
    def remove(self, name: Slug) -> McpServer:
        """Remove an MCP server, and take it from every agent and task.

        Args:
            name: The server's name.
        """
        rules.check_name(name)
        row = server_named(name)
        self._check_owner(row)
        withdraw(self._tx, "mcp_servers", row.name)
        row.delete_instance()
        self._record(row, "removed")
        return row.record()

    def _agent_id(self) -> int | None:
        mission = calling_mission(self._tx.caller)
        return mission.agent_id if mission else None

    def _check_owner(self, row: ServerRow) -> None:
        rules.check_owner(self._tx.caller, row.name, its_own=row.agent_id == self._agent_id())

    def _record(self, row: ServerRow, verb: str) -> None:
        where = origin_of(row.url).url if row.url else row.command  # A path may hold a key.
        message = f"MCP server {row.name} {verb}: {where}"
        self._tx.record(f"mcp_server.{verb}", message, server=row.name)
