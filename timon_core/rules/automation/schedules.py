"""Cron expressions in a time zone."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from zoneinfo import ZoneInfo

from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen

_WORDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FIVE_FIELDS = (
    "Give minute, hour, day of month, month and day of week, as in '30 2 * * 1-5', "
    f"or one of {some(_WORDS)}."
)


@frozen
class Schedule:
    """A fixed time that the clocks skip comes at the jump, and one that they repeat comes once."""

    cron: str
    timezone: str

    def after(self, moment: datetime) -> Iterator[datetime]:
        from cronsim import CronSim

        ticks = CronSim(self._fields, moment.astimezone(zone_named(self.timezone)))
        # Within a repeated hour, cronsim also offers the ticks of its first pass.
        return (tick for tick in ticks if tick.timestamp() > moment.timestamp())

    def next_after(self, moment: datetime) -> datetime:
        """In UTC, as the database compares it."""
        return next(self.after(moment)).astimezone(UTC)

    def upcoming(self, moment: datetime) -> tuple[datetime, ...]:
        """With plain offsets, so that each equals its own JSON."""
        return tuple(datetime.fromisoformat(t.isoformat()) for t in islice(self.after(moment), 5))

    def in_words(self) -> str:
        from cronsim import CronSim

        return CronSim(self._fields, datetime.min).explain()  # noqa: DTZ901

    @property
    def _fields(self) -> str:
        return _WORDS.get(self.cron.lower(), self.cron)


def read_schedule(cron: str, timezone: str, now: datetime) -> Schedule:
    from cronsim import CronSimError

    schedule = Schedule(" ".join(cron.split()), timezone.strip())
    try:
        if (count := len(schedule._fields.split())) != 5:  # cronsim would take seconds too.
            raise CronSimError(f"it has {count} of 5 fields" if count < 5 else "too many fields")
        schedule.next_after(now)
    except CronSimError as error:
        problem = f"{show(cron)} is not a valid cron: {str(error).lower()}."
        raise InvalidInput(problem, _FIVE_FIELDS) from None
    except StopIteration:
        raise InvalidInput(
            f"The cron {show(cron)} names no day that comes.", _FIVE_FIELDS
        ) from None
    return schedule


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidInput(
            f"{show(name)} is not a valid timezone.", "Give a zone such as Europe/Paris or UTC."
        ) from None
