"""What keeps triggers from running away: loops, the hourly limit, and a webhook's retries."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from timon_core.rules.errors import RateLimited

LONGEST_CHAIN = 3  # Triggers in a row, each set off by the work of the one before.
HOUR = timedelta(hours=1)
RETRY_DELAYS = tuple(timedelta(minutes=each) for each in (1, 5, 30, 120, 480))


def loop_in(trigger_id: int, causes: Sequence[int]) -> str | None:
    if trigger_id in causes:
        return "Its own work led to this, and it does not set itself off."
    if len(causes) >= LONGEST_CHAIN:
        return f"{LONGEST_CHAIN} triggers in a row led to this, which is the limit."
    return None


def merged(chains: Sequence[Sequence[int]]) -> tuple[int, ...]:
    """The causes of what has several. The longest stays as it is, since it may repeat a 0."""
    longest = max(chains, key=len, default=())
    return (*longest, *sorted({id for chain in chains for id in chain} - {*longest}))


def rate_limited(per_hour: int, until: datetime) -> RateLimited:
    return RateLimited(
        f"The trigger has fired {per_hour} times within an hour, which is its limit.",
        f"Send it again after {until.isoformat(timespec='seconds')}.",
    )


def after_refusal(attempts: int, now: datetime) -> datetime | None:
    """When an outgoing webhook is tried again, if it is."""
    return now + RETRY_DELAYS[attempts - 1] if attempts <= len(RETRY_DELAYS) else None
