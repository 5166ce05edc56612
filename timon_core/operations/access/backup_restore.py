"""Putting a backup in the place of a home's state. No operation: the database may be past use."""

import contextlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from timon_core.foundation import backup_files
from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.foundation.session import Session
from timon_core.host.missions.jobs import Job
from timon_core.operations.access.backups import backups_in
from timon_core.rules.access.backup_restore import Restored
from timon_core.rules.access.backups import name_at
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, NotFound


def restore(backup: Path, home: Home, stop_board: Callable[[Session], object]) -> Restored:
    backup = backup.expanduser().resolve()
    if not (backup / backup_files.DATABASE).is_file():
        within = backups_in(backup)
        raise NotFound(
            f"{backup} is not a backup: it is no folder with a {backup_files.DATABASE} in it.",
            f"Give one of those in it. The newest is {within[0].path}."
            if within
            else Hint(
                "Give one that {} lists, or look in {}/backups.",
                action("backups.status"),
                home.path,
            ),
        )
    home.create()
    aside = home.path / "replaced" / name_at(datetime.now(UTC))
    with _at_rest(home), locked(home.lock("backup")):
        backup_files.put_back(backup, home, aside)
        with contextlib.closing(Session.open(home.path, None)) as session:
            with session.writing() as tx:
                tx.record("backup.restored", f"The backup {backup.name} was restored")
            # The repositories have moved on since. A person looks before anything is done twice.
            stop_board(session)
    return Restored(backup=str(backup), replaced=str(aside) if aside.exists() else None)


@contextlib.contextmanager
def _at_rest(home: Home) -> Iterator[None]:
    """Holds the engine's lock, so that none starts meanwhile."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(locked(home.lock("engine"), wait=False))
        except BlockingIOError:
            raise Conflict(
                f"An engine is running on {home.path}.",
                Hint(
                    "Run {}, end `timon serve` or `timon run`, and restore again.",
                    action("queue.stop"),
                ),
            ) from None
        if any(Job(lock.parent).state() == "running" for lock in home.path.glob("runs/*/*/lock")):
            raise Conflict(
                f"Agents or checks of {home.path} are still at work.",
                Hint(
                    "End them with {}, or wait for them, and restore again.", action("queue.stop")
                ),
            )
        yield
