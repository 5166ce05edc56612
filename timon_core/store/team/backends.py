"""Command backends, what the built-in CLIs last said, and backends that are closed."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import attrs
import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.foundation.transaction import Transaction
from timon_core.rules.actions import Blank, Hint, action, partial_action
from timon_core.rules.errors import Conflict, NotFound, show, some
from timon_core.rules.team.agents import BUILT_IN_BACKENDS, Backend, Gauge
from timon_core.rules.team.probes import DEFAULT_MODELS, FALLBACK_MODELS, Answer, is_fresh
from timon_core.store.missions.missions import live_missions


class BackendRow(Row):
    name = peewee.TextField()
    command = peewee.TextField()
    closes_on_exit = peewee.BooleanField()
    models = JsonField[list[str]]()
    plugin = peewee.TextField(null=True)
    acp = peewee.BooleanField(default=False)

    def record(self) -> Backend:
        return Backend(
            name=self.name,
            command=self.command,
            plugin=self.plugin,
            acp=self.acp,
            closes_on_exit=self.closes_on_exit,
            models=tuple(self.models),
            models_complete=bool(self.models),
        )


class ProbeRow(Row):
    backend = peewee.TextField()
    asked_at = TimeField[datetime | None](null=True)  # Null while only a turn has told its quota.
    path = peewee.TextField(null=True)
    version = peewee.TextField(null=True)
    signed_in = peewee.BooleanField(null=True)
    problem = peewee.TextField(null=True)
    broken = peewee.BooleanField(default=False)
    models = JsonField[list[str]](default=list)
    models_complete = peewee.BooleanField(default=False)
    default_model = peewee.TextField(null=True)
    quota = JsonField[list[tuple[str, float, str | None]]](default=list)
    quota_at = TimeField[datetime | None](null=True)

    def record(self, now: datetime) -> Backend:
        gauges = (
            Gauge(
                name=name, used_percent=used, resets_at=datetime.fromisoformat(at) if at else None
            )
            for name, used, at in self.quota
        )
        return Backend(
            name=self.backend,
            installed=None if self.asked_at is None else self.path is not None,
            version=self.version,
            signed_in=self.signed_in,
            problem=self.problem,
            asked_at=self.asked_at,
            models=tuple(self.models) or FALLBACK_MODELS[self.backend],
            models_complete=self.models_complete and is_fresh(self.asked_at, now),
            default_model=self.default_model or DEFAULT_MODELS.get(self.backend),
            # Past its reset, a figure says nothing.
            quota=tuple(each for each in gauges if not each.resets_at or each.resets_at > now),
            quota_at=self.quota_at,
        )


class ClosureRow(Row):
    backend = peewee.TextField()
    pool = peewee.TextField(default="")  # Empty for this machine.
    cause = peewee.TextField()
    until = TimeField[datetime]()


def all_backends(now: datetime, pool: str | None = None) -> dict[str, Backend]:
    """Each is closed or open as it is on that pool, or else on this machine."""
    backends = {each.name: each for each in _known()}
    backends |= {row.backend: row.record(now) for row in ProbeRow.where()}
    for row in ClosureRow.having(pool=pool or "", backend=backends):
        if row.until > now:
            closed: dict[str, Any] = {"closed_until": row.until, "closed_for": row.cause}
            backends[row.backend] = attrs.evolve(backends[row.backend], **closed)
    return backends


def backend_named(name: str) -> Backend:
    """As it is defined. `all_backends` adds how it stands."""
    backends = _known()
    for backend in backends:
        if backend.name.casefold() == name.casefold():
            return backend
    raise NotFound(
        f"There is no backend {show(name)}.",
        Hint(
            "Use one of {}, or add it with {}.",
            some(backend.name for backend in backends),
            partial_action("backends.add", name=name, command=Blank("PROGRAM ARGS")),
        ),
    )


def check_idle(backend: str) -> None:
    for mission in live_missions():
        if mission.backend == backend:
            raise Conflict(
                f"Mission {mission.id} is running on {backend}.",
                Hint("Wait for it, or run {}.", action("queue.stop")),
            )


def reopen(tx: Transaction, backend: str, *, on_pools: bool = True) -> None:
    where = [ClosureRow.backend == backend, *([] if on_pools else [ClosureRow.pool == ""])]
    if ClosureRow.delete().where(*where).execute():
        tx.record("backend.reopened", f"Backend {backend} reopened", backend=backend)


def note_probe(tx: Transaction, backend: str, path: str | None, answer: Answer) -> None:
    """A CLI that could not answer keeps its last models and quota."""
    row = _probe_of(backend)
    row.change(
        asked_at=tx.now,
        path=path,
        version=answer.version,
        signed_in=answer.signed_in,
        problem=answer.problem,
        broken=answer.broken,
        models_complete=answer.models_complete,
    )
    if answer.problem is None:
        row.change(models=answer.models, default_model=answer.default_model)
    if path is None or answer.signed_in is False:
        row.change(quota=[], quota_at=None)
    elif answer.quota is not None:
        row.change(quota=_stored(answer.quota), quota_at=tx.now)


def note_quota(tx: Transaction, backend: str, gauges: Sequence[Gauge]) -> None:
    """What a built-in CLI told during a turn. A turn that told nothing changes nothing."""
    if gauges and backend in BUILT_IN_BACKENDS:
        _probe_of(backend).change(quota=_stored(gauges), quota_at=tx.now)


def _probe_of(backend: str) -> ProbeRow:
    return ProbeRow.find(backend=backend) or ProbeRow.create(backend=backend)


def _stored(gauges: Sequence[Gauge]) -> list[tuple[str, float, str | None]]:
    return [
        (each.name, each.used_percent, each.resets_at.isoformat() if each.resets_at else None)
        for each in gauges
    ]


def _known() -> list[Backend]:
    built_in = [
        Backend(name=name, models=FALLBACK_MODELS[name], default_model=DEFAULT_MODELS.get(name))
        for name in BUILT_IN_BACKENDS
    ]
    return built_in + [row.record() for row in BackendRow.where()]
