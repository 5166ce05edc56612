"""Ending missions and their processes."""

from collections.abc import Iterable, Sequence
from typing import Literal

from timon_core.foundation.callers import revoke_mission_tokens
from timon_core.foundation.home import Home
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.foundation.turn_secrets import scrubber
from timon_core.host.missions.jobs import Job
from timon_core.host.missions.spool_redaction import wipe
from timon_core.rules.errors import some
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow, RunRow


def job_of(home: Home, run: RunRow) -> Job:
    return Job(home.run(run.task_id, run.id))


def end_mission(
    tx: Transaction, mission: MissionRow, outcome: str, error: str | None = None
) -> None:
    mission.change(outcome=outcome, error=error, ended_at=tx.now, concluded=mission.turn)
    revoke_mission_tokens(mission.id, tx.now)


def is_unconfined(home: Home, run: RunRow) -> bool:
    """Whether an agent, or code that one could have written, runs or ran with the user's rights."""
    if run.ended_at or run.kind not in ("turn", "setup", "check", "commit", "hook"):
        return bool(run.unconfined)
    job = job_of(home, run)
    if job.is_on_pool():  # Its worker says so with its output.
        return bool(job.output(1)) and not job.is_confined()
    return (job.folder / "started").exists() and not job.is_confined()


def end_run(tx: Transaction, run: RunRow) -> None:
    run.change(ended_at=tx.now, unconfined=is_unconfined(tx.home, run))
    if run.mission_id is not None:
        revoke_mission_tokens(run.mission_id, tx.now)
    # A hook may pass just because it could not read its rules, so this is told in any case.
    if run.task_id and (denied := job_of(tx.home, run).denied()):
        task = TaskRow.by_id(run.task_id)
        targets = scrubber(tx.home, run.mission_id)(some(target for _, target in denied))
        news = f"#{task.id} was denied {targets}. See `timon task why {task.head_id}`"
        tx.record("task.denied", news, project_id=task.project_id, task_id=task.id)


def is_void(run: RunRow, mission: MissionRow | None) -> bool:
    """For a conversation's process: nothing waits for its result any more."""
    return mission is None or run.attempt <= mission.concluded


def ask_to_stop(home: Home, runs: Iterable[RunRow]) -> list[Job]:
    """A move of the base is left to finish: cut short, it would tear the user's checkout."""
    jobs = [job_of(home, run) for run in runs if run.kind != "move"]
    for job in jobs:
        job.stop()
    return jobs


def supervise(
    home: Home, run: RunRow, *, void: bool, in_hand: bool
) -> Literal["new", "running", "ended"]:
    """Stop a void run, and say how it stands. One that a worker has `in_hand` may yet start."""
    job = job_of(home, run)
    if void or (job.is_interrupted() and not job.is_on_pool()):  # A worker first delivers its work.
        ask_to_stop(home, [run])
    state = job.state()
    if state == "lost":
        job.end_survivors()
        return "ended"
    return "ended" if state == "new" and void and not in_hand else state


def see_off(session: Session, void: Sequence[RunRow]) -> None:
    """End these processes and wait for them. No engine may be there to do it."""
    for job in ask_to_stop(session.home, void):
        job.wait()
        job.exit()  # Ends the survivors of a keeper that was killed.
    ended = RunRow.id.in_([run.id for run in void if run.kind != "move"])
    with session.writing() as tx:
        for run in RunRow.where(ended, RunRow.ended_at.is_null()):
            end_run(tx, run)
    for run in void:
        if run.mission_id is not None:
            wipe(job_of(session.home, run), scrubber(session.home, run.mission_id))
