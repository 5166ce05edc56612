"""Who may read a conversation, and who may write to it."""

from collections.abc import Sequence

from timon_core.rules.access.permissions import Caller
from timon_core.rules.actions import TEXT, Hint, partial_action
from timon_core.rules.errors import Forbidden


def may_read(caller: Caller, account_id: int) -> bool:
    """A conversation is its account's own. Those who manage the accounts may look in."""
    return caller.account_id == account_id or reads_all(caller)


def reads_all(caller: Caller) -> bool:
    return not caller.is_mission and caller.holds("users:manage")


def check_steering(caller: Caller, id: int, account_id: int, ancestors: Sequence[int]) -> None:
    """Whoever instructs a mission uses its rights, so only those it came from may."""
    if caller.is_mission and caller.mission_id not in ancestors:
        raise Forbidden(
            f"{caller.name} did not start mission {id}, and may not steer it.",
            "Write to its agent with agent_send_message.",
        )
    if not may_read(caller, account_id):
        raise Forbidden(
            f"Mission {id} acts for another account than {caller.name}.",
            Hint(
                "Start one of your own with {}.",
                partial_action("missions.spawn", agent="main", prompt=TEXT),
            ),
        )
