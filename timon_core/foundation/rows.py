"""The base of every table. Rows belong to the database of the transaction that is open."""

import copy
import json
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import peewee

from timon_core.foundation.queries import Prepared, blank, current_database, in_transaction, several
from timon_core.rules.actions import Action, AnyAction, PartialAction
from timon_core.rules.errors import NotFound
from timon_core.rules.values import Page

_Wanted = int | str | Iterable[int | str | None] | None


class _Metadata(peewee.Metadata):
    @property
    def database(self) -> peewee.SqliteDatabase | None:
        return current_database.get()

    @database.setter
    def database(self, _: object) -> None:
        pass


class _Id(peewee.AutoField):
    def __deepcopy__(self, _: object) -> Self:
        """Each table copies it. A deep copy is half of what a table costs to import."""
        return copy.copy(self)


class Row(peewee.Model):
    """Tables are made by the migrations; a model only names their columns."""

    id: "peewee.AutoField[int]" = _Id()

    class Meta:
        model_metadata_class = _Metadata

        @staticmethod
        def table_function(model: type) -> str:
            return model.__name__.removesuffix("Row").lower()

    @classmethod
    def create(cls, **values: Any) -> Self:
        row = cls(**values)
        row.id = _insert(cls, *row.__data__)(**row._stored(*row.__data__)).lastrowid
        return row

    def change(self, **values: object) -> None:
        """Write these columns and no others."""
        for name, value in values.items():
            setattr(self, name, value)
        if values:
            _update(type(self), *values)(**self._stored(*values), _id=self.id)

    def _stored(self, *names: str) -> dict[str, Any]:
        return {name: self._meta.fields[name].db_value(getattr(self, name)) for name in names}

    @classmethod
    def where(cls, *conditions: Any) -> list[Self]:
        if not conditions:
            return cls.having()
        return cls.fetch(cls.select().where(*conditions).order_by(cls.id))

    @classmethod
    def first(cls, *conditions: Any) -> Self | None:
        query = cls.select().where(*conditions) if conditions else cls.select()
        return next(iter(cls.fetch(query.limit(1))), None)

    @classmethod
    def by_id(cls, id: int | None) -> Self:
        """A row that a foreign key guarantees, or that an earlier transaction has found."""
        if found := cls.having(id=id):
            return found[0]
        raise NotFound(
            f"The {cls._meta.table_name} with the id {id} has just been deleted.",
            "Look again at what is there now.",
        )

    @classmethod
    def having(cls, *only: str, **values: _Wanted) -> list[Self]:
        """The rows whose columns hold these values, or one of several, oldest first.

        It is for what every tick or request reads: peewee takes far longer to write a query than
        SQLite takes to answer it. `only` names the columns to read, where others may be large.
        """
        rows = _reader(cls, only).matching(values)
        return sorted(rows, key=attrgetter("id"))  # ORDER BY would pass over a partial index.

    @classmethod
    def find(cls, *only: str, **values: _Wanted) -> Self | None:
        """Any one of the rows that `having` gives."""
        return next(iter(_reader(cls, only).matching(values, limit=1)), None)

    @classmethod
    def fetch(cls, query: Any) -> list[Self]:
        """The whole rows of a query without a join, faster than iterating over it."""
        return cls.read(in_transaction().execute(cls.whole(query)))

    @classmethod
    def whole(cls, query: Any) -> Any:
        """The query, with the columns that `read` expects."""
        return query.columns(peewee.SQL(_reader(cls, ()).columns))

    @classmethod
    def read(cls, cursor: Iterable[tuple[Any, ...]]) -> list[Self]:
        return _reader(cls, ()).rows(cursor)


@cache
def _insert(table: type[Row], *names: str) -> Prepared:
    return Prepared(lambda: table.insert({name: blank(name) for name in names}))


@cache
def _update(table: type[Row], *names: str) -> Prepared:
    changes = {name: blank(name) for name in names}
    return Prepared(lambda: table.update(changes).where(table.id == blank("_id")))


class _Reader:
    """What peewee would work out again for each query: the columns, and how to convert them."""

    def __init__(self, table: type[Row], only: tuple[str, ...]) -> None:
        fields = table._meta.fields
        self._table = table
        self._names = [name for name in fields if not only or name in ("id", *only)]
        as_stored = (_Id, peewee.IntegerField, peewee.TextField)
        self._converted = [fields[n] for n in self._names if type(fields[n]) not in as_stored]
        # In brackets, since SQLite takes a misspelt name in double quotes for text.
        self._quoted = {name: f"[{field.column_name}]" for name, field in fields.items()}
        self.columns = ", ".join(self._quoted[name] for name in self._names)
        self._select = f"SELECT {self.columns} FROM [{table._meta.table_name}] WHERE 1"

    def matching(self, values: dict[str, _Wanted], limit: int = -1) -> list[Any]:
        sql, parameters = self._select, []
        for name, value in values.items():
            column = self._quoted[name]
            if value is None:
                sql += f" AND {column} IS NULL"
                continue
            match [value] if isinstance(value, (int, str)) else [*{*value} - {None}]:
                case []:
                    return []
                case [one]:
                    sql += f" AND {column} = ?"
                    parameters += [one]
                case many:
                    sql += f" AND {column} IN (SELECT value FROM json_each(?))"
                    parameters += [several(many)]
        found = in_transaction().connection().execute(f"{sql} LIMIT {limit}", parameters).fetchall()
        return self.rows(found) if found else []

    def rows(self, cursor: Iterable[tuple[Any, ...]]) -> list[Any]:
        return [self._row(dict(zip(self._names, values, strict=True))) for values in cursor]

    def _row(self, values: dict[str, Any]) -> Row:
        for field in self._converted:
            values[field.name] = field.python_value(values[field.name])
        row = self._table(__no_default__=True)
        row.__data__.update(values)
        return row


_reader = cache(_Reader)


T = TypeVar("T")
R = TypeVar("R", bound=Row)


if TYPE_CHECKING:
    _Field = peewee.Field
else:

    class _Field(peewee.Field, Generic[T]):
        """Only peewee's stubs make a field generic."""


class TimeField(_Field[T]):
    """ISO 8601 text with its offset. Times in UTC sort as text."""

    def db_value(self, value: datetime | None) -> str | None:
        return None if value is None else value.isoformat(timespec="microseconds")

    def python_value(self, value: str | None) -> datetime | None:
        return None if value is None else datetime.fromisoformat(value)


class JsonField(_Field[T]):
    def db_value(self, value: object) -> str | None:
        return None if value is None else json.dumps(value)

    def python_value(self, value: str | None) -> Any:
        if value == "[]":  # Most are, and a task has several.
            return []
        return None if value is None else json.loads(value)


class ActionsField(JsonField[tuple[AnyAction, ...]]):
    def db_value(self, value: Any) -> str | None:
        return json.dumps([vars(each) for each in value]) if value else None

    def python_value(self, value: str | None) -> tuple[AnyAction, ...]:
        stored = json.loads(value) if value else ()
        return tuple((PartialAction if "missing" in each else Action)(**each) for each in stored)


def contains(column: Any, text: str) -> Any:
    """A condition: `text` occurs in the column, whatever its case. It has no wildcards."""
    return peewee.fn.instr(peewee.fn.casefold(column), text.casefold()) > 0


def page_of(
    table: type[R],
    *conditions: Any,
    limit: int,
    cursor: str | None,
    records: Callable[[list[R]], Iterable[T]],
    order: str | peewee.Node = "id",
    backwards: bool = False,
) -> Page[T]:
    """One page, ordered by a unique integer column or expression. The cursor is its last value."""
    key: Any = peewee.SQL(f'"{order}"') if isinstance(order, str) else order
    beyond = key < int(cursor or 2**62) if backwards else key > int(cursor or 0)
    query = table.select(table, key.alias("page_key")).where(beyond, *conditions)
    rows: list[Any] = list(query.order_by(key.desc() if backwards else key).limit(limit + 1))
    last = str(rows[limit - 1].page_key) if len(rows) > limit else None
    return Page(tuple(records(rows[:limit])), last)
