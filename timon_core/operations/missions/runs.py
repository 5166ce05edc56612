"""Ending missions and their processes."""

from collections.abc import Iterable

from timon_core.foundation.callers import revoke_mission_tokens
from timon_core.foundation.home import Home
from timon_core.foundation.transaction import Transaction
from timon_core.host.jobs import Job
from timon_core.store.missions import MissionRow, RunRow


def job_of(home: Home, run: RunRow) -> Job:
    return Job(home.run(run.task_id, run.id))


def end_mission(
    tx: Transaction, mission: MissionRow, outcome: str, error: str | None = None
) -> None:
    mission.change(outcome=outcome, error=error, ended_at=tx.now)
    revoke_mission_tokens(mission.id, tx.now)


def end_run(tx: Transaction, run: RunRow) -> None:
    run.change(ended_at=tx.now)
    if run.mission_id is not None:
        revoke_mission_tokens(run.mission_id, tx.now)


def ask_to_stop(home: Home, runs: Iterable[RunRow]) -> list[Job]:
    """A move of the base is left to finish: cut short, it would tear the user's checkout."""
    jobs = [job_of(home, run) for run in runs if run.kind != "move"]
    for job in jobs:
        job.stop()
    return jobs
