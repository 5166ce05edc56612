"""Agents, and the backends that they run on."""

from datetime import datetime
from typing import Literal

from attrs import frozen

PermissionMode = Literal["plan", "default", "acceptEdits", "auto", "bypassPermissions"]

BUILT_IN_BACKENDS = ("claude", "copilot")


@frozen(kw_only=True)
class Agent:
    """A named worker. With no `backend` it follows the setting `default_backend`.

    An `automatic` one was created by Timon, for a role that nobody held.
    """

    id: int
    name: str
    project: str | None
    role: str | None
    backend: str | None
    model: str | None
    permission_mode: PermissionMode
    system_prompt: str
    allowed_tools: tuple[str, ...]
    reports_to: str | None
    automatic: bool
    created_at: datetime


@frozen(kw_only=True)
class Backend:
    """A built-in agent CLI, or a command that was added.

    `models` is empty where they are not known. After a usage limit, nothing starts on it before
    `closed_until`.
    """

    name: str
    command: str | None = None
    closes_on_exit: bool = False
    models: tuple[str, ...] = ()
    closed_until: datetime | None = None
