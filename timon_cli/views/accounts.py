"""Accounts, their roles and their tokens."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import note, say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import AccountRole, Page, SignIn, Token, User


def user_deleted(_: Timon, user: User) -> None:
    say(f"Deleted the account {user.name}.")


def roles(_: Timon, page: Page[AccountRole]) -> None:
    """Not a table, which would cut the permissions short."""
    for role in page.items:
        layout.heading(f"{role.name}: {', '.join(role.users) or 'nobody'}")
        layout.paragraph(", ".join(role.permissions) or "No permission.", lead="  ")


def role_deleted(_: Timon, role: AccountRole) -> None:
    say(f"Deleted the role {role.name}.")


def token_created(_: Timon, token: Token) -> None:
    """Only the secret goes to standard output, for `TIMON_TOKEN=$(timon token create)`."""
    say(token.token or "")
    holder = f"the workers of the pool {token.pool}" if token.pool else token.user
    note(f"This is token {token.id}, for {holder}. It is not shown again.")


def sign_in(_: Timon, made: SignIn) -> None:
    say(made.link)
    note(f"It signs one browser in as {made.user}, within 15 minutes.")
