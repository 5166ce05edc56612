"""Agents."""

from collections.abc import Sequence
from typing import Annotated

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.operations.team import agent_fields, own_reviewer
from timon_core.operations.team.agent_limits import giver_of
from timon_core.rules.access import escalation
from timon_core.rules.board.agent_choice import ORCHESTRATOR, role_in_name
from timon_core.rules.board.attachments import NewFile
from timon_core.rules.errors import Conflict
from timon_core.rules.team.agents import Agent, ExcludedTools, MemoryScope, Names, PermissionMode
from timon_core.rules.team.claude_files.results import MOST_AGENTS, Definitions
from timon_core.rules.team.pools import Pool
from timon_core.rules.team.projects import Grants
from timon_core.rules.values import (
    UNSET,
    AtMost,
    Cursor,
    Folder,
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
from timon_core.store.team.agents import MAIN_ID, AgentRow, agent_named, agent_records, of_agent
from timon_core.store.team.projects import in_project, project_named, within


class Agents(Area):
    """The agents that people talk to, and that tasks are routed to."""

    @write("agents:manage", project=in_project)
    def create(
        self,
        name: Name,
        *,
        project: Slug | None = None,
        role: Name | None = None,
        backend: Name | None = None,
        model: Model | None = None,
        pool: Pool | None = None,
        permission_mode: PermissionMode | None = None,
        system_prompt: Prose = "",
        allowed_tools: Grants = (),
        excluded_tools: ExcludedTools = (),
        skills: Names = (),
        mcp_servers: Names = (),
        cwd: Folder | None = None,
        memory_scope: MemoryScope = "agent",
        reports_to: Name | None = None,
        idempotency_key: Line | None = None,
    ) -> Agent:
        """Create an agent, or replace the one of that name. To edit one, use update.

        Args:
            name: The agent's name, by custom PROJECT.ROLE.
            project: The project that it works in.
            role: The tasks that it gets: coder, reviewer, merger, docs, worker or researcher.
                By default, the role that its name ends in.
            backend: What it runs on. By default, the setting default_backend.
            model: The model. By default, the backend's own choice.
            pool: The pool of other machines that runs its tasks. By default, they run here.
            permission_mode: How much it may do without asking. By default acceptEdits, or the
                most that you may hand out if that is less.
            system_prompt: Instructions for all its work.
            allowed_tools: Commands that it may run, such as 'Bash(npm test:*)'.
            excluded_tools: Tools that it is denied, such as WebFetch or 'Bash(git push:*)'.
            skills: The skills that it is given.
            mcp_servers: The MCP servers that it is given, beside the built-in ones.
            cwd: Where it works outside a worktree. By default, in its project's folder.
            memory_scope: How far what it remembers reaches.
            reports_to: The agent above it. By default, its project's orchestrator or the main one.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        tx, row = self._tx, AgentRow.first(AgentRow.name == name)
        fields = given(
            project_id=project_named(project).id if project else None,
            role=role or (ORCHESTRATOR if row and row.id == MAIN_ID else role_in_name(name)),
            backend=backend,
            model=model,
            pool=pool,
            permission_mode=permission_mode or escalation.first_mode(giver_of(tx)),
            system_prompt=system_prompt,
            allowed_tools=allowed_tools,
            excluded_tools=excluded_tools,
            skills=skills,
            mcp_servers=mcp_servers,
            cwd=cwd,
            memory_scope=memory_scope,
            reports_to=reports_to,
            automatic=False,
        )
        if row is None:
            return agent_fields.create(tx, name, fields).record()
        agent_fields.change(tx, row, fields, "replaced")
        return row.record()

    @staged("agents:manage", project=in_project, people_only=True)
    def import_files(
        self,
        *,
        project: Slug,
        files: Annotated[Sequence[NewFile], AtMost(MOST_AGENTS)],
        dry_run: bool = False,
    ) -> Definitions:
        """Create agents from the Markdown files of .claude/agents, each as PROJECT.NAME.

        A name that is taken is left as it is, and a file that is refused stops no other.

        Args:
            project: The project that they work in.
            files: The files, each with its name and its content.
            dry_run: Give the result, and change nothing.
        """
        from timon_core.operations.team.claude_files import import_agents

        return import_agents(self._session, project, files, dry_run=dry_run)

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
        wanted = [~AgentRow.deleted, *within(self._tx.caller, AgentRow.project_id, project)]
        return page_of(AgentRow, *wanted, limit=limit, cursor=cursor, records=agent_records)

    @write("agents:manage", project=of_agent)
    def update(
        self,
        name: Name,
        *,
        project: Slug | Unset | None = UNSET,
        role: Name | Unset | None = UNSET,
        backend: Name | Unset | None = UNSET,
        model: Model | Unset | None = UNSET,
        pool: Pool | Unset | None = UNSET,
        permission_mode: PermissionMode | Unset = UNSET,
        system_prompt: Prose | Unset = UNSET,
        allowed_tools: Grants | Unset | None = UNSET,
        excluded_tools: ExcludedTools | Unset | None = UNSET,
        skills: Names | Unset | None = UNSET,
        mcp_servers: Names | Unset | None = UNSET,
        cwd: Folder | Unset | None = UNSET,
        memory_scope: MemoryScope | Unset = UNSET,
        reports_to: Name | Unset | None = UNSET,
    ) -> Agent:
        """Change the given fields of an agent, and no others. A list replaces the old one.

        Args:
            name: The agent's name.
            project: The project that it works in. Earlier conversations stay in theirs.
            role: The tasks that it gets: coder, reviewer, merger, docs, worker or researcher.
            backend: What it runs on.
            model: The model.
            pool: The pool of other machines that runs its tasks.
            permission_mode: How much it may do without asking.
            system_prompt: Instructions for all its work.
            allowed_tools: Commands that it may run, such as 'Bash(npm test:*)'.
            excluded_tools: Tools that it is denied, such as WebFetch or 'Bash(git push:*)'.
            skills: The skills that it is given.
            mcp_servers: The MCP servers that it is given, beside the built-in ones.
            cwd: Where it works outside a worktree.
            memory_scope: How far what it remembers reaches.
            reports_to: The agent above it.
        """
        row = agent_named(name)
        fields = given(
            role=role,
            backend=backend,
            model=model,
            pool=pool,
            permission_mode=permission_mode,
            system_prompt=system_prompt,
            allowed_tools=allowed_tools or (),
            excluded_tools=excluded_tools or (),
            skills=skills or (),
            mcp_servers=mcp_servers or (),
            cwd=cwd,
            memory_scope=memory_scope,
            reports_to=reports_to,
        )
        if project is not UNSET:
            fields |= agent_fields.moved(self._tx, row, project)
        if fields:
            agent_fields.change(self._tx, row, fields, "updated")
        return row.record()

    @write("agents:manage", project=of_agent)
    def rename(self, name: Name, new_name: Name) -> Agent:
        """Give an agent another name. Its tasks, history, pipelines and workflows follow.

        Args:
            name: The agent's name.
            new_name: What it is to be called.
        """
        from timon_core.store.automation import named_agents

        row = agent_named(name)
        if AgentRow.first(AgentRow.name == new_name, AgentRow.id != row.id):
            raise Conflict(f"There is already an agent {new_name}.", "Choose another name.")
        own_reviewer.check_not_own_reviewer(self._tx, row.name)
        agent_fields.announce(self._tx, row, "renamed", f"is now called {new_name}")
        named_agents.follow(row.name, new_name)
        row.change(name=new_name)
        return row.record()

    @write("agents:manage", project=of_agent)
    def set_scope(self, name: Name, scope: MemoryScope) -> Agent:
        """Set how far an agent's memory reaches.

        Args:
            name: The agent's name.
            scope: Nowhere, one conversation, all its own work, or every agent's.
        """
        return self.update(name, memory_scope=scope)

    @write("agents:manage", project=of_agent)
    def delete(self, name: Name) -> Agent:
        """Delete an agent that has no work left. Its tasks and conversations stay on record.

        Args:
            name: The agent's name.
        """
        agent = (row := agent_named(name)).record()
        agent_fields.retire(self._tx, row)
        return agent
