"""Opening the SQLite file and keeping its schema current."""

import os
import sqlite3
from pathlib import Path

import peewee

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.rules.errors import NewerDatabase, StorageFailed

MIGRATIONS = Path(__file__).with_name("migrations")
SCHEMA_VERSION = 10


def open_database(home: Home) -> peewee.SqliteDatabase:
    home.create()
    database = peewee.SqliteDatabase(
        str(home.database), timeout=30, pragmas={"synchronous": "full", "foreign_keys": 1}
    )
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
