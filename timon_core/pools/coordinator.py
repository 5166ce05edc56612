"""Timon's side of a pool: all that a worker's token can do."""

import json
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from timon_core.engine.missions.pool_turns import Checkout, queue_of
from timon_core.foundation.callers import Local, pool_of
from timon_core.foundation.json_values import read_result
from timon_core.foundation.sealing import unseal
from timon_core.foundation.session import Session
from timon_core.host.delivery.worktrees import snapshots
from timon_core.host.missions.jobs import Job
from timon_core.operations.board import task_status
from timon_core.operations.board.live_turns import exchange
from timon_core.operations.delivery.worktree_lifecycle import sole_use, work_folder
from timon_core.operations.missions.runs import job_of
from timon_core.pools.delivered_work import take_in
from timon_core.pools.messages import CheckIn, Reply, Report, Welcome
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput
from timon_core.rules.missions.live_turns import Progress, ProgressReply
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.team.workers import WorkerRow

_LISTED_FOR = timedelta(days=1)


class Pass(NamedTuple):
    """What a worker shows to act on a turn."""

    token: str
    run_id: int
    ticket: str


class _Turn(NamedTuple):
    task: TaskRow
    mission: MissionRow
    job: Job

    def checkout(self) -> Checkout:
        return read_result(json.loads((self.job.folder / "checkout").read_text()), Checkout)


class WorkerApi:
    def __init__(self, session: Session) -> None:
        self._session = session.acting_as(Local.ENGINE)

    @classmethod
    def open(cls, home: str | os.PathLike[str] | None) -> Self:
        session = Session.open(home, None)
        session.close()  # A connection must not cross a fork.
        return cls(session)

    def admit(self, token: str) -> str:
        """The token's pool."""
        with self._session.reading():
            return pool_of(token)

    def check_in(self, token: str, worker: CheckIn) -> Welcome:
        with self._session.writing() as tx:
            if (pool := pool_of(token)) != worker.pool:
                raise Forbidden(
                    f"The token is for the pool {pool}, not for {worker.pool}.",
                    Hint("Make one with {}.", action("tokens.create", pool=worker.pool)),
                )
            row = WorkerRow.first(WorkerRow.pool == pool, WorkerRow.name == worker.name)
            who = f"Worker {worker.name} of the pool {pool}"
            if worker.leaving:
                tx.record("worker.left", f"{who} left", pool=pool)
            elif row is None or not row.is_alive(tx):
                tx.record("worker.joined", f"{who} joined", pool=pool)
            gone = (WorkerRow.id == (row and row.id)) | (WorkerRow.seen_at < tx.now - _LISTED_FOR)
            WorkerRow.delete().where(gone).execute()
            if not worker.leaving:
                offer = {"slots": worker.slots, "backends": worker.backends}
                WorkerRow.create(pool=pool, name=worker.name, seen_at=tx.now, **offer)
            return Welcome(queue=queue_of(pool), timeout=tx.settings.worker_timeout_ms / 1000)

    def claim(self, shown: Pass, worker: str) -> str:
        """The `PoolTurn`, as JSON."""
        with self._session.writing() as tx:
            task, mission, job = self._live(shown)
            if not (ticket := job.folder / "ticket").exists():
                ticket.write_text(shown.ticket)
                mission.change(worker=worker)
                task_status.announce(tx, task, "task.claimed", f"is taken by the worker {worker}")
        folder = self._held(shown).job.folder
        return unseal(self._session.home, (folder / "order").read_text())

    def bundle(self, shown: Pass, known: str | None) -> BinaryIO:
        """The code that the turn starts from, without the history of `known`."""
        turn = self._held(shown)
        checkout, work = turn.checkout(), work_folder(self._session, turn.task.head_id)
        commits = [checkout.parcel, checkout.base_tip, *checkout.needed]
        with _scratch_file(turn.job) as file:
            snapshots.write_bundle(work.repository.git, file, commits, known=known)
            return file.open("rb")

    def deliver(self, shown: Pass, snapshot: str, bundle: BinaryIO) -> None:
        """Make the task's worktree what the worker's checkout is. No worker names the branch."""
        task, _, job = turn = self._held(shown)
        if not turn.checkout().comes_back:
            raise Forbidden(f"A {task.type} task delivers no code.", "Send only its output.")
        with _scratch_file(job) as file:
            with file.open("wb") as received:
                shutil.copyfileobj(bundle, received)
            # Whatever follows the turn takes this lock first, so a late worker cannot cross it.
            with sole_use(self._session, task.head_id):
                self._held(shown)
                take_in(self._session, task, job, turn.checkout(), file, snapshot)

    def report(self, shown: Pass, report: Report) -> Reply:
        job = self._held(shown).job
        for chunk in report.chunks:
            if not (path := job.folder / chunk.spool).exists():
                path.touch(mode=0o600)
            with path.open("r+b") as spool:
                if chunk.offset > (size := spool.seek(0, os.SEEK_END)):
                    raise InvalidInput(
                        f"{chunk.spool} has {size} bytes, not {chunk.offset}.", "Leave no gap."
                    )
                spool.write(chunk.data[size - chunk.offset :])
        if report.exit:
            job.relay(report.exit)
        stop = job.is_told_to_stop() or job.is_interrupted()
        return Reply(stop=stop, excused=job.is_excused(), rung=job.take_ring())

    def exchange(self, shown: Pass, progress: Progress) -> ProgressReply:
        self._held(shown)
        with self._session.writing() as tx:
            return exchange(tx, shown.run_id, progress)

    def _live(self, shown: Pass) -> _Turn:
        """For inside a transaction."""
        pool, run = pool_of(shown.token), RunRow.first(RunRow.id == shown.run_id)
        mission = MissionRow.first(MissionRow.id == run.mission_id) if run else None
        if run is None or mission is None or mission.pool != pool:
            raise Forbidden(f"Run {shown.run_id} is no turn of the pool {pool}.", "Leave it.")
        job = job_of(self._session.home, run)
        if job.state() != "running" or job.relayed():
            raise Conflict(f"This turn of task #{run.task_id} is over.", "Timon has taken it back.")
        return _Turn(TaskRow.by_id(run.task_id), mission, job)

    def _held(self, shown: Pass) -> _Turn:
        with self._session.reading():
            turn = self._live(shown)
        ticket = turn.job.folder / "ticket"
        if not (ticket.exists() and secrets.compare_digest(ticket.read_text(), shown.ticket)):
            raise Forbidden(f"This worker does not have task #{turn.task.id}.", "Leave it.")
        return turn


@contextmanager
def _scratch_file(job: Job) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=job.folder) as folder:
        yield Path(folder, "bundle")
