"""Going on when the machine's clock jumps. Forward, waits just end early; backward, they grow."""

import time
from datetime import datetime, timedelta

import schedule

from timon_core.foundation.session import Session
from timon_core.operations.automation import trigger_upkeep
from timon_core.operations.board import task_status
from timon_core.rules.automation import trigger_limits
from timon_core.rules.team import closed_backends
from timon_core.store.automation.triggers import FiringRow, TriggerRow
from timon_core.store.board.tasks import TaskRow
from timon_core.store.conversations.notifications import ForwardingRow
from timon_core.store.team.backends import ClosureRow

# After a smaller step back, a schedule must not fire for the same time again.
_CORRECTION = timedelta(hours=3)


class Chores(schedule.Scheduler):
    """Counts time as it passes. `schedule` goes by local time, which also jumps twice a year."""

    def __init__(self) -> None:
        super().__init__()
        self._origin = _origin()

    def run_pending(self) -> None:
        before, self._origin = self._origin, _origin()
        for job in self.jobs:
            if job.next_run:
                job.next_run += self._origin - before
        super().run_pending()


def _origin() -> datetime:
    return datetime.now() - timedelta(seconds=time.monotonic())  # noqa: DTZ005


def shorten_waits(session: Session) -> None:
    """A time further off than Timon would ever choose was chosen by a clock that was ahead."""
    with session.writing() as tx:
        latest = task_status.after_retry_delay(tx)
        for task in TaskRow.where(TaskRow.status == "PENDING", TaskRow.not_before > latest):
            task.change(not_before=latest)
        ClosureRow.update(until=tx.now).where(
            ClosureRow.until > tx.now + closed_backends.LONGEST
        ).execute()
        FiringRow.update(retry_at=tx.now).where(
            FiringRow.retry_at > tx.now + max(trigger_limits.RETRY_DELAYS)
        ).execute()
        soon = tx.now + _CORRECTION
        ForwardingRow.update(retry_at=None).where(ForwardingRow.retry_at > soon).execute()
        for row in TriggerRow.where(TriggerRow.next_at > soon):
            if row.next_at and row.next_at > (
                row.schedule.next_after(soon) if row.schedule else soon
            ):
                trigger_upkeep.wind(tx, row)
