"""Importing the servers and agents that a repository defines, each by the ordinary operation."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from timon_core.foundation.session import Session
from timon_core.operations.team.agents import Agents
from timon_core.operations.team.mcp_servers import McpServers
from timon_core.operations.team.skills import Skills
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.attachments import NewFile
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput, NotFound
from timon_core.rules.team.claude_files import agents, servers
from timon_core.rules.team.claude_files.results import Definition, Definitions, as_name
from timon_core.rules.text import decoded
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.mcp_servers import ServerRow
from timon_core.store.team.projects import project_named
from timon_core.store.team.teams import Team

T = TypeVar("T")


class _DryRunEnded(Exception):
    """Undoes the transaction, so that a dry run meets every refusal that the import would."""


def import_servers(
    session: Session, content: str, variables: Mapping[str, str], *, dry_run: bool
) -> Definitions:
    def add(written: str, entry: object) -> Definition:
        name = as_name(written) or written
        if held := ServerRow.first(ServerRow.name == name):
            cure = Hint(
                "To replace it, first run {}.", action("mcp_servers.remove", name=held.name)
            )
            return Definition(name=name, outcome="known", detail=cure)
        found = servers.server(entry, variables)
        McpServers(session).put(name, **found.fields)
        return Definition(name=name, outcome="added", detail=found.detail, notes=found.notes)

    return _each(session, [*servers.entries(content).items()], add, dry_run=dry_run)


def import_agents(
    session: Session, slug: str, files: Sequence[NewFile], *, dry_run: bool
) -> Definitions:
    with session.reading() as tx:
        project = project_named(slug)
        pin = Team(project).pins.get("code")
        backend = (pin and pin.backend) or tx.settings.default_backend
        names = {row.name for row in ServerRow.where()}
    skills = {each.id for each in Skills(session).list().items}
    around = agents.Surroundings(
        project=project.slug, backend=backend, skills=skills, servers=names
    )

    def add(file: str, content: bytes) -> Definition:
        if len(content) > agents.LARGEST:
            raise InvalidInput(f"It has more than {agents.LARGEST:,} bytes.", "Shorten it.")
        found = agents.subagent(file, decoded("It", content), around)
        if AgentRow.first(AgentRow.name == found.name):
            detail = f"There is an agent of that name, so {file} is not read."
            return Definition(name=found.name, outcome="known", detail=detail)
        agent = Agents(session).create(found.name, project=slug, **found.fields)
        detail = f"From {file}" + (f", on {agent.model}" if agent.model else "")
        detail += f", without {', '.join(agent.excluded_tools)}." if agent.excluded_tools else "."
        return Definition(name=agent.name, outcome="added", detail=detail, notes=found.notes)

    return _each(session, [(file.name, file.content) for file in files], add, dry_run=dry_run)


def _each(
    session: Session,
    entries: Sequence[tuple[str, T]],
    add: Callable[[str, T], Definition],
    *,
    dry_run: bool,
) -> Definitions:
    results = []
    with contextlib.suppress(_DryRunEnded), session.writing():
        for name, entry in entries:
            try:
                results += [add(name, entry)]
            except (InvalidInput, Conflict, Forbidden, NotFound) as refusal:
                detail = f"{refusal.message} {refusal.hint}"
                results += [Definition(name=name.strip(), outcome="skipped", detail=detail)]
        if dry_run:
            raise _DryRunEnded
    return Definitions(dry_run=dry_run, entries=tuple(results))
