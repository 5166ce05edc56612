"""What happened, as live views and the audit log read it."""

from datetime import datetime
from typing import Any

from timon_core.rules.access.permissions import Caller
from timon_core.rules.lazy import frozen

# Families of events that only those who oversee the home may read.
RESTRICTED = ("user.", "token.", "secret.")
# A refused call changed nothing, so it is in the audit log alone.
REFUSED = "call.refused"


@frozen(kw_only=True)
class Event:
    """One change, committed with it. Ids only grow. `message` is a sentence for people."""

    id: int
    at: datetime
    kind: str
    actor: str
    message: str
    project: str | None
    task_id: int | None
    data: dict[str, Any]


@frozen(kw_only=True)
class AuditEntry:
    """An event with who caused it. `user` is null for the engine, `mission_id` for a person."""

    id: int
    at: datetime
    user: str | None
    actor: str
    mission_id: int | None
    kind: str
    message: str
    project: str | None
    task_id: int | None
    data: dict[str, Any]


def oversees(caller: Caller) -> bool:
    """Whether the caller reads restricted events, and those private to other accounts."""
    return not caller.is_mission and (caller.holds("audit:read") or caller.holds("users:manage"))
