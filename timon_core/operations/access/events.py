"""Reading what happened."""

import time
from collections.abc import Sequence
from typing import Annotated, Any

from timon_core.foundation.operation import read, staged
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import EventRow, last_event_id
from timon_core.rules.access.events import REFUSED, RESTRICTED, Event, oversees
from timon_core.rules.access.permissions import Caller
from timon_core.rules.values import Between, Cursor, Id, Limit, Page, Slug
from timon_core.store.team.projects import in_project, slugs, within

_POLL = 0.05  # Seconds.


class Events(Area):
    """Every change, in the order in which it was committed."""

    @read("kanban:read", project=in_project)
    def list(
        self,
        *,
        project: Slug | None = None,
        task_id: Id | None = None,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[Event]:
        """List events, oldest first.

        Args:
            project: Only those of this project.
            task_id: Only those of this task.
            limit: The most to return.
            cursor: Start after the event with this id.
        """
        wanted = visible_events(self._tx.caller, project)
        if task_id is not None:
            wanted += [EventRow.task_id == task_id]
        return page_of(EventRow, *wanted, limit=limit, cursor=cursor, records=event_records)

    @staged("kanban:read")
    def wait(
        self, *, cursor: Cursor | None = None, seconds: Annotated[int, Between(0, 60)] = 20
    ) -> Page[Event]:
        """Wait for new events. `next_cursor` is always set: pass it to the next call.

        Args:
            cursor: Start after the event with this id. By default, from now.
            seconds: The longest to wait before returning none.
        """
        deadline = time.monotonic() + seconds
        while True:
            with self._session.reading():
                latest = last_event_id()
                cursor = cursor or str(latest)
                if latest > int(cursor):
                    page = self.list(cursor=cursor, limit=1000)
                    cursor = page.next_cursor or str(latest)
                    if page.items:
                        return Page(page.items, cursor)
            if time.monotonic() >= deadline:
                return Page((), cursor)
            time.sleep(_POLL)


def visible_events(caller: Caller, project: str | None = None) -> list[Any]:
    wanted = [EventRow.kind != REFUSED, *within(caller, EventRow.project_id, project)]
    if not oversees(caller):
        wanted += [~EventRow.kind.startswith(family) for family in RESTRICTED]
        wanted += [EventRow.private_to.is_null() | (EventRow.private_to == caller.account_id)]
    return wanted


def event_records(rows: Sequence[EventRow]) -> Sequence[Event]:
    projects = slugs(row.project_id for row in rows)
    return [
        Event(
            id=row.id,
            at=row.at,
            kind=row.kind,
            actor=row.actor,
            message=row.message,
            project=projects.get(row.project_id),
            task_id=row.task_id,
            data=row.data,
        )
        for row in rows
    ]
