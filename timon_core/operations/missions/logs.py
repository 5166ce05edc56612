"""What the processes of a task or a mission printed, read from their spools."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, NamedTuple

from timon_core.foundation.home import Home
from timon_core.foundation.session import Session
from timon_core.foundation.turn_secrets import scrubber
from timon_core.operations.missions.runs import job_of
from timon_core.rules.confinement.denials import reason_of
from timon_core.rules.missions.turns import Entry, Log
from timon_core.rules.team.agents import Backend
from timon_core.rules.values import Text, clip
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow, RunRow

LogCursor = Annotated[str, Text(40, r"[0-9]{1,18}-[0-9]{1,18}", "a cursor that the log gave")]
_LONGEST_ENTRY = 20_000
_PAGE_CHARACTERS = 1_000_000


class Source(NamedTuple):
    run: RunRow
    backend: Backend | None  # None for a script.
    heard: Sequence[str] = ()


def read_log(
    session: Session, sources: Sequence[Source], *, cursor: str | None, limit: int, live: bool
) -> Log:
    entries: list[Entry] = []
    cursor, room = cursor or "0-0", _PAGE_CHARACTERS
    partial = _partial(session.home, sources)
    for batch, after in _batches(session, sources, cursor):
        if batch and (len(entries) >= limit or room <= 0):
            return Log(items=tuple(entries), next_cursor=cursor, follow_cursor=cursor)
        entries += [Entry(entry.kind, clip(entry.text, _LONGEST_ENTRY)) for entry in batch]
        room -= sum(min(len(entry.text), _LONGEST_ENTRY) for entry in batch)
        cursor = after
    # Only a text that was under way all through the reading is sure to be the next entry.
    if partial and not _partial(session.home, sources).startswith(partial):
        partial = ""
    follow = cursor if live else None
    return Log(
        items=tuple(entries),
        next_cursor=None,
        follow_cursor=follow,
        partial=clip(partial, _LONGEST_ENTRY),
    )


def _partial(home: Home, sources: Sequence[Source]) -> str:
    if not sources or (run := sources[-1].run).ended_at:
        return ""
    return scrubber(home, run.mission_id).so_far(job_of(home, run).partial())


def conversation(home: Home, runs: Sequence[RunRow], backend: Backend) -> Iterator[Entry]:
    """What an agent said and did in these turns."""
    return (entry for run in runs for entry, _ in timed_entries(home, run, backend))


def timed_entries(home: Home, run: RunRow, backend: Backend) -> Iterator[tuple[Entry, datetime]]:
    from timon_core.backends import driver_for

    driver, scrub = driver_for(backend), scrubber(home, run.mission_id)
    for line, at in job_of(home, run).timed_lines():
        yield from ((Entry(each.kind, scrub(each.text)), at) for each in driver.entries(line))


def _batches(
    session: Session, sources: Sequence[Source], cursor: str
) -> Iterator[tuple[list[Entry], str]]:
    """Entries with the cursor after them: a run's id, and 1 + the bytes read of its output."""
    from timon_core.backends import driver_for

    home = session.home
    first_run, position = map(int, cursor.split("-"))
    for run, backend, heard in sources:
        if run.id < first_run:
            continue
        if run.id > first_run or position == 0:
            position = 1
            label = f"#{run.task_id} {run.label}" if run.task_id else run.label
            yield [Entry("run", label), *(Entry("said", text) for text in heard)], f"{run.id}-1"
        job, scrub = job_of(home, run), scrubber(home, run.mission_id)
        running = run.ended_at is None and job.state() in ("new", "running")
        driver = backend and driver_for(backend)
        for line, offset in job.lines(position - 1, whole=running):
            found = driver.entries(line) if driver else [Entry("text", line)]
            yield [Entry(each.kind, scrub(each.text)) for each in found], f"{run.id}-{offset + 1}"
        if running:
            return
        said = scrub(job.tail("stderr", _LONGEST_ENTRY)).strip()
        ending = [Entry("error", said)] if said else []
        ending += [Entry("refused", scrub(text)) for text in _denied(session, run)]
        if job.state() == "ended" and not job.exit().ok:
            ending += [Entry("error", f"It {job.exit()}.")]
        yield ending, f"{run.id + 1}-0"


def _denied(session: Session, run: RunRow) -> Iterator[str]:
    from timon_core.operations.team.confinement import denials

    if not (denied := job_of(session.home, run).denied()):
        return
    with session.reading() as tx:
        owner = TaskRow.by_id(run.task_id) if run.task_id else MissionRow.by_id(run.mission_id)
        cures = {each.target: each.hint for each in denials(tx, owner.project(), denied)}
    for kind, target in denied:
        yield f"Confinement: {reason_of(kind, target)} {cures.get(target, '')}".strip()
