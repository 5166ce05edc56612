"""Chores that nobody waits for."""

import contextlib
import time
from datetime import timedelta

from timon_core.foundation.idempotency import ReceiptRow
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import EventRow
from timon_core.host.folder_removal import remove_folder
from timon_core.operations.access.backups import Backups, back_up
from timon_core.operations.missions import spans
from timon_core.operations.missions.runs import job_of
from timon_core.rules.errors import StorageFailed
from timon_core.store.automation.triggers import FiringRow
from timon_core.store.board.tasks import IS_OPEN, TaskRow
from timon_core.store.delivery.check_runs import CheckRunRow
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.missions.sessions import in_session

KEEP_RECEIPTS = timedelta(days=7)
_KEEP_REPLIES = timedelta(days=2)  # Since their last use.


def back_up_if_due(session: Session) -> None:
    if (due := Backups(session).status().next_at) and due <= session.clock():
        with contextlib.suppress(StorageFailed):  # It is an event, and shows in the status.
            back_up(session, by_hand=False)


def forget_the_old(session: Session) -> None:
    """Remarks and spans stay: they are small, and are what is searched."""
    spans.trace_all(session)
    with session.writing() as tx:
        spools, events = tx.settings.retention__spool_days, tx.settings.retention__event_days
        ReceiptRow.delete().where(ReceiptRow.created_at < tx.now - KEEP_RECEIPTS).execute()
        EventRow.delete().where(EventRow.at < tx.now - timedelta(days=events)).execute()
        FiringRow.delete().where(FiringRow.at < tx.now - timedelta(days=events)).execute()
        CheckRunRow.delete().where(
            CheckRunRow.started_at < tx.now - timedelta(days=spools),
            CheckRunRow.outcome.is_null(False),
        ).execute()
        working = TaskRow.select(TaskRow.id).where(IS_OPEN)
        old = RunRow.where(
            RunRow.spooled == 1,
            RunRow.ended_at < tx.now - timedelta(days=spools),
            RunRow.task_id.is_null() | RunRow.task_id.not_in(working),
        )
    for reply in session.home.replies.glob("*/*"):
        if time.time() - reply.stat().st_mtime > _KEEP_REPLIES.total_seconds():
            reply.unlink()
    for run in old:
        remove_folder(job_of(session.home, run).folder)
        with session.writing():
            run.change(spooled=False)
            mission = MissionRow.find(id=[run.mission_id])
            sharing = in_session(mission) if mission else []
            in_use = RunRow.find(mission_id=[each.id for each in sharing], spooled=True)
        for each in () if in_use else sharing:
            remove_folder(session.home.cli_state(each.task_id, each.id))
            remove_folder(session.home.uploads(each.id))
