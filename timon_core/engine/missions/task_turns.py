"""Seeing a mission through: preparation, its turns, and what their ending means for the task."""

from functools import partial

from timon_core.engine.board.budgets import held_back
from timon_core.engine.delivery.worktree_preparation import prepare
from timon_core.engine.missions import turn_endings
from timon_core.engine.missions.pool_turns import offer_to_pool
from timon_core.engine.missions.task_prompts import assignment_of
from timon_core.engine.missions.turns import note_turn, take_turn
from timon_core.engine.step import Step
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.budget_totals import BudgetTotals
from timon_core.operations.board.invalid_plans import turn_down
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.missions import transcripts
from timon_core.operations.missions.runs import end_mission, job_of
from timon_core.rules.board import retries
from timon_core.rules.board.wait_reasons import headline
from timon_core.rules.conversations.conversation_limits import MAX_UNATTENDED
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.missions.turns import Ending
from timon_core.rules.team.agents import Backend
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.missions.transcripts import queued
from timon_core.store.team.backends import all_backends, backend_named


def conduct(step: Step, mission: MissionRow) -> None:
    if mission.turn == 0:
        if not prepare(step):
            return
        with step.writing(durable=False) as (tx, task):
            if held_back(tx, task, mission):  # Others may have spent it during the set-up.
                return
            if not LiveWork(tx).may_begin(mission):
                return
            transcripts.begin_turn(mission)
    with step.reading():
        backend = backend_named(mission.backend)
    ending = _take_turn(step, mission)
    hand_over = _hand_over(step, mission, backend) if ending.kind in retries.NO_FAULT else ""
    with step.writing() as (tx, task):
        mission = MissionRow.by_id(mission.id)
        if note_turn(tx, mission, ending):
            held_back(tx, task, mission)
            return
        exit_closes = backend.closes_on_exit and task.type != "review"
        if exit_closes and ending.kind == "finished" and not mission.closed_task:
            if fault := turn_down(tx, task, ending.answer):
                transcripts.note_answer(tx, mission, ending.answer)
                if task.status != "BLOCKED":
                    task_status.requeue(
                        tx, task, setback=with_output(f"{fault} It was:", ending.answer)
                    )
                return
            mission.change(closed_task=True)
            task_status.finish(tx, task, comment=ending.answer or None)
        transcripts.note_answer(tx, mission, ending.answer)
        _conclude(tx, task, mission, ending, hand_over)


def _take_turn(step: Step, mission: MissionRow) -> Ending:
    with step.reading():
        label = f"{mission.agent().name} on {mission.backend}"
    run = step.record(
        f"turn {mission.turn}{' resumed' if mission.session_id else ''}",
        f"{label}, reminded" if mission.reminders else label,
        mission.id,
    )
    ending = take_turn(
        step.session,
        mission,
        run,
        url=step.url,
        writing=step.writing,
        assignment=partial(assignment_of, step, mission),
        on_pool=partial(offer_to_pool, step) if mission.pool else None,
    )
    if mission.pool and (
        (told := job_of(step.home, run).relayed()) is None or told.cause == "lost"
    ):
        _doubt_closing(step, mission)
    return ending


def _doubt_closing(step: Step, mission: MissionRow) -> None:
    """An agent on a pool says that it is done before its worker sends the last of the work."""
    with step.writing() as (tx, task):
        closed = MissionRow.by_id(mission.id).closed_task and task.status != "BLOCKED"
        if closed and task.in_worktree and task.type != "review":
            mission.change(closed_task=False)
            task_status.reopen(tx, task, "was closed, but not all of its work arrived")


def _hand_over(step: Step, mission: MissionRow, backend: Backend) -> str:
    with step.reading():
        runs = RunRow.where(RunRow.mission_id == mission.id)
    return turn_endings.hand_over(step.home, runs, backend)


def _conclude(
    tx: Transaction, task: TaskRow, mission: MissionRow, ending: Ending, hand_over: str
) -> None:
    match retries.after_turn(
        ending,
        closed=mission.closed_task,
        reminders=mission.reminders,
        more_to_hear=bool(queued(mission.id)) and mission.unattended < MAX_UNATTENDED,
        backend_closed=bool(all_backends(tx.now, mission.pool)[mission.backend].closed_until),
        earlier=[each.outcome for each in MissionRow.where(MissionRow.task_id == task.id)],
    ):
        case "complete":
            end_mission(tx, mission, "completed")
        case "hear" if mission.closed_task and BudgetTotals(tx, asking=mission.id).wait_of(task):
            end_mission(tx, mission, "completed")
        case "hear":
            if not held_back(tx, task, mission):
                transcripts.begin_turn(mission)
        case "remind":
            if held_back(tx, task, mission):
                return
            transcripts.begin_turn(mission)
            mission.change(reminders=mission.reminders + 1)
            task_status.announce(tx, task, "task.reminded", "was left open; its agent is reminded")
        case "defer":
            end_mission(tx, mission, "deferred", ending.error)
            note = f"It was cut short on {mission.backend}. {ending.error}\n\n{hand_over}"
            task_status.requeue(tx, task, setback=note if hand_over else task.setback)
            news = (
                f"leaves {mission.backend}, with no failure counted: {headline(ending.error or '')}"
            )
            task_status.announce(tx, task, "task.deferred", news)
        case "excuse":
            end_mission(tx, mission, "excused", ending.error)
            task_status.requeue(tx, task, setback=ending.error)
            news = f"stopped while {mission.backend} is closed; no failure is counted"
            task_status.announce(tx, task, "task.deferred", news)
        case "fail":
            error = ending.error or "The agent ended without closing its task, though reminded."
            end_mission(tx, mission, "failed", error)
            task_status.fail(tx, task, error)
