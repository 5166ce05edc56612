"""Deleting conversations. What they have spent stays booked."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, some
from timon_core.store.automation.workflows import VisitRow, WorkflowRunRow
from timon_core.store.board.tasks import IS_OPEN, TaskRow
from timon_core.store.conversations.messages import MessageRow
from timon_core.store.missions.missions import MissionRow, RunRow, live_missions, live_runs


def delete(tx: Transaction, missions: Sequence[MissionRow]) -> list[Path]:
    """Gives the folders to remove once the transaction has held."""
    ids = [each.id for each in missions]
    _check_unneeded(ids)
    folders = [tx.home.run(None, run.id) for run in RunRow.having("id", mission_id=ids)]
    folders += [path for id in ids for path in (tx.home.cli_state(None, id), tx.home.uploads(id))]
    TaskRow.update(unreturned=False).where(_launched_by(ids)).execute()
    for table in VisitRow, MessageRow:
        table.update(mission_id=None).where(table.mission_id.in_(ids)).execute()
    MissionRow.delete().where(MissionRow.id.in_(ids)).execute()
    return folders


def _check_unneeded(ids: list[int]) -> None:
    """Whatever a mission has started gets its bounds and its answers through that mission."""
    busy = [each.id for each in live_missions() if {each.id, *each.ancestors()} & {*ids}]
    busy += [run.mission_id for run in live_runs() if run.mission_id and run.mission_id in ids]
    if busy:
        raise Conflict(
            f"Mission {busy[0]} is still at work.",
            Hint("Wait for it, or run {}.", action("missions.kill", id=busy[0])),
        )
    if tasks := TaskRow.where(TaskRow.launched_by.in_(ids), IS_OPEN):
        raise Conflict(
            f"Mission {tasks[0].launched_by} waits to hear of {some(f'#{t.id}' for t in tasks)}.",
            "Let those end, or cancel them.",
        )
    running = WorkflowRunRow.select(WorkflowRunRow.id).where(WorkflowRunRow.ended_at.is_null())
    if visit := VisitRow.first(VisitRow.mission_id.in_(ids), VisitRow.run_id.in_(running)):
        raise Conflict(
            f"Mission {visit.mission_id} is part of workflow run {visit.run_id}.",
            Hint("Let that end, or run {}.", action("workflows.cancel", run_id=visit.run_id)),
        )


def _launched_by(ids: list[int]) -> Any:
    heads = TaskRow.select(TaskRow.id).where(TaskRow.launched_by.in_(ids))
    return TaskRow.id.in_(heads) | TaskRow.chain_id.in_(heads)
