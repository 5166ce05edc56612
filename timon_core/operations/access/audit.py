"""Reading who did what."""

from collections.abc import Sequence
from datetime import UTC, datetime

from timon_core.foundation.operation import read
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import EventRow
from timon_core.rules.access.events import AuditEntry
from timon_core.rules.values import Cursor, Id, Limit, Name, Page, Slug
from timon_core.store.team.projects import in_project, slugs, within


class Audit(Area):
    """Every change, made or refused, with the account and the mission behind it."""

    @read("audit:read", project=in_project, people_only=True)
    def list(
        self,
        *,
        user: Name | None = None,
        mission_id: Id | None = None,
        kind: Name | None = None,
        project: Slug | None = None,
        since: datetime | None = None,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[AuditEntry]:
        """List the audit log, newest first.

        Args:
            user: Only what this account and its agents did. It may have been deleted since.
            mission_id: Only what this mission did.
            kind: Only this kind, such as token.created, or this family, such as token.
            project: Only what concerns this project.
            since: Only what happened at this time or later.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        tx = self._tx
        wanted = within(tx.caller, EventRow.project_id, project)
        wanted += [EventRow.by_user == user] if user else []
        wanted += [EventRow.by_mission == mission_id] if mission_id else []
        wanted += [(EventRow.kind == kind) | EventRow.kind.startswith(f"{kind}.")] if kind else []
        wanted += [EventRow.at >= tx.settings.zoned(since).astimezone(UTC)] if since else []
        return page_of(
            EventRow, *wanted, limit=limit, cursor=cursor, records=_entries, backwards=True
        )


def _entries(rows: Sequence[EventRow]) -> Sequence[AuditEntry]:
    projects = slugs(row.project_id for row in rows)
    return [
        AuditEntry(
            id=row.id,
            at=row.at,
            user=row.by_user,
            actor=row.actor,
            mission_id=row.by_mission,
            kind=row.kind,
            message=row.message,
            project=projects.get(row.project_id),
            task_id=row.task_id,
            data=row.data,
        )
        for row in rows
    ]
