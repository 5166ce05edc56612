"""What pipelines, routines and triggers have in common."""

from typing import Annotated

from timon_core.rules.access.permissions import Caller
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput, show
from timon_core.rules.values import Text

MOST_OF_A_KIND = 200  # For each account.

IdOrName = int | str
Cron = Annotated[str, Text(200)]


def check_name(noun: str, name: str, *, taken: bool) -> None:
    if name.isdecimal():
        raise InvalidInput(f"The name {name} could be taken for an id.", "Put a letter in it.")
    if taken:
        raise Conflict(f"There is already a {noun} {show(name)}.", "Choose another name.")


def check_room(noun: str, count: int) -> None:
    if count >= MOST_OF_A_KIND:
        raise Conflict(
            f"Your account has {MOST_OF_A_KIND} {noun}s, which is the limit.",
            f"Take one of `timon {noun} list` away first.",
        )


def check_own(caller: Caller, account_id: int, what: str) -> None:
    """It acts for its account, so whoever changes it commands that account's rights."""
    if account_id != caller.account_id and not caller.holds("users:manage"):
        raise Forbidden(
            f"The {what} belongs to another account.", "Make one of your own, or ask an admin."
        )
