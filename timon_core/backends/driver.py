"""What the engine asks of an agent CLI."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from attrs import frozen

from timon_core.rules.agents import PermissionMode
from timon_core.rules.turns import Ending, Entry


@frozen(kw_only=True)
class Turn:
    """All that one process of an agent is given."""

    folder: Path  # Private to this turn, for the files that the CLI needs.
    cwd: Path
    env: Mapping[str, str]
    instructions: str  # The agent's own prompt, then the skills.
    brief: str
    reminder: str | None  # Set when an earlier turn of this session left the task open.
    session_id: str
    model: str | None
    permission_mode: PermissionMode
    may_edit: bool
    check: str | None  # The project's check, which every agent may run.
    grants: Sequence[str]  # From the project and the agent, as `Bash(npm test:*)`.
    mcp_servers: Mapping[str, Mapping[str, Any]]


@frozen
class Invocation:
    argv: Sequence[str]
    env: Mapping[str, str]
    stdin: str


@frozen
class Output:
    """What an ended process left. `lines` may be cut short or hold anything at all."""

    exit_code: int
    lines: Iterable[str]
    stderr_tail: str


class Driver(Protocol):
    @property
    def variables(self) -> Sequence[str]:
        """Patterns of the environment variables that are this CLI's own."""

    def invocation(self, turn: Turn) -> Invocation:
        """Write what the CLI needs into `turn.folder`. Raises `Unavailable` if it is missing."""

    def entries(self, line: str) -> Iterable[Entry]:
        """What one line of standard output adds to the log."""

    def ending(self, output: Output) -> Ending: ...


def write_mcp_config(folder: Path, servers: Mapping[str, Mapping[str, Any]]) -> Path:
    path = folder / "mcp.json"
    path.touch(mode=0o600)
    path.write_text(json.dumps({"mcpServers": servers}), "utf-8")
    return path


def crashed(output: Output, error: str | None = None) -> Ending:
    """A failure, told by the CLI's own error or else by the end of what it wrote."""
    code = output.exit_code
    how = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
    detail = (error or output.stderr_tail).strip()
    return Ending("crashed", f"The agent {how}: {detail}" if detail else f"The agent {how}.")
