"""Getting a person's attention."""

from datetime import timedelta
from urllib.parse import urlsplit

from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import EventRow, last_event_id
from timon_core.operations.access.events import event_records, visible_events
from timon_core.rules.access.events import Event
from timon_core.rules.conversations.notifications import (
    ALERTS,
    Address,
    Brief,
    Forwarding,
    check_rate,
)
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.values import (
    UNSET,
    Cursor,
    Limit,
    Line,
    Page,
    ShellCommand,
    Slug,
    Unset,
    given,
)
from timon_core.store.conversations.notifications import ForwardingRow
from timon_core.store.team.projects import in_project, project_named


class Notifications(Area):
    """Notifications are events: what agents and people send, and Timon's own alerts."""

    @write("kanban:change", project=in_project)
    def send(
        self, message: Brief, *, title: Line | None = None, project: Slug | None = None
    ) -> Event:
        """Notify the user, in the app and on their phone if they have set that up.

        Args:
            message: What they should know.
            title: A few words to put before it.
            project: The project that it is about. By default, your own.
        """
        tx, caller = self._tx, self._tx.caller
        if caller.is_mission:
            own = EventRow.kind == "notification", EventRow.actor == caller.name
            recent = EventRow.at > tx.now - timedelta(hours=1)
            check_rate(EventRow.select().where(*own, recent).count())
        tx.record(
            "notification",
            f"{title.strip()}: {message}" if title else message,
            project_id=project_named(project).id if project else caller.project_id,
            task_id=caller.task_id,
            private_to=None if caller.task_id else caller.account_id,
            mission_id=caller.mission_id,
        )
        return event_records([EventRow.by_id(last_event_id())])[0]

    @read("kanban:read", people_only=True)
    def list(self, *, limit: Limit = 50, cursor: Cursor | None = None) -> Page[Event]:
        """List your notifications and alerts, newest first.

        Args:
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        caller = self._tx.caller
        own = EventRow.private_to.is_null() | (EventRow.private_to == caller.account_id)
        wanted = *visible_events(caller), own, EventRow.kind.in_(ALERTS)
        return page_of(
            EventRow, *wanted, limit=limit, cursor=cursor, records=event_records, backwards=True
        )

    @write("settings:manage", people_only=True)
    def forward(
        self,
        *,
        webhook: Address | Unset | None = UNSET,
        command: ShellCommand | Unset | None = UNSET,
    ) -> Forwarding:
        """Send every notification from now on out of Timon. With no argument, show how that stands.

        Args:
            webhook: An address that gets each as JSON, in a POST.
            command: A shell command that gets each as JSON on stdin, and in $TIMON_MESSAGE.
        """
        if isinstance(webhook, str) and not _host(webhook):
            raise InvalidInput(
                f"{show(webhook)} has no valid host and port.",
                "Give one like https://example.com/hook.",
            )
        for channel, target in given(webhook=webhook, command=command).items():
            ForwardingRow.delete().where(ForwardingRow.channel == channel).execute()
            if target is not None:
                ForwardingRow.create(channel=channel, target=target, after_event=last_event_id())
            done = "cleared" if target is None else "set"
            self._tx.record("setting.changed", f"The notifications' {channel} is {done}")
        rows = {row.channel: row for row in ForwardingRow.where()}
        return Forwarding(
            webhook_host=_host(rows["webhook"].target) if "webhook" in rows else None,
            command="command" in rows,
            problem=" ".join(row.problem for row in rows.values() if row.problem) or None,
        )


def _host(address: str) -> str | None:
    try:
        parts = urlsplit(address)
        return parts.hostname if parts.port != 0 else None  # Reading a bad port raises.
    except ValueError:
        return None
