"""How many agents and merge queues work at once. One that waits for a slow remote takes no slot
from other repositories, and goes on when there is room again.
"""

from collections.abc import Iterable
from typing import NamedTuple

SLOW_FETCH = 0.4  # Seconds.
NEED_NONE = ("push", "publish")  # A merge queue's runs that only wait for a remote.


class Slot(NamedTuple):
    pool: str | None  # None is this machine.
    lent_by: str | None = None  # The repository whose slow fetch keeps this slot unused.


def taken(slots: Iterable[Slot], pool: str | None, repository: str | None) -> int:
    """As a task of `repository` counts them. Its own stay taken, or all its backlog would start."""
    return sum(slot.pool == pool and slot.lent_by in (None, repository) for slot in slots)
