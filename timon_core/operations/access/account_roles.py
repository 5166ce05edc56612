"""Making, changing and deleting the roles of accounts."""

from collections.abc import Collection

from timon_core.foundation.callers import AccountRoleRow, AccountRow, permissions_by_role
from timon_core.foundation.transaction import Transaction
from timon_core.rules.access import permissions as rules
from timon_core.rules.access.permissions import ROLE_PERMISSIONS, AccountRole, Permission
from timon_core.rules.actions import Blank, Hint, action, partial_action
from timon_core.rules.errors import Conflict, NotFound, show, some


def role_named(name: str) -> AccountRole:
    roles, key = permissions_by_role(), name.lower()
    if key not in roles:
        raise NotFound(
            f"There is no role {show(name)}.",
            Hint(
                "Use one of {}, or add it with {}.",
                some(roles),
                action("users.role_create", name=name),
            ),
        )
    return AccountRole(
        name=key,
        users=tuple(row.name for row in AccountRow.where(AccountRow.role == key)),
        permissions=rules.in_order(roles[key]),
    )


def create(tx: Transaction, name: str, permissions: Collection[Permission]) -> AccountRole:
    if name.lower() in permissions_by_role():
        raise Conflict(
            f"There is already a role {show(name)}.",
            Hint(
                "Change it with {}.",
                partial_action(
                    "users.role_update", f"Change {name}", name=name, grant=Blank("PERMISSION")
                ),
            ),
        )
    return _store(tx, name.lower(), permissions, "created")


def update(
    tx: Transaction,
    role: AccountRole,
    grant: Collection[Permission],
    revoke: Collection[Permission],
) -> AccountRole:
    permissions = rules.edited(role, grant, revoke)
    if permissions == role.permissions:
        return role
    return _store(tx, role.name, permissions, "updated")


def delete(tx: Transaction, role: AccountRole) -> AccountRole:
    if role.name in ROLE_PERMISSIONS:
        raise Conflict(f"The role {role.name} is built in.", "Give it to nobody, or edit it.")
    if role.users:
        raise Conflict(
            f"The role {role.name} is held by {some(role.users)}.",
            Hint(
                "Give each another first, as in {}.",
                action("users.update", name=role.users[0], role="viewer"),
            ),
        )
    AccountRoleRow.delete().where(AccountRoleRow.name == role.name).execute()
    tx.record("user.role_deleted", f"Role {role.name} deleted", role=role.name)
    return role


def _store(tx: Transaction, name: str, held: Collection[Permission], verb: str) -> AccountRole:
    permissions = rules.in_order(held)
    AccountRoleRow.insert(name=name, permissions=permissions).on_conflict_replace().execute()
    message = f"Role {name} {verb}: {', '.join(permissions) or 'no permission'}"
    tx.record(f"user.role_{verb}", message, role=name, permissions=permissions)
    return role_named(name)
