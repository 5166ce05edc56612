"""People's bearer tokens."""

from datetime import datetime

from timon_core.foundation.callers import AccountRow, TokenRow, issue_token
from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.access.users import account_named
from timon_core.rules.access.permissions import Caller, Token, require
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import InvalidInput, NotFound
from timon_core.rules.team.pools import Pool
from timon_core.rules.values import Cursor, Id, Limit, Line, Name, Page


class Tokens(Area):
    """Tokens for HTTP and MCP. Anyone manages their own; an admin manages all."""

    @write("kanban:read", people_only=True)
    def create(
        self, *, user: Name | None = None, pool: Pool | None = None, label: Line | None = None
    ) -> Token:
        """Make a token. Its secret is shown this once.

        Args:
            user: The account that it acts for. By default, your own.
            pool: Make it for the workers of this pool. They can do nothing else with it.
            label: A note on what it is for.
        """
        if pool and user:
            raise InvalidInput(
                f"A token cannot be for both {user} and the pool {pool}.", "Leave one out."
            )
        if pool:  # Its holder is sent the code and the secrets of any project.
            require(self._tx.caller, "users:manage")
        return grant_token(self._tx, account_meant(self._tx.caller, user), label=label, pool=pool)

    @read("kanban:read", people_only=True)
    def list(
        self, *, user: Name | None = None, limit: Limit = 100, cursor: Cursor | None = None
    ) -> Page[Token]:
        """List an account's tokens, without their secrets.

        Args:
            user: The account. By default, your own.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        account = account_meant(self._tx.caller, user)
        held = TokenRow.account_id == account.id, TokenRow.mission_id.is_null()
        return page_of(
            TokenRow, *held, limit=limit, cursor=cursor, records=lambda r: map(_token, r)
        )

    @write("kanban:read", people_only=True)
    def revoke(self, id: Id) -> Token:
        """Revoke a token. It stops working at once.

        Args:
            id: The token's id.
        """
        tx = self._tx
        row = TokenRow.first(TokenRow.id == id, TokenRow.mission_id.is_null())
        if row is None:
            raise NotFound(f"There is no token {id}.", Hint("See {}.", action("tokens.list")))
        if row.account_id != tx.caller.account_id:
            require(tx.caller, "users:manage")
        if row.revoked_at is None:
            row.change(revoked_at=tx.now)
            tx.record("token.revoked", f"Token {id} of {_token(row).user} revoked", token_id=id)
        return _token(row)


def account_meant(caller: Caller, name: str | None) -> AccountRow:
    if name is None or name.casefold() == caller.name.casefold():
        return AccountRow.by_id(caller.account_id)
    require(caller, "users:manage")
    return account_named(name)


def grant_token(
    tx: Transaction,
    account: AccountRow,
    *,
    label: str | None,
    pool: str | None = None,
    expires_at: datetime | None = None,
) -> Token:
    row, secret = issue_token(
        account_id=account.id, label=label, pool=pool, created_at=tx.now, expires_at=expires_at
    )
    holder = f"the pool {pool}" if pool else account.name
    tx.record("token.created", f"Token {row.id} made for {holder}", token_id=row.id)
    return _token(row, secret)


def _token(row: TokenRow, secret: str | None = None) -> Token:
    return Token(
        id=row.id,
        user=AccountRow.by_id(row.account_id).name,
        label=row.label,
        pool=row.pool,
        token=secret,
        created_at=row.created_at,
        expires_at=row.expires_at,
        revoked_at=row.revoked_at,
    )
