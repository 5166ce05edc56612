"""Offering the backlogs, MCP servers and agents that the repository holds."""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from timon_cli import import_agents, import_backlog, import_servers, layout
from timon_cli.init.questions import agrees
from timon_cli.terminal import say
from timon_cli.views import definitions, transfer
from timon_core import Timon, TimonError
from timon_core.records import Definitions, Project

_BACKLOGS = (
    *("backlog", ".backlog", ".taskmaster", ".beads"),
    *(".kiro/specs/*/tasks.md", "specs/*/tasks.md", "TODO.md", "TASKS.md"),
)


class Source(NamedTuple):
    path: Path
    what: str
    command: str
    operation: str
    read: Callable[[str], dict[str, Any]]


def offer(timon: Timon, project: Project, *, asks: bool, quiet: bool) -> list[dict[str, object]]:
    """Gives what is left to import. Nothing is imported unasked: a server is a program to run."""
    left: list[dict[str, object]] = []
    for source in _sources(Path(str(project.cwd))):
        whose = {} if source.what == "MCP server" else {"project": project.slug}
        shown, problem, count = os.path.relpath(source.path), None, 0
        try:
            arguments = source.read(str(source.path)) | whose
            trial = timon.call(source.operation, arguments | {"dry_run": True})
        except (TimonError, OSError) as error:
            problem = error.message if isinstance(error, TimonError) else str(error)
        else:
            is_listed = isinstance(trial, Definitions)
            outcomes = [each.outcome for each in trial.entries] if is_listed else []
            count = outcomes.count("added") if is_listed else trial.added
            if not (count or set(outcomes) == {"skipped"}):
                continue
        words = [shown, *(["--project", project.slug] if whose else [])]
        command = f"timon {source.command} {shlex.join(words)}"
        if not quiet:
            say()
            has = f"has {count:,} {source.what}{'s' * (count != 1)} to import."
            layout.paragraph(f"{shown} {f'cannot be imported: {problem}' if problem else has}")
        if asks and not problem and _imports(timon, source, arguments, trial, count):
            continue
        if not (quiet or problem):
            layout.paragraph(f"Nothing of it was imported. To do so, run `{command}`.")
        left += [{"path": shown, "new": count, "problem": problem, "command": command}]
    return left


def _imports(
    timon: Timon, source: Source, arguments: dict[str, Any], trial: Any, count: int
) -> bool:
    if isinstance(trial, Definitions):
        definitions.listed(trial)
    if not (count and agrees("Import?" if source.what != "task" else "Import, paused?")):
        return False
    result = timon.call(source.operation, arguments)
    if isinstance(result, Definitions):
        say(f"Imported {sum(each.outcome == 'added' for each in result.entries)}.")
    else:
        transfer.imported(timon, result)
    return True


def _sources(top: Path) -> Iterator[Source]:
    """Servers come before the agents that may name them."""
    for path in (path for pattern in _BACKLOGS for path in sorted(top.glob(pattern))):
        if path.is_file() == (path.suffix == ".md"):
            yield Source(path, "task", "import", "transfer.import_file", _backlog)
    if (path := top / import_servers.FILE).is_file():
        read = import_servers.arguments_for
        yield Source(path, "MCP server", "mcp-server import", "mcp_servers.import_file", read)
    if any((path := top / import_agents.FOLDER).rglob("*.md")):
        read = import_agents.arguments_for
        yield Source(path, "agent", "agent import", "agents.import_files", read)


def _backlog(path: str) -> dict[str, Any]:
    name, content = import_backlog.read_backlog(path)
    return {"name": name, "content": content}
