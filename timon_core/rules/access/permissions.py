"""Who is calling, and what they may do."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Annotated, Literal, get_args

from attrs import Factory

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost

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
Permissions = Annotated[Sequence[Permission], AtMost(100)]

OWNER_ID = 1

# The built-in roles, until somebody edits them.
ROLE_PERMISSIONS: dict[str, frozenset[Permission]] = {
    "admin": frozenset(get_args(Permission)),
    "member": frozenset({"kanban:read", "kanban:change"}),
    "viewer": frozenset({"kanban:read"}),
}
# With these, an admin can always undo any other edit.
_KEPT_BY_ADMIN = ("kanban:read", "users:manage")


@frozen(kw_only=True)
class Delegation:
    """Leave to act for an account while nobody is there, with the rights that it has by then."""

    name: str
    account_id: int
    ceiling: str | None = None  # The mode of the agent that gave it.
    depth: int = 0  # How many agents lie between it and a person.
    causes: tuple[int, ...] = ()  # The triggers that led to it.


@frozen(kw_only=True)
class Caller:
    """A person, a mission or an automation acting for an account, or the engine."""

    kind: Literal["person", "mission", "automation", "engine"]
    name: str
    role: str
    account_id: int
    user: str | None = None  # The account's name. The engine acts for nobody.
    permissions: frozenset[Permission] = Factory(lambda c: ROLE_PERMISSIONS[c.role], True)
    mission_id: int | None = None
    task_id: int | None = None
    project_id: int | None = None  # A mission's own, which its calls mean by default.
    hidden_projects: frozenset[int] = frozenset()
    delegation: Delegation | None = None  # An automation's.

    @property
    def is_mission(self) -> bool:
        return self.kind == "mission"

    def holds(self, permission: Permission) -> bool:
        return permission in self.permissions


@frozen(kw_only=True)
class User:
    """An account."""

    id: int
    name: str
    role: str
    disabled: bool
    permissions: tuple[Permission, ...]
    created_at: datetime


@frozen(kw_only=True)
class AccountRole:
    """A set of permissions, and the accounts that hold it."""

    name: str
    users: tuple[str, ...]
    permissions: tuple[Permission, ...]


@frozen(kw_only=True)
class Token:
    """A person's or a pool's bearer token. The secret, `token`, is given once, when it is made.

    Only a browser's token expires.
    """

    id: int
    user: str
    label: str | None
    pool: str | None = None
    token: str | None = None
    created_at: datetime
    expires_at: datetime | None = None
    revoked_at: datetime | None


def require(caller: Caller, permission: Permission) -> None:
    if not caller.holds(permission):
        raise Forbidden(
            f"{caller.name} has the role {caller.role}, which lacks the permission {permission}.",
            Hint(
                "Ask an admin for another role, or to run {}.",
                action("users.role_update", name=caller.role, grant=[permission]),
            ),
        )


def require_person(caller: Caller, action: str) -> None:
    if caller.is_mission or caller.delegation:
        raise Forbidden(
            f"Only a person may {action}, and {caller.name} is an agent.",
            "Say what you need in your task's comment, or block the task with that reason."
            if caller.task_id
            else "Tell the user what you need, and leave it to them.",
        )


def require_project(caller: Caller, project_id: int | None) -> None:
    """A project that lists its members is closed to everyone else but admins."""
    if project_id in caller.hidden_projects:
        raise Forbidden(
            f"{caller.name} is not a member of that project.",
            "Ask an admin to add you with `timon project update SLUG --members NAME`.",
        )


def sees_every_project(permissions: Collection[Permission]) -> bool:
    """Whoever manages the accounts could make a token of any member."""
    return "users:manage" in permissions


def check_not_owner(account_id: int, change: str) -> None:
    """The owner is the admin who cannot be locked out."""
    if account_id == OWNER_ID:
        raise Conflict(
            f"The account owner cannot {change}: it is whoever can open Timon's home.",
            Hint(
                "To keep it off the network, revoke the tokens in {}.",
                action("tokens.list", user="owner"),
            ),
        )


def edited(
    role: AccountRole, grant: Collection[Permission], revoke: Collection[Permission]
) -> tuple[Permission, ...]:
    if not grant and not revoke:
        raise InvalidInput(f"No change is given for {role.name}.", "Give grant, revoke or both.")
    for permission in revoke:
        if permission in grant:
            raise InvalidInput(f"{permission} is both granted and revoked.", "Leave one out.")
        if role.name == "admin" and permission in _KEPT_BY_ADMIN:
            raise Conflict(
                f"The role admin keeps {permission}, so that nobody is locked out.",
                "Give the accounts that should lack it another role.",
            )
    return in_order({*role.permissions, *grant} - {*revoke})


def in_order(permissions: Collection[Permission]) -> tuple[Permission, ...]:
    return tuple(each for each in get_args(Permission) if each in permissions)
