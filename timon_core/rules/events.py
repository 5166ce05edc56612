"""What happened, as live views and the audit log read it."""

from datetime import datetime
from typing import Any

from attrs import frozen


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
