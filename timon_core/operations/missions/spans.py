"""From the spool of an ended turn to its spans."""

from collections import deque

import peewee

from timon_core.foundation.session import Session
from timon_core.operations.missions.logs import timed_entries
from timon_core.rules.values import clip
from timon_core.store.board.usage import spend_of
from timon_core.store.missions.missions import RunRow
from timon_core.store.missions.spans import SpanRow
from timon_core.store.team.backends import all_backends

_MOST_OF_A_TURN = 1000
_LONGEST = 500
_COLUMNS = [SpanRow.run_id, SpanRow.kind, SpanRow.text, SpanRow.at]


def untraced(most: int | None = None) -> list[RunRow]:
    ended = RunRow.ended_at.is_null(False), RunRow.mission_id.is_null(False)
    return list(RunRow.select().where(RunRow.traced == 0, *ended).limit(most))


def trace_all(session: Session) -> int:
    with session.reading():
        runs = untraced()
    for run in runs:
        _trace(session, run)
    return len(runs)


def _trace(session: Session, run: RunRow) -> None:
    with session.reading() as tx:
        spend = spend_of(run.id)
        backend = all_backends(tx.now).get(spend.backend) if spend else None
    entries = timed_entries(session.home, run, backend) if backend else ()
    # A file's times come from a coarser clock, which may also have been set since.
    first, last = run.started_at, run.ended_at or run.started_at
    short = ((e.kind, clip(e.text, _LONGEST), max(first, min(at, last))) for e, at in entries)
    spans = deque(short, _MOST_OF_A_TURN)
    with session.writing():
        if RunRow.update(traced=True).where(RunRow.id == run.id, RunRow.traced == 0).execute():
            rows = [(run.id, *span) for span in (("run", run.label, first), *spans)]
            for batch in peewee.chunked(rows, 500):
                SpanRow.insert_many(batch, _COLUMNS).execute()
