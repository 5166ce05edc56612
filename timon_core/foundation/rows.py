"""The base of every table. Rows belong to the database of the transaction that is open."""

import json
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from datetime import datetime
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import peewee

from timon_core.rules.values import Page

# peewee's own `bind` is global to the process, so two homes in two threads would mix.
current_database: ContextVar[peewee.SqliteDatabase | None] = ContextVar("database", default=None)


class _Metadata(peewee.Metadata):
    @property
    def database(self) -> peewee.SqliteDatabase | None:
        return current_database.get()

    @database.setter
    def database(self, _: object) -> None:
        pass


class Row(peewee.Model):
    """Tables are made by the migrations; a model only names their columns."""

    id = peewee.AutoField()

    class Meta:
        model_metadata_class = _Metadata

        @staticmethod
        def table_function(model: type) -> str:
            return model.__name__.removesuffix("Row").lower()

    def change(self, **values: object) -> None:
        """Write these columns and no others."""
        for name, value in values.items():
            setattr(self, name, value)
        table = type(self)
        table.update(**values).where(table.id == self.id).execute()

    @classmethod
    def where(cls, *conditions: Any) -> list[Self]:
        query = cls.select().order_by(cls.id)
        return list(query.where(*conditions) if conditions else query)

    @classmethod
    def first(cls, *conditions: Any) -> Self | None:
        row: Self | None = cls.get_or_none(*conditions)
        return row

    @classmethod
    def by_id(cls, id: int | None) -> Self:
        """A row that a foreign key guarantees."""
        row: Self = cls.get_by_id(id)
        return row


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
        return None if value is None else json.loads(value)


def contains(column: Any, text: str) -> Any:
    """A condition: `text` occurs in the column, whatever its case. It has no wildcards."""
    return peewee.fn.instr(peewee.fn.casefold(column), text.casefold()) > 0


def page_of(
    table: type[R],
    *conditions: Any,
    limit: int,
    cursor: str | None,
    records: Callable[[list[R]], Iterable[T]],
    order: str = "id",
    backwards: bool = False,
) -> Page[T]:
    """One page in the order of a unique integer column. The cursor is that column's last value."""
    key = peewee.SQL(f'"{order}"')
    beyond = key < int(cursor or 2**62) if backwards else key > int(cursor or 0)
    query = table.select(table, key.alias("page_key")).where(beyond, *conditions)
    rows: list[Any] = list(query.order_by(key.desc() if backwards else key).limit(limit + 1))
    last = str(rows[limit - 1].page_key) if len(rows) > limit else None
    return Page(tuple(records(rows[:limit])), last)
