"""What the engine asks of an agent CLI."""

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol

from attrs import Factory, frozen

from timon_core.rules.confinement.policy import Needs
from timon_core.rules.missions.turns import Ending, Entry, Spend
from timon_core.rules.team.agents import Trust, runs_anything
from timon_core.rules.team.commands.grants import Rule, commands_of, everyday

# Longer than a ten-minute test suite or form, and shorter than the silence that ends a turn.
TOOL_TIMEOUT_MS = 15 * 60_000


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


@frozen
class Live:
    """The CLI is talked to while it runs."""

    dialogue: str  # A module of `backends.live`.
    opening: Mapping[str, Any]  # What that dialogue starts from, as JSON. It may hold secrets.
    starts_alone: bool = False  # Two that start at once would race on the user's state.


@frozen
class Invocation:
    argv: Sequence[str]
    env: Mapping[str, str]
    stdin: str
    # Matches the line after which this CLI may hang, and should be given only a moment more.
    last_words: str | None = None
    live: Live | None = None  # With it, `stdin` is not used.


@frozen(kw_only=True)
class Output:
    """What an ended process left. `lines` may be cut short or hold anything at all."""

    exit_code: int
    lines: Iterable[str]
    stderr_tail: str
    folder: Path
    now: datetime
    went_silent: bool = False  # The watchdog ended it.
    before: Spend = Factory(Spend)  # What the session had used before this turn.

    @property
    def complaint(self) -> str:
        return re.sub(r"\x1b\[[0-9;]*m", "", self.stderr_tail).strip()


class Driver(Protocol):
    @property
    def variables(self) -> Sequence[str]:
        """Patterns of the environment variables that are this CLI's own."""

    def state(self) -> Sequence[Path]:
        """The folders that it writes. A confined mission gets folders of its own in their place."""

    def needs(self, env: Mapping[str, str]) -> Needs:
        """What it must see and reach if confined. `env` is what it inherits from Timon."""

    def invocation(self, turn: Turn) -> Invocation:
        """Write what the CLI needs into `turn.folder`."""

    def entries(self, line: str) -> Iterable[Entry]:
        """What one line of standard output adds to the log."""

    def ending(self, output: Output) -> Ending: ...


def write_file(path: Path, content: str | Mapping[str, Any]) -> Path:
    """Text as it is, a mapping as JSON. It may hold a token, so only its owner can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def state_folder(variable: str, default: str, inner: str = "") -> Path:
    """A mission's own variables have no say in it."""
    return Path(os.environ.get(variable) or Path.home() / default, inner)
