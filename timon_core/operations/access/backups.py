"""Making backups, by hand and on a schedule."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import Annotated

from timon_core.foundation import backup_files
from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.session import Area, Session
from timon_core.foundation.transaction import EventRow
from timon_core.operations.access.config import store_setting
from timon_core.rules.access import backups as rules
from timon_core.rules.access.backups import Backup, BackupStatus
from timon_core.rules.access.permissions import require_person
from timon_core.rules.access.settings import Settings
from timon_core.rules.actions import Blank, Hint, partial_action
from timon_core.rules.errors import InvalidInput, StorageFailed
from timon_core.rules.values import Folder


class Backups(Area):
    """Copies of the database, attachments included, and of the skills."""

    @read("kanban:read")
    def status(self) -> BackupStatus:
        """Show the backups, when the next is due, and why the latest attempt failed if it did."""
        tx, settings = self._tx, self._tx.settings
        folder, enabled = _folder(self._session.home, settings), settings.backup__enabled == "on"
        backups = backups_in(folder)
        attempts = EventRow.select().where(EventRow.kind.in_(["backup.made", "backup.failed"]))
        attempt = attempts.order_by(EventRow.id.desc()).first()
        failure = attempt if attempt and attempt.kind == "backup.failed" else None
        due = rules.next_due(
            tx.now,
            settings.backup__every_hours,
            # A copy that a wrong clock dated in the future holds nothing back.
            latest=next((each.created_at for each in backups if each.created_at <= tx.now), None),
            failed=failure.at if failure else None,
        )
        return BackupStatus(
            enabled=enabled,
            every_hours=settings.backup__every_hours,
            keep=settings.backup__keep,
            folder=str(folder),
            engine_running=self._session.home.engine_is_running(),
            next_at=due if enabled else None,
            problem=failure.message if failure else None,
            backups=tuple(backups),
        )

    @write("settings:manage")
    def enable(
        self,
        *,
        every_hours: Annotated[int, rules.EVERY_HOURS] | None = None,
        keep: Annotated[int, rules.KEEP] | None = None,
        folder: Folder | None = None,
    ) -> BackupStatus:
        """Have the engine make backups on a schedule. Only a person may give the arguments.

        Args:
            every_hours: The hours between two backups. At first, 24.
            keep: How many scheduled ones are kept. At first, 7.
            folder: Where they go. At first, the folder backups in Timon's home.
        """
        for name, value in {"every_hours": every_hours, "keep": keep, "folder": folder}.items():
            if value is not None:
                require_person(self._tx.caller, f"set backup.{name}")
                store_setting(self._tx, f"backup.{name}", value)
        if folder is not None:
            _check_writable(self._session.home.path / Path(folder).expanduser())
        store_setting(self._tx, "backup.enabled", "on")
        return self.status()

    @write("settings:manage", people_only=True)
    def disable(self) -> BackupStatus:
        """Stop making backups on a schedule. Those that exist are kept."""
        store_setting(self._tx, "backup.enabled", "off")
        return self.status()

    @staged("settings:manage", people_only=True)
    def create(self) -> Backup:
        """Make a backup now, while work goes on. It is kept until you delete it."""
        return back_up(self._session, by_hand=True)


def back_up(session: Session, *, by_hand: bool) -> Backup:
    """A scheduled one removes the oldest scheduled ones past the number to keep."""
    with locked(session.home.lock("backup")):
        with session.reading() as tx:
            folder, keep, now = _folder(session.home, tx.settings), tx.settings.backup__keep, tx.now
        older = [] if by_hand else [each for each in backups_in(folder) if not each.by_hand]
        target = folder / rules.name_at(now, by_hand=by_hand)
        try:
            _save(session.home, target, surplus=older[keep - 1 :])
        except StorageFailed as error:
            with session.writing() as tx:
                tx.record("backup.failed", error.message)
            raise
        with session.writing() as tx:
            tx.record("backup.made", "A backup was made")
    return Backup(path=str(target), created_at=now, by_hand=by_hand)


def _folder(home: Home, settings: Settings) -> Path:
    return home.path / Path(settings.backup__folder).expanduser()


def _check_writable(folder: Path) -> None:
    """Or the first word of it would be a failure, hours after its user has left."""
    nearest = next(place for place in (folder, *folder.parents) if os.path.lexists(place))
    if not (os.path.isdir(nearest) and os.access(nearest, os.W_OK | os.X_OK)):  # noqa: PTH112
        raise InvalidInput(
            f"Backups cannot go to {folder}: {nearest} is no folder that Timon can write.",
            "Mend that, or give another folder.",
        )


def _save(home: Home, target: Path, *, surplus: list[Backup]) -> None:
    try:
        backup_files.save(home, target)
        for backup in surplus:
            shutil.rmtree(backup.path)
    except OSError as error:
        raise StorageFailed(
            f"The backup in {target.parent} failed: {error}.",
            Hint(
                "Mend that, or choose another place with {}.",
                partial_action("backups.enable", folder=Blank("DIR")),
            ),
        ) from error


def backups_in(folder: Path) -> list[Backup]:
    """Newest first. A folder that cannot be read has none, and the next attempt says why."""
    found = []
    with contextlib.suppress(OSError):
        for path in sorted(folder.iterdir(), reverse=True):
            if (backup := rules.backup_at(path)) and path.is_dir():
                found.append(backup)
    return found
