"""Accounts."""

from timon_core.foundation.callers import AccountRow
from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.rules.access import AccountRole, User
from timon_core.rules.errors import Conflict, NotFound, show
from timon_core.rules.values import Cursor, Limit, Line, Name, Page


class Users(Area):
    """The accounts that may call Timon. `owner` exists from the start."""

    @write("users:manage", people_only=True)
    def create(
        self, name: Name, *, role: AccountRole = "member", idempotency_key: Line | None = None
    ) -> User:
        """Add an account.

        Args:
            name: The account's name.
            role: An admin may do everything, a member works on the board, a viewer reads it.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        if name.casefold() == "engine" or AccountRow.first(AccountRow.name == name):
            raise Conflict(f"The name {show(name)} is taken.", "Choose another name.")
        row = AccountRow.create(name=name, role=role, created_at=self._tx.now)
        self._tx.record("user.created", f"Account {name} created as {role}", user=name)
        return _user(row)

    @read("users:manage", people_only=True)
    def list(self, *, limit: Limit = 100, cursor: Cursor | None = None) -> Page[User]:
        """List the accounts.

        Args:
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        return page_of(AccountRow, limit=limit, cursor=cursor, records=lambda r: map(_user, r))

    @read("kanban:read")
    def me(self) -> User:
        """Show the account that the caller acts for."""
        return _user(AccountRow.by_id(self._tx.caller.account_id))


def account_named(name: str) -> AccountRow:
    if row := AccountRow.first(AccountRow.name == name):
        return row
    raise NotFound(f"There is no account {show(name)}.", f"Add it with `timon user create {name}`.")


def _user(row: AccountRow) -> User:
    return User(id=row.id, name=row.name, role=row.role, created_at=row.created_at)
