"""Appointments from iCalendar text, and the agenda that they go into."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, tzinfo
from itertools import groupby
from typing import Annotated, Any, Literal

from attrs import evolve

from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.lazy import frozen
from timon_core.rules.text import decoded
from timon_core.rules.values import Between

Days = Annotated[int, Between(1, 366)]
LARGEST = 20 * 10**6  # Bytes of one calendar.
_TOO_OFTEN = {"SECONDLY", "MINUTELY"}  # Each repeat since the first would be worked out.


@frozen(kw_only=True)
class Calendar:
    """A file or a feed. A feed's address is its key, so only the host is shown."""

    name: str
    path: str | None
    host: str | None


@frozen(kw_only=True)
class AgendaEntry:
    """An appointment, or a time at which Timon starts work. `source` is a calendar or an id.

    What starts more than three `times` on one day has one entry, whose `end` is its last start.
    """

    start: datetime
    end: datetime | None = None
    all_day: bool = False
    kind: Literal["appointment", "routine", "trigger", "task"]
    title: str
    source: str
    location: str | None = None
    times: int = 1


@frozen(kw_only=True)
class AgendaDays:
    """Some days, in order of time. `problems` name the calendars that could not be read."""

    start: datetime
    end: datetime
    entries: tuple[AgendaEntry, ...]
    truncated: bool
    problems: tuple[str, ...]


def appointments(source: str, content: bytes, start: datetime, end: datetime) -> list[AgendaEntry]:
    """Those that touch the span. Days, and times with no zone, are in the zone of `start`."""
    import recurring_ical_events
    from icalendar import Calendar as Parsed

    # Nobody can save a feed anew, so a bad letter must not hide its appointments.
    text = decoded(source, content, lossy=True)
    try:
        # As bytes, since the library would open a text that names a file.
        calendars = Parsed.from_ical(text.encode(), multiple=True)
        if not calendars:
            raise ValueError("it is empty")
        events = []
        for calendar in calendars:
            for event in calendar.walk("VEVENT"):
                _check(event)
            events += recurring_ical_events.of(calendar).between(start, end)
        kept = (each for each in events if str(each.get("STATUS")).upper() != "CANCELLED")
        return [_entry(source, each, start.tzinfo) for each in kept]
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise InvalidInput(
            f"It is not valid iCalendar: {show(str(error))}.",
            "Give an .ics file, or the address that your calendar offers for subscribing.",
        ) from None


def folded(entries: Iterable[AgendaEntry]) -> Iterator[AgendaEntry]:
    """The entries are those of one schedule, in order."""
    for _, of_a_day in groupby(entries, lambda entry: entry.start.date()):
        day = list(of_a_day)
        yield from day if len(day) <= 3 else [evolve(day[0], end=day[-1].start, times=len(day))]


def in_zone(moment: date, zone: tzinfo | None) -> datetime:
    """With a plain offset, so that it sorts by the instant and equals its own JSON."""
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    zoned = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
    return datetime.fromisoformat(zoned.isoformat())


def _check(event: Any) -> None:
    if "DTSTART" not in event:
        problem = "has no start"
    elif any(_TOO_OFTEN & {*rule.get("FREQ", ())} for rule in event.rrules):
        problem = "repeats by the minute or the second"
    elif any(step < 1 for rule in event.rrules for step in rule.get("INTERVAL", ())):
        problem = "repeats with no interval"
    else:
        return
    title = show(str(event.get("SUMMARY", "")))
    raise InvalidInput(f"The event {title} {problem}.", "Mend it, or take it out of the calendar.")


def _entry(source: str, event: Any, zone: tzinfo | None) -> AgendaEntry:
    return AgendaEntry(
        start=in_zone(event["DTSTART"].dt, zone),
        end=in_zone(event["DTEND"].dt, zone),
        all_day=not isinstance(event["DTSTART"].dt, datetime),
        kind="appointment",
        title=str(event.get("SUMMARY", "")),
        source=source,
        location=str(event.get("LOCATION", "")) or None,
    )
