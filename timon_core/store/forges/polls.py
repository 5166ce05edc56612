"""When a project's forge was last asked, and how that went."""

from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.forges.failures import ForgeWait
from timon_core.store.team.projects import slugs


class PollRow(Row):
    project_id = peewee.IntegerField()
    at = TimeField[datetime | None]()
    seen = peewee.TextField(null=True)  # A digest of Timon's own side at that time.
    nudges = peewee.IntegerField(default=0)
    failures = peewee.IntegerField(default=0)
    retry_at = TimeField[datetime | None]()
    cause = peewee.TextField(null=True)
    reason = peewee.TextField(null=True)
    hint = peewee.TextField(null=True)


def poll_of(project_id: int) -> PollRow:
    """One that is not stored yet says nothing. To change one, use `note_poll`."""
    return PollRow.find(project_id=project_id) or PollRow(project_id=project_id)


def note_poll(project_id: int, **columns: object) -> None:
    if row := PollRow.find(project_id=project_id):
        row.change(**columns)
    else:
        PollRow.create(project_id=project_id, **columns)


def nudge(project_id: int) -> None:
    """Have the forge asked soon, unless it is at its rate limit."""
    poll = poll_of(project_id)
    retry_at = poll.retry_at if poll.cause == "rate_limit" else None
    note_poll(project_id, nudges=poll.nudges + 1, retry_at=retry_at)


def forge_waits(hidden: frozenset[int]) -> tuple[ForgeWait, ...]:
    rows = [row for row in PollRow.having() if row.cause and row.project_id not in hidden]
    names = slugs(row.project_id for row in rows)
    return tuple(
        ForgeWait(
            project=names[row.project_id],
            cause=cast(Any, row.cause),
            reason=row.reason or "",
            hint=row.hint or "",
            retry_at=row.retry_at,
        )
        for row in rows
    )
