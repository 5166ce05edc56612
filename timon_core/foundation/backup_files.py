"""Copying a home's database and skills to a folder, and back."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from timon_core.foundation.database import SCHEMA_VERSION
from timon_core.foundation.home import Home
from timon_core.rules.access.backup_restore import ids_after_restore
from timon_core.rules.errors import Conflict, NewerDatabase, StorageFailed

DATABASE, _SKILLS = "timon.db", "skills"  # As in a home, so that a copy can serve as one.
_STATE = (DATABASE, f"{DATABASE}-wal", f"{DATABASE}-shm", _SKILLS)
_DRAFT = ".timon-unfinished"


def save(home: Home, target: Path) -> None:
    """`target` appears whole and checked, or not at all. Writers are not held up."""
    with _draft_in(target.parent) as draft:
        _copy(home.path, draft)
        draft.rename(target)
    _sync(target.parent)


def put_back(backup: Path, home: Home, aside: Path) -> None:
    """What the home had goes to `aside`. It has a whole database at every moment."""
    with _draft_in(home.path) as draft:
        _copy(backup, draft)
        _check_version(draft / DATABASE, backup)
        _take_over_numbering(draft / DATABASE, _let_go(home.database))
        for old in filter(Path.exists, (home.path / name for name in _STATE)):
            aside.mkdir(mode=0o700, parents=True, exist_ok=True)
            if old == home.database:
                (aside / old.name).hardlink_to(old)
            else:
                old.rename(aside / old.name)
            _sync(aside)
        for each in list(draft.iterdir()):
            each.replace(home.path / each.name)
    _sync(home.path)


@contextmanager
def _draft_in(folder: Path) -> Iterator[Path]:
    """The caller holds the backup lock, so a draft that is there was left by a crash."""
    draft = folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700, parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _copy(source: Path, target: Path) -> None:
    (target / DATABASE).touch(0o600)
    try:
        with (
            closing(sqlite3.connect(f"{(source / DATABASE).as_uri()}?mode=ro", uri=True)) as read,
            closing(sqlite3.connect(target / DATABASE)) as copy,
        ):
            read.backup(copy)  # In one step, so from one snapshot.
            copy.execute("PRAGMA journal_mode = delete")  # One file, readable on any medium.
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise StorageFailed(
            f"{source / DATABASE} gives no sound copy: {verdict}.",
            "Check that the disk has room. If the file is damaged, restore an earlier backup.",
        )
    if (source / _SKILLS).is_dir():
        shutil.copytree(source / _SKILLS, target / _SKILLS, symlinks=True)


def _check_version(database: Path, backup: Path) -> None:
    with closing(sqlite3.connect(database)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise NewerDatabase(
            f"{backup} has format {version}; this release reads up to {SCHEMA_VERSION}.",
            "Upgrade Timon. Nothing has been replaced.",
        )
    if version == 0:
        raise StorageFailed(f"{backup / DATABASE} is empty or not Timon's.", "Use another backup.")


def _let_go(database: Path) -> dict[str, int]:
    """Refuse a database that is open elsewhere. Gives its last ids, if it can be read."""
    if not database.exists():
        return {}
    try:
        with closing(sqlite3.connect(database, timeout=1)) as connection:
            # Every connection to a WAL database holds a shared lock, even while it is idle.
            connection.executescript("PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE")
            return _last_ids(connection)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise Conflict(
                f"Another program has {database} open.",
                "Stop it first: gunicorn, perhaps, or an MCP client that runs `timon mcp serve`.",
            ) from None
        return {}


def _take_over_numbering(database: Path, replaced: dict[str, int]) -> None:
    with closing(sqlite3.connect(database)) as connection:
        with connection:
            last = ids_after_restore(_last_ids(connection), replaced)
            connection.execute("DELETE FROM sqlite_sequence")
            connection.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last.items())
        connection.execute("PRAGMA journal_mode = wal")


def _last_ids(connection: sqlite3.Connection) -> dict[str, int]:
    query = """
        SELECT name, coalesce(seq, 0) FROM sqlite_master LEFT JOIN sqlite_sequence USING (name)
        WHERE type = 'table' AND sql LIKE '%PRIMARY KEY AUTOINCREMENT%'
    """
    return dict(connection.execute(query))


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
