"""Telling truly whether a person's change or the landing of the work came first.

The gate records each move or push of the base before it starts it, and only while none of the work
in it has been stopped. So work with no such run can be stopped, and of the rest git knows.
"""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.landed_work import bringer, find_squash
from timon_core.host.delivery.remote_base import refresh
from timon_core.operations.missions.runs import job_of
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.board import halts
from timon_core.store.board.tasks import TaskRow, task_numbered
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.queue_entries import EntryRow, entry_of
from timon_core.store.missions.missions import RunRow

_PATIENCE = 30  # Seconds.
_POLL = 0.05


@contextmanager
def ahead_of_landing(session: Session, id: int) -> Iterator[tuple[Transaction, str | None]]:
    """A transaction in which the chain can still be stopped, or else the commit that landed it."""
    with session.reading():
        head_id = task_numbered(id).head_id
    with asking_forge(session.home, head_id), _ahead_of_moves(session, id) as outcome:
        yield outcome


def asking_forge(home: Home, head_id: int) -> AbstractContextManager[int]:
    """Held from the last look at a chain until its forge has answered the request to merge it."""
    home.runs(head_id).mkdir(parents=True, exist_ok=True)
    return locked(home.runs(head_id) / "forge.lock")


@contextmanager
def _ahead_of_moves(session: Session, id: int) -> Iterator[tuple[Transaction, str | None]]:
    while True:
        with session.reading():
            head = task_numbered(id).head()
            if head.reverted_by or ((landing := landing_of(head)) and not landing.stands):
                raise halts.is_past_landing(head.id)
            merge, moves, project = head.merge(), moves_of(head), head.project()
            entry = entry_of(merge.id) if merge else None
        landed = None
        if merge and entry and (moves or entry.state == "published"):
            _wait_for(session, head.id, moves)
            landed = _in_base(session, repository_of(session.home, project), merge, entry, moves)
        with session.writing() as tx:
            head = task_numbered(id).head()
            merge = head.merge()
            landed = head.merged_sha or (merge and merge.merged_sha) or landed
            if landed or moves_of(head) == moves:
                yield tx, landed
                return


def check_not_landing(head: TaskRow) -> None:
    """For a change that cannot wait for git's answer."""
    merge = head.merge()
    if merge and not entry_of(merge.id).hold and moves_of(head):
        raise halts.is_landing(head.id)


def moves_of(head: TaskRow) -> list[RunRow]:
    """The moves and pushes of the base that would bring its present candidate."""
    merge = head.merge()
    if merge is None or (entry := entry_of(merge.id)).state != "queued" or not entry.candidate:
        return []
    queued = [row for row in EntryRow.having(state="queued") if row.candidate]
    line = top = [entry]
    while top := [r for r in queued if r not in line and r.onto in {t.candidate for t in top}]:
        line = [*line, *top]
    commits = {row.candidate for row in line}
    runs = RunRow.having(task_id=[row.task_id for row in line], kind=("move", "push"))
    return [run for run in runs if run.key.split()[1] in commits]


def _wait_for(session: Session, head_id: int, moves: list[RunRow]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not all(_is_over(session, run) for run in moves):
        if time.monotonic() > deadline:
            raise halts.is_landing(head_id)
        time.sleep(_POLL)


def _is_over(session: Session, run: RunRow) -> bool:
    """One that has not started is left to the engine, if there is one."""
    with session.reading():
        if RunRow.by_id(run.id).ended_at:
            return True
    job = job_of(session.home, run)
    if (state := job.state()) == "new":
        return not session.home.engine_is_running() and job.call_off()
    if state == "lost":
        job.end_survivors()
    return state != "running"


def _in_base(
    session: Session, repository: Repository, merge: TaskRow, entry: EntryRow, moves: list[RunRow]
) -> str | None:
    pushes = [job_of(session.home, run) for run in moves if run.kind == "push"]
    unreachable = (pushes or entry.state == "published") and refresh(repository)
    if entry.state == "published":  # People may have merged it since Timon last looked.
        if repository.in_base(commit := str(merge.commit)):
            return bringer(repository, commit)
        squash = find_squash(repository, commit)
        return squash.sha if squash and squash.certain else None
    pushed = unreachable and any(job.state() == "ended" and job.exit().ok for job in pushes)
    return entry.candidate if pushed or repository.in_base(str(entry.candidate)) else None
