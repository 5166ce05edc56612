"""Command backends, and backends that are closed."""

from datetime import datetime
from typing import Any

import attrs
import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.agents import BUILT_IN_BACKENDS, Backend
from timon_core.rules.errors import NotFound, show, some


class BackendRow(Row):
    name = peewee.TextField()
    command = peewee.TextField()
    closes_on_exit = peewee.BooleanField()
    models = JsonField[list[str]]()

    def record(self) -> Backend:
        return Backend(
            name=self.name,
            command=self.command,
            closes_on_exit=self.closes_on_exit,
            models=tuple(self.models),
        )


class ClosureRow(Row):
    backend = peewee.TextField()
    cause = peewee.TextField()
    until = TimeField[datetime]()


def all_backends(now: datetime) -> dict[str, Backend]:
    backends = {each.name: each for each in _known()}
    for row in ClosureRow.where(ClosureRow.until > now, ClosureRow.backend.in_([*backends])):
        closed: dict[str, Any] = {"closed_until": row.until, "closed_for": row.cause}
        backends[row.backend] = attrs.evolve(backends[row.backend], **closed)
    return backends


def backend_named(name: str) -> Backend:
    backends = _known()
    for backend in backends:
        if backend.name.casefold() == name.casefold():
            return backend
    raise NotFound(
        f"There is no backend {show(name)}.",
        f"Use one of {some(backend.name for backend in backends)}, "
        f"or add it with `timon backend add {name} --command 'PROGRAM ARGS'`.",
    )


def _known() -> list[Backend]:
    built_in = [Backend(name=name) for name in BUILT_IN_BACKENDS]
    return built_in + [row.record() for row in BackendRow.where()]
