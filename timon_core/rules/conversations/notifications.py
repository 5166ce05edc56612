"""The events that are worth a person's attention, and their way to a phone."""

from typing import Annotated

from timon_core.rules.errors import Forbidden
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Text, not_empty

ALERTS = (
    "notification",
    "task.blocked",
    "task.no_changes",
    "task.awaiting_approval",
    "task.dropped",
    "base.failing",
    "forge.failed",
    "backend.closed",
    "budget.reached",
    "pair.held",
    "card.opened",
    "workflow.asked",
    "workflow.proposed",
    "workflow.failed",
)
MOST_IN_AN_HOUR = 30

Brief = Annotated[str, not_empty(2000)]
Address = Annotated[str, Text(2000, r"https?://[^\s/?#]+\S*", "an http or https address")]


@frozen(kw_only=True)
class Forwarding:
    """Where notifications go. An address or a command often holds a key, so neither is shown."""

    webhook_host: str | None
    command: bool
    problem: str | None


def check_rate(sent_this_hour: int) -> None:
    if sent_this_hour >= MOST_IN_AN_HOUR:
        raise Forbidden(
            f"You have sent {MOST_IN_AN_HOUR} notifications within an hour, which is the limit.",
            "Put the rest in your answer.",
        )
