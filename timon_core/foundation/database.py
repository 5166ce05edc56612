"""Opening the SQLite file and keeping its schema current."""

import contextlib
import os
import sqlite3
from pathlib import Path
from typing import Any

import peewee

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.rules.errors import NewerDatabase, StorageFailed

MIGRATIONS = Path(__file__).with_name("migrations")
SCHEMA_VERSION = 12


class Database(peewee.SqliteDatabase):
    """A new connection takes milliseconds to read the schema, so a thread may pass its own on.

    Peewee's own pool would keep for ever those of threads that end without closing theirs.
    """

    _state: Any  # What peewee holds for each thread.

    def __init__(self, path: Path) -> None:
        pragmas = {"synchronous": "full", "foreign_keys": 1}
        super().__init__(str(path), timeout=30, pragmas=pragmas, check_same_thread=False)
        self._passed_on: list[sqlite3.Connection] = []

    def _connect(self) -> Any:
        try:
            return self._passed_on.pop()
        except IndexError:
            return super()._connect()  # type: ignore[misc]

    def pass_on(self) -> None:
        """As `close`, but the next thread that needs a connection gets this one."""
        if self.is_closed() or self._state.conn.in_transaction or len(self._passed_on) >= 8:
            self.close()
        else:
            self._passed_on.append(self._state.conn)
            self._state.reset()

    def close_passed_on(self) -> None:
        with contextlib.suppress(IndexError):
            while True:
                self._passed_on.pop().close()


def open_database(home: Home) -> Database:
    home.create()
    database = Database(home.database)
    database.register_function(casefold, "casefold", 1, True)
    if checked_version(database) < SCHEMA_VERSION:
        # Racing first switches to WAL fail in spite of the busy timeout.
        with locked(home.lock("migration")):
            _migrate(database)
    return database


def casefold(text: str | None) -> str | None:
    """SQLite's own LIKE and lower() know ASCII only."""
    return text and text.casefold()


def checked_version(database: peewee.SqliteDatabase) -> int:
    version: int = database.user_version
    if version > SCHEMA_VERSION:
        raise NewerDatabase(
            f"{database.database} has format {version}; this release reads up to {SCHEMA_VERSION}.",
            "Upgrade Timon. The file has not been touched.",
        )
    return version


def _migrate(database: peewee.SqliteDatabase) -> None:
    version = checked_version(database)
    os.chmod(database.database, 0o600)  # noqa: PTH101
    database.journal_mode = "wal"
    migrate(database.connection(), version, SCHEMA_VERSION)


def migrate(connection: sqlite3.Connection, version: int, wanted: int) -> None:
    """Apply the scripts after `version`, each whole or not at all.

    This is SQLite's procedure for changing a table. With foreign keys on, dropping a table in order
    to rebuild it would delete all that refers to it, and inside a transaction they cannot be
    switched off.
    """
    connection.execute("PRAGMA foreign_keys = OFF")
    try:
        for number, path in enumerate(
            sorted(MIGRATIONS.glob("*.sql"))[version:wanted], version + 1
        ):
            with connection:  # Rolls a failed script back.
                script = path.read_text("utf-8")
                connection.executescript(
                    f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number};"
                )
                for table, row, missing, _ in connection.execute("PRAGMA foreign_key_check"):
                    raise StorageFailed(
                        f"The upgrade to format {number} was undone: row {row} of {table} "
                        f"refers to a missing {missing}.",
                        "Restore a backup, or delete that row with `sqlite3`.",
                    )
    finally:
        connection.execute("PRAGMA foreign_keys = ON")
