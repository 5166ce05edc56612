"""What one process of an agent is given, and what it may therefore do."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from attrs import frozen

from timon_core.rules.team.agents import Trust, runs_anything
from timon_core.rules.team.commands.grants import Rule, commands_of, everyday


@frozen(kw_only=True)
class Turn:
    """All that one process of an agent is given."""

    binary: str  # The CLI's path. A command backend has its own.
    folder: Path  # Private to this turn, for the files that the CLI needs.
    cwd: Path
    env: Mapping[str, str]
    instructions: str  # The agent's own prompt, then the skills.
    prompt: str
    resume: str | None  # The session to carry on.
    model: str | None
    trust: Trust
    attended: bool = False  # A person can be asked for leave to do more.
    confined: bool = False
    web: bool = False  # It is confined, and its network has the public web.
    purpose: Literal["edit", "check", "read"]
    check: str | None  # The project's check, which every agent may run.
    setup: str | None = None  # The project's set-up.
    # From the project, its repository, the agent and the task: `Bash(npm test:*)`, `WebFetch`.
    grants: Sequence[str]
    excluded_tools: Sequence[str] = ()  # The agent's and the repository's, by Claude Code's names.
    readable: Sequence[Path] = ()  # Folders beside `cwd`.
    git_folders: Sequence[Path] = ()  # All that a commit in `cwd` writes to.
    mcp_servers: Mapping[str, Mapping[str, Any]]  # In the usual `mcpServers` form.
    declared_by_agents: Sequence[str] = ()  # Those of the servers that no person has written.

    @property
    def may_edit(self) -> bool:
        return self.purpose == "edit" and not self.excludes("Edit", "Write")

    @property
    def read_only(self) -> bool:
        """A reviewer is not: it has no tool that edits, but its commands may write."""
        return self.purpose == "read" or self.excludes("Edit", "Write")

    @property
    def runs_anything(self) -> bool:
        return runs_anything(self.trust, confined=self.confined, read_only=self.read_only)

    @property
    def may_fetch(self) -> bool:
        """If it is confined, the proxy decides what a fetch reaches."""
        allowed = self.confined or self.trust is Trust.ALL or "WebFetch" in self.grants
        return allowed and not self.excludes("WebFetch")

    @property
    def may_search(self) -> bool:
        """A search runs at the model's provider, where the proxy has no say."""
        allowed = self.web if self.confined else self.trust is Trust.ALL
        return (allowed or "WebSearch" in self.grants) and not self.excludes("WebSearch")

    @property
    def everyday_commands(self) -> list[Rule]:
        return everyday(
            may_edit=self.may_edit, check=self.check, setup=self.setup, read_only=self.read_only
        )

    @property
    def granted_commands(self) -> list[Rule]:
        return commands_of(self.grants)

    def excludes(self, *tools: str) -> bool:
        return any(tool in self.excluded_tools for tool in tools)

    @property
    def excluded_commands(self) -> list[Rule]:
        return commands_of(self.excluded_tools)

    def excluded_of(self, server: str) -> list[str]:
        prefix = f"mcp__{server}__"
        return [
            each.removeprefix(prefix) for each in self.excluded_tools if each.startswith(prefix)
        ]
