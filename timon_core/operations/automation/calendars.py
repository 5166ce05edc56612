"""Calendars."""

import re
from datetime import datetime
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.sealing import seal, unseal
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.host.automation.calendars import expand
from timon_core.operations.automation import outgoing_requests
from timon_core.rules.access import permissions
from timon_core.rules.access.settings import Settings
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import ownership
from timon_core.rules.automation.agenda import LARGEST, AgendaEntry, Calendar
from timon_core.rules.automation.triggers import Url
from timon_core.rules.errors import (
    Conflict,
    InvalidInput,
    NotFound,
    TimonError,
    Unavailable,
    located,
    show,
)
from timon_core.rules.values import Folder, Name, Page
from timon_core.store.automation.calendars import CalendarRow


class Calendars(Area):
    """The iCalendar files and feeds of your account, which the agenda reads."""

    @staged("kanban:change", people_only=True)
    def add(self, name: Name, *, url: Url | None = None, path: Folder | None = None) -> Calendar:
        """Add a calendar. It is read now, and again each time that the agenda is asked for.

        Args:
            name: The calendar's name.
            url: A feed's https or webcal address. It is stored sealed.
            path: An .ics file on Timon's machine, or a folder of them. For admins.
        """
        if (url is None) == (path is None):
            raise InvalidInput(f"The calendar {name} needs one source.", "Give a url or a path.")
        home = self._session.home
        with self._session.reading() as tx:
            row, settings = CalendarRow(account_id=tx.caller.account_id, name=name), tx.settings
        if url is not None:
            url = re.sub(r"(?i)^webcals?://", "https://", url.strip())
            row.host, row.sealed = str(outgoing_requests.reachable(url, settings)), seal(home, url)
        elif path is not None:
            permissions.require(tx.caller, "settings:manage")
            row.path = str(Path(path).absolute())
        read_calendar(home, row, settings, tx.now, tx.now)
        with self._session.writing() as tx:
            ownership.check_name("calendar", name, taken=_find(tx, name) is not None)
            ownership.check_room("calendar", len(calendars_of(tx)))
            row.save()
            tx.record("calendar.added", "A calendar was added", private_to=row.account_id)
        return row.record()

    @read("kanban:read", people_only=True)
    def list(self) -> Page[Calendar]:
        """List your calendars."""
        return Page(tuple(row.record() for row in calendars_of(self._tx)))

    @write("kanban:change", people_only=True)
    def remove(self, name: Name) -> Calendar:
        """Stop reading a calendar.

        Args:
            name: The calendar's name.
        """
        if (row := _find(self._tx, name)) is None:
            raise NotFound(
                f"You have no calendar {show(name)}.", Hint("See {}.", action("calendars.list"))
            )
        row.delete_instance()
        self._tx.record("calendar.removed", "A calendar was removed", private_to=row.account_id)
        return row.record()


def calendars_of(tx: Transaction) -> list[CalendarRow]:
    return CalendarRow.where(CalendarRow.account_id == tx.caller.account_id)


def read_calendar(
    home: Home, row: CalendarRow, settings: Settings, start: datetime, end: datetime
) -> list[AgendaEntry]:
    try:
        contents = _files(Path(row.path)) if row.path else [_feed(home, row, settings)]
        return expand(row.name, contents, start, end)
    except TimonError as error:
        raise located(f"Calendar {row.name}", error) from None


def _files(path: Path) -> list[bytes]:
    try:
        files = sorted(path.glob("*.ics")) if path.is_dir() else [path]
        if files and all(each.is_file() for each in files):
            if sum(each.stat().st_size for each in files) > LARGEST:
                raise InvalidInput(f"{path} has over {LARGEST // 10**6} MB.", "Export fewer years.")
            return [each.read_bytes() for each in files]
        problem = "is neither a file nor a folder of .ics files"
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
    raise InvalidInput(f"{path} {problem}.", "Give the path of an .ics file.")


def _feed(home: Home, row: CalendarRow, settings: Settings) -> bytes:
    if row.sealed is None:
        raise Conflict("An export holds no feed's address.", "Remove it, and add it again.")
    answer = outgoing_requests.request(
        "GET", unseal(home, row.sealed), settings, headers={}, enough=LARGEST
    )
    if answer.status != 200:
        moved = 300 <= answer.status < 400
        raise Unavailable(
            f"{row.host} answered {answer.status}.",
            "Give the address that it leads to." if moved else "Check the feed's address.",
        )
    if len(answer.text) > LARGEST:
        raise InvalidInput(f"The feed has over {LARGEST // 10**6} MB.", "Share fewer years.")
    return answer.text.encode()


def _find(tx: Transaction, name: str) -> CalendarRow | None:
    own = CalendarRow.account_id == tx.caller.account_id
    return CalendarRow.first(own, CalendarRow.name == name)
