"""Where queries run, and those that are written only once."""

import json
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import cached_property
from typing import Any

import peewee

# peewee's own `bind` is global to the process, so two homes in two threads would mix.
current_database: ContextVar[peewee.SqliteDatabase | None] = ContextVar("database", default=None)


def in_transaction() -> peewee.SqliteDatabase:
    database = current_database.get()
    assert database is not None, "Rows are read inside a transaction."
    return database


class Prepared:
    """Decorates a function that builds a query. Call it with a value for each `blank`.

    It is for what every tick asks: peewee takes far longer to write a query than SQLite takes to
    answer it. Values go in and come out as they are stored.
    """

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build = build

    def __call__(self, **values: object) -> Any:
        sql, parameters = self._written
        filled = [values[each] if isinstance(each, _Blank) else each for each in parameters]
        return in_transaction().execute_sql(sql, filled)

    @cached_property
    def _written(self) -> tuple[str, list[object]]:
        sql, parameters = self._build().sql()
        return sql, parameters


class _Blank(str):
    pass


def blank(name: str) -> Any:
    return peewee.Value(_Blank(name), converter=False)


def blanks(name: str) -> Any:
    """For `in_`. Its value is `several(...)`."""
    return peewee.NodeList(
        [peewee.SQL("SELECT value FROM"), peewee.fn.json_each(blank(name))], parens=True
    )


def several(values: Iterable[object]) -> str:
    """As one parameter, since SQLite limits their number."""
    return json.dumps([*values])
