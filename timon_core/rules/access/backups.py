"""When a backup is due, and what it is called."""

import contextlib
from datetime import UTC, datetime, timedelta
from pathlib import PurePath

from timon_core.rules.lazy import frozen
from timon_core.rules.values import Between

EVERY_HOURS = Between(1, 24 * 31)
KEEP = Between(1, 1000)

_NAME = "timon-%Y%m%d-%H%M%S.%fZ"
_BY_HAND = "-kept"
_RETRY_AFTER = timedelta(minutes=15)


@frozen(kw_only=True)
class Backup:
    """A folder that holds a copy of the database and of the skills.

    One that was made `by_hand` is never removed.
    """

    path: str
    created_at: datetime
    by_hand: bool = False


@frozen(kw_only=True)
class BackupStatus:
    """The schedule and its copies, newest first. `problem` is why the latest attempt failed."""

    enabled: bool
    every_hours: int
    keep: int
    folder: str
    engine_running: bool
    next_at: datetime | None
    problem: str | None
    backups: tuple[Backup, ...]


def name_at(moment: datetime, *, by_hand: bool = False) -> str:
    return moment.strftime(_NAME) + (_BY_HAND if by_hand else "")


def backup_at(path: PurePath) -> Backup | None:
    """None for any name that Timon did not give, which rotation must leave alone."""
    with contextlib.suppress(ValueError):
        at = datetime.strptime(path.name.removesuffix(_BY_HAND), _NAME).replace(tzinfo=UTC)
        return Backup(path=str(path), created_at=at, by_hand=path.name.endswith(_BY_HAND))
    return None


def next_due(
    now: datetime, every_hours: int, *, latest: datetime | None, failed: datetime | None
) -> datetime:
    times = [now]
    times += [latest + timedelta(hours=every_hours)] if latest else []
    times += [failed + _RETRY_AFTER] if failed else []
    return max(times)
