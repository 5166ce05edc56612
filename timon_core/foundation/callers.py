"""Accounts and tokens: from a credential to the caller behind it."""

import enum
from datetime import datetime

import attrs
import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.access.permissions import (
    OWNER_ID,
    ROLE_PERMISSIONS,
    Caller,
    Delegation,
    Permission,
    require,
    require_project,
    sees_every_project,
)
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Unauthenticated


class Local(enum.Enum):
    """Callers that have no token, and can open the database themselves."""

    OWNER = enum.auto()
    ENGINE = enum.auto()
    STRAY = enum.auto()  # An agent, or a script of a project's, that came without its token.


Credential = Local | Delegation | str


class AccountRow(Row):
    name = peewee.TextField()
    role = peewee.TextField()
    disabled = peewee.BooleanField(default=False)
    created_at = TimeField[datetime]()


class AccountRoleRow(Row):
    name = peewee.TextField()
    permissions = JsonField[list[Permission]]()


class MemberRow(Row):
    project_id = peewee.IntegerField()
    account_id = peewee.IntegerField()


class TokenRow(Row):
    digest = peewee.TextField()
    account_id = peewee.IntegerField()
    label = peewee.TextField(null=True)
    pool = peewee.TextField(null=True)  # A worker's token is good for no operation.
    mission_id = peewee.IntegerField(null=True)
    task_id = peewee.IntegerField(null=True)
    project_id = peewee.IntegerField(null=True)
    created_at = TimeField[datetime]()
    expires_at = TimeField[datetime | None]()
    revoked_at = TimeField[datetime | None]()


_ENGINE = Caller(kind="engine", name="engine", role="admin", account_id=OWNER_ID)


def permissions_by_role() -> dict[str, frozenset[Permission]]:
    edited = {row.name: frozenset(row.permissions) for row in AccountRoleRow.where()}
    return ROLE_PERMISSIONS | edited


def identify(credential: Credential, now: datetime) -> Caller:
    if credential is Local.ENGINE:
        return _ENGINE
    if credential is Local.OWNER:
        return _person(AccountRow(id=OWNER_ID, name="owner", role="admin"))
    if isinstance(credential, Delegation):
        return delegated(credential)
    if credential is Local.STRAY:
        raise Unauthenticated(
            "This runs inside one of Timon's missions or checks, so it cannot act as the owner.",
            "Keep the TIMON_TOKEN that the mission was started with, and in Python use "
            "`Timon.from_environment()`.",
        )
    token = TokenRow.find(digest=_digest(credential))
    if token is not None and token.mission_id is not None and token.revoked_at is not None:
        raise Unauthenticated(
            f"This token belonged to mission {token.mission_id}, whose turn has ended.",
            "Stop working on the task: Timon has taken it back.",
        )
    if token is None or token.revoked_at is not None:
        raise Unauthenticated(
            "The token is missing, unknown or revoked.",
            Hint("Make one with {}.", action("tokens.create")),
        )
    if token.expires_at is not None and token.expires_at <= now:
        raise Unauthenticated(
            f"This sign-in expired on {token.expires_at:%Y-%m-%d}.",
            Hint("Sign in again with {}.", action("signins.create")),
        )
    if token.pool is not None:
        raise Unauthenticated(
            f"This token is for the workers of the pool {token.pool}, and can do nothing else.",
            Hint("Make one for yourself with {}.", action("tokens.create")),
        )
    return _bearer(token)


def delegated(delegation: Delegation) -> Caller:
    person = _person(AccountRow.by_id(delegation.account_id))
    return attrs.evolve(person, kind="automation", name=delegation.name, delegation=delegation)


def pool_of(secret: str) -> str:
    """The pool whose workers hold this token."""
    token = TokenRow.first(TokenRow.digest == _digest(secret), TokenRow.revoked_at.is_null())
    if token is None or token.pool is None:
        raise Unauthenticated(
            "The token is unknown, revoked, or not a pool's.",
            "Make one with `timon token create --pool NAME`, and put it in TIMON_TOKEN.",
        )
    require(_person(AccountRow.by_id(token.account_id)), "users:manage")
    return token.pool


def _bearer(token: TokenRow) -> Caller:
    person = _person(AccountRow.by_id(token.account_id))
    if token.mission_id is None:
        return person
    return attrs.evolve(
        person,
        kind="mission",
        name=f"{token.label} (mission {token.mission_id})",
        mission_id=token.mission_id,
        task_id=token.task_id,
        project_id=token.project_id,
    )


def _person(account: AccountRow) -> Caller:
    if account.disabled:
        raise Unauthenticated(
            f"The account {account.name} is disabled.",
            Hint(
                "An admin can enable it with {}.",
                action("users.update", f"Enable {account.name}", name=account.name, disabled=False),
            ),
        )
    permissions = permissions_by_role()[account.role]
    return Caller(
        kind="person",
        name=account.name,
        role=account.role,
        account_id=account.id,
        user=account.name,
        permissions=permissions,
        hidden_projects=frozenset() if sees_every_project(permissions) else _closed_to(account),
    )


def check_may_work(account_id: int, project_id: int | None) -> None:
    """An account may lose its rights while its work waits. No agent then starts for it."""
    person = _person(AccountRow.by_id(account_id))
    require(person, "kanban:change")
    require_project(person, project_id)


def may_read(account_id: int, project_id: int | None) -> bool:
    person = _person(AccountRow.by_id(account_id))
    return person.holds("kanban:read") and project_id not in person.hidden_projects


def _closed_to(account: AccountRow) -> frozenset[int]:
    members = MemberRow.where()
    own = {member.project_id for member in members if member.account_id == account.id}
    return frozenset(member.project_id for member in members) - own


def issue_token(**columns: object) -> tuple[TokenRow, str]:
    """A new token and its secret, of which only the digest is stored."""
    import secrets

    secret = f"timon_{secrets.token_urlsafe(32)}"
    return TokenRow.create(digest=_digest(secret), **columns), secret


def revoke_mission_tokens(mission_id: int, now: datetime) -> None:
    for token in TokenRow.having("id", mission_id=mission_id, revoked_at=None):
        token.change(revoked_at=now)


def _digest(secret: str) -> str:
    import hashlib

    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
