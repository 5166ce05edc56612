"""Agents, and the backends that they run on."""

import enum
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Name, Text

PermissionMode = Literal[
    "plan",
    "default",
    "acceptEdits",
    "auto",
    "bypassPermissions",
    "read-only",
    "workspace-write",
    "danger-full-access",
]
MemoryScope = Literal["none", "session", "agent", "global"]
Names = Annotated[Sequence[Name], AtMost(100)]
# Claude Code's names. Each driver knows what they are on its own CLI.
TOOLS = ("Bash", "Read", "Grep", "Glob", "Edit", "Write", "WebFetch", "WebSearch", "Task")
_Excluded = Annotated[
    str,
    Text(
        500,
        rf"{'|'.join(TOOLS)}|Bash\([^\r\n()]+\)|mcp__[A-Za-z0-9_-]+__[A-Za-z0-9_-]+",
        f"one of {', '.join(TOOLS)}, 'Bash(git push:*)' or mcp__SERVER__TOOL",
    ),
]
ExcludedTools = Annotated[Sequence[_Excluded], AtMost(200)]
Closure = Literal["usage_limit", "no_credit", "unavailable", "signed_out", "missing"]

BUILT_IN_BACKENDS = ("claude", "copilot", "codex", "opencode")
RESERVED_BACKENDS = (*BUILT_IN_BACKENDS, "none")
INSTALL = {
    "claude": "npm install -g @anthropic-ai/claude-code",
    "copilot": "npm install -g @github/copilot",
    "codex": "npm install -g @openai/codex",
    "opencode": "npm install -g opencode-ai",
}
SIGN_IN = {
    "claude": "claude auth login",
    "copilot": "copilot login",
    "codex": "codex login",
    "opencode": "opencode auth login",
}

# A keyring is reached over D-Bus, which confinement closes.
WITHOUT_KEYRING = {
    "copilot": "A confined Copilot cannot reach your keyring: give Timon a COPILOT_GITHUB_TOKEN, "
    "or set storeTokenPlaintext to true in ~/.copilot/settings.json before you sign in.",
    "codex": "A confined Codex cannot reach your keyring: leave cli_auth_credentials_store unset.",
}


class Trust(enum.IntEnum):
    """The one scale on which every CLI's permission modes lie."""

    READ = 0
    ASK = 1
    EDIT = 2
    ALL = 3


TRUST_OF: dict[str, Trust] = {
    "plan": Trust.READ,
    "read-only": Trust.READ,
    "default": Trust.ASK,
    "acceptEdits": Trust.EDIT,
    "auto": Trust.EDIT,
    "workspace-write": Trust.EDIT,
    "bypassPermissions": Trust.ALL,
    "danger-full-access": Trust.ALL,
}


def runs_anything(trust: Trust, *, confined: bool, read_only: bool) -> bool:
    """Whether an agent needs no grant. What is forbidden or excluded is still refused."""
    return trust is Trust.ALL or (trust is Trust.EDIT and confined and not read_only)


@frozen(kw_only=True)
class Agent:
    """A named worker. With no `backend` it follows the setting `default_backend`.

    An `automatic` one was created by Timon, for a role that nobody held. A `ceiling` is the mode
    of a weaker agent that changed it: it runs no higher until its `permission_mode` is set again.
    `icon_url` is a path on Timon's server.
    """

    id: int
    name: str
    project: str | None
    role: str | None
    backend: str | None
    model: str | None
    pool: str | None = None
    permission_mode: PermissionMode
    ceiling: PermissionMode | None
    system_prompt: str
    allowed_tools: tuple[str, ...]
    excluded_tools: tuple[str, ...]
    skills: tuple[str, ...]
    mcp_servers: tuple[str, ...]
    cwd: str | None
    memory_scope: MemoryScope
    reports_to: str | None
    icon_url: str | None
    automatic: bool
    created_at: datetime


@frozen(kw_only=True)
class Gauge:
    """How much of one allowance is used, as its CLI last said."""

    name: str
    used_percent: float
    resets_at: datetime | None


@frozen(kw_only=True)
class Backend:
    """A built-in agent CLI, or a command that was added, by a person or by a `plugin`.

    A CLI is shown as it answered at `asked_at`, with null for what is not known. It may run more
    than its `models`, unless `models_complete`. While it is closed, nothing starts on it before
    `closed_until`. With `acp`, its command speaks the Agent Client Protocol.
    """

    name: str
    command: str | None = None
    plugin: str | None = None
    acp: bool = False
    closes_on_exit: bool = False
    installed: bool | None = None
    version: str | None = None
    signed_in: bool | None = None
    problem: str | None = None
    asked_at: datetime | None = None
    models: tuple[str, ...] = ()
    models_complete: bool = False
    default_model: str | None = None
    quota: tuple[Gauge, ...] = ()
    quota_at: datetime | None = None
    closed_until: datetime | None = None
    closed_for: Closure | None = None

    @property
    def is_live(self) -> bool:
        """Whether it can be talked to during a turn."""
        return self.command is None or self.acp
