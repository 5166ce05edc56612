"""The whole database as plain values, and back. It knows the tables only from the schema."""

import base64
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from timon_core.foundation import database
from timon_core.foundation.queries import in_transaction
from timon_core.rules.board.home_export import BLANKED, LEFT_OUT
from timon_core.rules.board.transfer import EXPORT_MARK, Export
from timon_core.rules.errors import InvalidInput, NewerDatabase, show

Rows = list[dict[str, Any]]


class Tables:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.run = connection.execute
        self._connection = connection

    @classmethod
    def live(cls) -> "Tables":
        """Those of the transaction that is open."""
        return cls(in_transaction().connection())

    def names(self) -> list[str]:
        own = "schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*'"
        return sorted(
            name for (name,) in self.run(f"SELECT name FROM pragma_table_list WHERE {own}")
        )

    def carried(self) -> list[str]:
        return [name for name in self.names() if not self._is_left_out(name)]

    def _is_left_out(self, table: str) -> bool:
        """Also one whose rows cannot be without a row that is."""
        required = self.run('SELECT name FROM pragma_table_info(?) WHERE "notnull"', [table])
        owners = {self.references(table).get(name, table) for (name,) in required} - {table}
        return table in LEFT_OUT or any(map(self._is_left_out, owners))

    def columns(self, table: str) -> list[str]:
        """Without the generated ones."""
        return [name for (name,) in self.run("SELECT name FROM pragma_table_info(?)", [table])]

    def references(self, table: str) -> dict[str, str]:
        """The table that each foreign key's column names."""
        return dict(self.run('SELECT "from", "table" FROM pragma_foreign_key_list(?)', [table]))

    def count(self, table: str, where: str = "true") -> int:
        return int(self.run(f'SELECT count(*) FROM "{table}" WHERE {where}').fetchone()[0])

    def rows(self, table: str) -> Rows:
        names = self.columns(table)
        found = self.run(f'SELECT {_listed(names)} FROM "{table}" ORDER BY 1')
        return [dict(zip(names, values, strict=True)) for values in found]

    def put(self, table: str, rows: Rows) -> None:
        """A row with the same key is updated. To replace it would delete what refers to it."""
        names = self.columns(table)
        updates = ", ".join(f'"{name}" = excluded."{name}"' for name in names)
        self._connection.executemany(
            f'INSERT INTO "{table}" ({_listed(names)}) VALUES ({", ".join("?" * len(names))}) '
            f"ON CONFLICT DO UPDATE SET {updates}",
            ([row[name] for name in names] for row in rows),
        )

    def sequences(self) -> dict[str, int]:
        return dict(self.run("SELECT name, seq FROM sqlite_sequence ORDER BY name"))

    def advance(self, sequences: dict[str, int]) -> None:
        """Ids name branches and bills, so that of a deleted row is not given out again."""
        present = self.sequences()
        for name, last in sequences.items():
            self.run("DELETE FROM sqlite_sequence WHERE name = ?", [name])
            highest = max(last, present.get(name, 0))
            self.run("INSERT INTO sqlite_sequence VALUES (?, ?)", [name, highest])


def _listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def export(tables: Tables) -> Export:
    carried = tables.carried()

    def rows(table: str) -> Rows:
        blanks = {name: value for (owner, name), value in BLANKED.items() if owner == table}
        blanks |= {name: None for name, to in tables.references(table).items() if to not in carried}
        return [{name: _plain(v) for name, v in row.items()} | blanks for row in tables.rows(table)]

    return Export(
        timon_export=database.SCHEMA_VERSION,
        sequences=tables.sequences(),
        tables={table: rows(table) for table in carried},
    )


def _plain(value: object) -> object:
    return {"base64": base64.b64encode(value).decode()} if isinstance(value, bytes) else value


def _stored(value: Any) -> object:
    return base64.b64decode(value["base64"], validate=True) if isinstance(value, dict) else value


@contextmanager
def rebuilt(document: dict[str, Any] | None = None) -> Iterator[Tables]:
    """An export as a database in memory, or that of a new home.

    It gets the schema of its day, then its rows, then the migrations since: so an old export is
    upgraded just as its home would have been.
    """
    version = _version(document) if document else database.SCHEMA_VERSION
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.create_function("casefold", 1, database.casefold, deterministic=True)
        database.migrate(connection, 0, version)
        if document:
            connection.execute("PRAGMA foreign_keys = OFF")  # Its tables come in any order.
            _fill(Tables(connection), document)
        database.migrate(connection, version, database.SCHEMA_VERSION)
        yield Tables(connection)


def _version(document: dict[str, Any]) -> int:
    version = document[EXPORT_MARK]
    if type(version) is not int or version < 1:
        raise _damaged(f"its format is {show(version)}")
    if version > database.SCHEMA_VERSION:
        raise NewerDatabase(
            f"The export has format {version}; this release reads up to {database.SCHEMA_VERSION}.",
            "Upgrade Timon. Nothing has been imported.",
        )
    return version


def _fill(tables: Tables, document: dict[str, Any]) -> None:
    where = "it"
    try:
        given = document["tables"].keys()
        if odd := (set(tables.carried()) - given) | (given - set(tables.names())):
            raise _damaged(f"the table {show(min(odd))} is missing or unknown")
        for table, rows in document["tables"].items():
            where, names = f"the table {table}", set(tables.columns(table))
            if odd := {name for row in rows for name in row.keys() ^ names}:
                raise _damaged(f"in {where}, the column {show(min(odd))} is missing or unknown")
            tables.run(f'DELETE FROM "{table}"')
            tables.put(table, [{name: _stored(v) for name, v in row.items()} for row in rows])
            if tables.count(table) != len(rows):
                raise _damaged(f"{where} has a row twice")
        where = "its sequences"
        tables.advance(document["sequences"])
    except (sqlite3.Error, LookupError, AttributeError, TypeError, ValueError, OverflowError) as e:
        raise _damaged(f"{where} cannot be read ({type(e).__name__}: {e})") from None
    for table, row, missing, _ in tables.run("PRAGMA foreign_key_check"):
        raise _damaged(f"{table} {row} refers to a {missing} that it lacks")


def _damaged(problem: str) -> InvalidInput:
    return InvalidInput(f"The export is damaged: {problem}.", "Make it again with `timon export`.")
