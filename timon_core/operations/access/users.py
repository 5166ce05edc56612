"""Accounts, and the roles that give them their permissions."""

import peewee

from timon_core.foundation.callers import AccountRow, MemberRow, permissions_by_role
from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.operations.access import account_roles
from timon_core.operations.access.account_roles import role_named
from timon_core.rules.access import permissions
from timon_core.rules.access.permissions import AccountRole, Permissions, User
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, NotFound, show
from timon_core.rules.values import UNSET, Cursor, Limit, Line, Name, Page, Unset
from timon_core.store.team.projects import ProjectRow


class Users(Area):
    """The accounts that may call Timon. `owner` exists from the start, and is always an admin."""

    @write("users:manage", people_only=True)
    def create(
        self, name: Name, *, role: Name = "member", idempotency_key: Line | None = None
    ) -> User:
        """Add an account.

        Args:
            name: The account's name.
            role: Its role: admin, member, viewer, or one of your own.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        if name.casefold() == "engine" or AccountRow.first(AccountRow.name == name):
            raise Conflict(f"The name {show(name)} is taken.", "Choose another name.")
        row = AccountRow.create(name=name, role=role_named(role).name, created_at=self._tx.now)
        self._tx.record("user.created", f"Account {name} created as {row.role}", user=name)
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
        """Show the account that the caller acts for, and its permissions."""
        return _user(AccountRow.by_id(self._tx.caller.account_id))

    @write("users:manage", people_only=True)
    def update(
        self, name: Name, *, role: Name | Unset = UNSET, disabled: bool | Unset = UNSET
    ) -> User:
        """Give an account another role, or disable it. Its agents are affected at once too.

        Args:
            name: The account's name.
            role: Its new role.
            disabled: Whether its tokens are refused. Its work and its name are kept.
        """
        row = account_named(name)
        if role is not UNSET and (role := role_named(role).name) != row.role:
            permissions.check_not_owner(row.id, f"become a {role}")
            row.change(role=role)
            self._tx.record("user.updated", f"Account {row.name} is now {role}", user=row.name)
        if disabled is not UNSET and disabled != row.disabled:
            permissions.check_not_owner(row.id, "be disabled")
            row.change(disabled=disabled)
            verb = "disabled" if disabled else "enabled"
            self._tx.record(f"user.{verb}", f"Account {row.name} {verb}", user=row.name)
        return _user(row)

    @write("users:manage", people_only=True)
    def delete(self, name: Name) -> User:
        """Delete an account that has no work on record, with its tokens and presets.

        Args:
            name: The account's name.
        """
        row = account_named(name)
        permissions.check_not_owner(row.id, "be deleted")
        instead = Hint(
            "Disable it instead: {}.",
            action("users.update", f"Disable {row.name}", name=row.name, disabled=True),
        )
        for own in MemberRow.where(MemberRow.account_id == row.id):
            if not MemberRow.first(MemberRow.project_id == own.project_id, MemberRow.id != own.id):
                slug = ProjectRow.by_id(own.project_id).slug
                raise Conflict(
                    f"{row.name} is the only member of {slug}, which would become open to all.",
                    instead,
                )
        try:
            row.delete_instance()
        except peewee.IntegrityError:
            raise Conflict(f"{row.name} has work on record, such as tasks.", instead) from None
        self._tx.record("user.deleted", f"Account {row.name} deleted", user=row.name)
        return _user(row)

    @read("users:manage", people_only=True)
    def role_list(self) -> Page[AccountRole]:
        """List the roles of accounts, with their permissions."""
        return Page(tuple(map(role_named, permissions_by_role())))

    @write("users:manage", people_only=True)
    def role_create(
        self, name: Name, *, like: Name = "viewer", grant: Permissions = ()
    ) -> AccountRole:
        """Add a role for accounts.

        Args:
            name: The role's name.
            like: The role whose present permissions it starts with.
            grant: Further permissions.
        """
        return account_roles.create(self._tx, name, {*role_named(like).permissions, *grant})

    @write("users:manage", people_only=True)
    def role_update(
        self, name: Name, *, grant: Permissions = (), revoke: Permissions = ()
    ) -> AccountRole:
        """Change a role's permissions. Its accounts and their agents are affected at once.

        Args:
            name: The role's name.
            grant: Permissions to add.
            revoke: Permissions to take away.
        """
        return account_roles.update(self._tx, role_named(name), grant, revoke)

    @write("users:manage", people_only=True)
    def role_delete(self, name: Name) -> AccountRole:
        """Delete a role of your own that no account has.

        Args:
            name: The role's name.
        """
        return account_roles.delete(self._tx, role_named(name))


def account_named(name: str) -> AccountRow:
    if row := AccountRow.first(AccountRow.name == name):
        return row
    raise NotFound(
        f"There is no account {show(name)}.",
        Hint("Add it with {}.", action("users.create", name=name)),
    )


def _user(row: AccountRow) -> User:
    return User(
        id=row.id,
        name=row.name,
        role=row.role,
        disabled=row.disabled,
        permissions=permissions.in_order(permissions_by_role()[row.role]),
        created_at=row.created_at,
    )
