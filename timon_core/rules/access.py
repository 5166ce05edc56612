"""Who is calling, and what they may do."""

from datetime import datetime
from typing import Literal, get_args

from attrs import frozen

from timon_core.rules.errors import Forbidden

Permission = Literal[
    "kanban:read",
    "kanban:change",
    "projects:manage",
    "agents:manage",
    "agents:privileged-config",
    "skills:manage",
    "mcp:manage",
    "secrets:create",
    "secrets:manage",
    "terminal:open",
    "audit:read",
    "settings:manage",
    "users:manage",
]
AccountRole = Literal["admin", "member", "viewer"]

ROLE_PERMISSIONS: dict[str, frozenset[Permission]] = {
    "admin": frozenset(get_args(Permission)),
    "member": frozenset({"kanban:read", "kanban:change"}),
    "viewer": frozenset({"kanban:read"}),
}


@frozen(kw_only=True)
class Caller:
    """A person, a mission acting for the account that launched it, or the engine."""

    kind: Literal["person", "mission", "engine"]
    name: str
    role: str
    account_id: int
    mission_id: int | None = None
    task_id: int | None = None
    project_id: int | None = None  # A mission's own, which its calls mean by default.
    hidden_projects: frozenset[int] = frozenset()

    @property
    def is_mission(self) -> bool:
        return self.kind == "mission"

    def holds(self, permission: Permission) -> bool:
        return permission in ROLE_PERMISSIONS.get(self.role, ())


@frozen(kw_only=True)
class User:
    """An account."""

    id: int
    name: str
    role: str
    created_at: datetime


@frozen(kw_only=True)
class Token:
    """A person's bearer token. The secret, `token`, is given once, when it is made."""

    id: int
    user: str
    label: str | None
    token: str | None = None
    created_at: datetime
    revoked_at: datetime | None


def require(caller: Caller, permission: Permission) -> None:
    if not caller.holds(permission):
        roles = [role for role, held in ROLE_PERMISSIONS.items() if permission in held]
        raise Forbidden(
            f"{caller.name} has the role {caller.role}, which lacks the permission {permission}.",
            f"Use an account with the role {' or '.join(roles)}.",
        )


def require_person(caller: Caller, action: str) -> None:
    if caller.is_mission:
        raise Forbidden(
            f"Only a person may {action}, and {caller.name} is an agent.",
            "Say what you need in your task's comment, or block the task with that reason.",
        )


def require_project(caller: Caller, project_id: int | None) -> None:
    """A project that lists its members is closed to everyone else but admins."""
    if project_id in caller.hidden_projects:
        raise Forbidden(
            f"{caller.name} is not a member of that project.",
            "Ask an admin to add you with `timon project update SLUG --members NAME`.",
        )
