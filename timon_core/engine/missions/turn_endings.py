"""Reading how a turn ended, and booking what it used, also when it was stopped."""

from collections.abc import Sequence
from typing import Any

import attrs

from timon_core.backends import driver_for
from timon_core.backends.driver import Output
from timon_core.engine.missions.toolsets import wipe_secrets
from timon_core.foundation.home import Home
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.missions.jobs import Job
from timon_core.operations.missions.logs import conversation
from timon_core.operations.missions.runs import is_void
from timon_core.rules.board.prices import Call, spend_of_call
from timon_core.rules.missions import task_prompts
from timon_core.rules.missions.turns import Ending, Spend
from timon_core.rules.team.agents import Backend
from timon_core.rules.team.closed_backends import CLOSURES
from timon_core.store.board.tasks import TaskRow
from timon_core.store.board.usage import SpendRow, spend_of, spent_before
from timon_core.store.missions.missions import MissionRow, RunRow, live_missions, live_runs
from timon_core.store.team.backends import all_backends

_NEVER_STARTED = Ending("crashed", "The agent never started.")


def open_spend(tx: Transaction, mission: MissionRow) -> None:
    """A turn is booked before it starts, so that no crash can hide it from a budget."""
    (run,) = RunRow.having("id", mission_id=mission.id, ended_at=None)
    if spend_of(run.id):  # By an engine that died before the process started.
        return
    task = TaskRow.find("chain_id", "attempt_of", id=[mission.task_id])
    SpendRow.create(
        run_id=run.id,
        mission_id=mission.id,
        task_id=mission.task_id,
        chain_id=task and task.budget_id,
        project_id=mission.project_id,
        agent_id=mission.agent_id,
        backend=mission.backend,
        model=mission.model,
        session_id=mission.session_id,
        at=tx.now,
    )


def ending_of(session: Session, run: RunRow) -> Ending:
    with session.reading():
        spend = spend_of(run.id)
    return _settle(session, spend) if spend else _NEVER_STARTED


def _settle(session: Session, row: SpendRow) -> Ending:
    """Read an ended turn's output, and store its figures."""
    with session.reading() as tx:
        backend, before = all_backends(tx.now).get(row.backend), spent_before(row)
    job = Job(session.home.run(row.task_id, row.run_id))
    ending = _NEVER_STARTED
    if backend is not None and job.state() != "new":
        exit = job.exit()
        output = Output(
            exit_code=exit.code,
            lines=(line for line, _ in job.lines()),
            stderr_tail=job.tail(),
            folder=job.own_folder,
            now=tx.now,
            went_silent=exit.cause == "silent",
            before=before,
        )
        ending = driver_for(backend).ending(output)
        # It may have given up by itself just before, as when its approval was refused.
        gave_up = exit.cause == "exited" and ending.kind == "crashed"
        if job.is_interrupted() and (gave_up or exit.cause in ("stopped", "handed_back")):
            ending = attrs.evolve(ending, kind="interrupted", error=None)
        elif exit.cause != "exited" and ending.kind not in (*CLOSURES, "capped"):
            error = f"The agent {exit}. {job.tail()}".strip()
            kind: Any = exit.cause if exit.cause in ("silent", "handed_back") else "crashed"
            ending = attrs.evolve(ending, kind=kind, error=error)
    ending = wipe_secrets(session.home, row, ending)
    turned_away = ending.kind in (*CLOSURES, "session_lost") and not ending.spend.output_tokens
    turned_away |= ending.kind == "handed_back" and not job.output(1)
    spend = _priced(ending.spend, row.model) if ending.spend != Spend() else row.spend()
    with session.writing():
        row.change(
            settled=True,
            counts=not turned_away and job.state() != "new",
            session_id=ending.session_id or row.session_id,
            **attrs.asdict(spend),
        )
    return ending


def _priced(spend: Spend, model: str | None) -> Spend:
    """A plugin's driver may give tokens alone."""
    if spend.cost_usd is not None or spend.unpriced:
        return spend
    read, written = spend.input_tokens or 0, spend.output_tokens or 0
    found = spend_of_call(Call(model=model, read=read, written=written))
    return attrs.evolve(found, input_tokens=spend.input_tokens, output_tokens=spend.output_tokens)


def abandoned() -> list[SpendRow]:
    """Turns that have ended after they were stopped, so that no step will read them."""
    live = {each.id: each for each in live_missions()}
    ended = SpendRow.run_id.not_in([run.id for run in live_runs()])
    return [
        row
        for row in SpendRow.select().where(SpendRow.settled == 0, ended)
        if row.mission_id not in live
        or (row.task_id is None and is_void(RunRow.by_id(row.run_id), live[row.mission_id]))
    ]


def settle_abandoned(session: Session) -> None:
    with session.reading():
        rows = abandoned()
    for row in rows:
        _settle(session, row)


def hand_over(home: Home, runs: Sequence[RunRow], backend: Backend) -> str:
    """What these turns did, for the agent that goes on from them. Their errors are not its own."""
    worked = (each for each in conversation(home, runs, backend) if each.kind != "error")
    return task_prompts.recalled(worked)
