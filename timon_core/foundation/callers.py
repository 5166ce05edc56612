"""Accounts and tokens: from a credential to the caller behind it."""

import enum
from datetime import datetime

import peewee

from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.access import Caller
from timon_core.rules.errors import Unauthenticated

OWNER_ID = 1


class Local(enum.Enum):
    """Callers that need no token, because they can open the database themselves."""

    OWNER = enum.auto()
    ENGINE = enum.auto()


Credential = Local | str


class AccountRow(Row):
    name = peewee.TextField()
    role = peewee.TextField()
    created_at = TimeField[datetime]()


class MemberRow(Row):
    project_id = peewee.IntegerField()
    account_id = peewee.IntegerField()


class TokenRow(Row):
    digest = peewee.TextField()
    account_id = peewee.IntegerField()
    label = peewee.TextField(null=True)
    mission_id = peewee.IntegerField(null=True)
    task_id = peewee.IntegerField(null=True)
    project_id = peewee.IntegerField(null=True)
    created_at = TimeField[datetime]()
    revoked_at = TimeField[datetime | None]()


_LOCAL = {
    Local.OWNER: Caller(kind="person", name="owner", role="admin", account_id=OWNER_ID),
    Local.ENGINE: Caller(kind="engine", name="engine", role="admin", account_id=OWNER_ID),
}


def identify(credential: Credential) -> Caller:
    if isinstance(credential, Local):
        return _LOCAL[credential]
    token = TokenRow.first(TokenRow.digest == _digest(credential))
    if token is not None and token.mission_id is not None and token.revoked_at is not None:
        raise Unauthenticated(
            f"This token belonged to mission {token.mission_id}, whose turn has ended.",
            "Stop working on the task: Timon has taken it back.",
        )
    if token is None or token.revoked_at is not None:
        raise Unauthenticated(
            "The token is missing, unknown or revoked.", "Make one with `timon token create`."
        )
    account = AccountRow.by_id(token.account_id)
    is_person = token.mission_id is None
    return Caller(
        kind="person" if is_person else "mission",
        name=account.name if is_person else f"{token.label} (mission {token.mission_id})",
        role=account.role,
        account_id=account.id,
        mission_id=token.mission_id,
        task_id=token.task_id,
        project_id=token.project_id,
        hidden_projects=frozenset() if account.role == "admin" else _closed_to(account),
    )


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
    TokenRow.update(revoked_at=now).where(
        TokenRow.mission_id == mission_id, TokenRow.revoked_at.is_null()
    ).execute()


def _digest(secret: str) -> str:
    import hashlib

    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
