"""How the work of each task that has a `merged_sha` came to be in the base."""

import peewee

from timon_core.foundation.rows import Row
from timon_core.rules.delivery.landings import Arrival
from timon_core.store.board.tasks import TaskRow


class LandingRow(Row):
    task_id = peewee.IntegerField()
    base = peewee.TextField()
    verified = peewee.BooleanField()
    checked = peewee.BooleanField()
    work_from = peewee.TextField(null=True)  # Two commits of the base, whose difference it landed.
    work_to = peewee.TextField(null=True)
    dropped = peewee.TextField(null=True)  # The ref that keeps the work, once the base lacks it.

    @property
    def span(self) -> tuple[str, str] | None:
        return (self.work_from, self.work_to) if self.work_from and self.work_to else None

    @property
    def stands(self) -> bool:
        """Whether the base is known to hold the work."""
        return self.verified and not self.dropped


def landing_of(task: TaskRow) -> LandingRow | None:
    return LandingRow.find(task_id=task.id) if task.merged_sha else None


def note_arrival(task: TaskRow, base: str, arrival: Arrival) -> None:
    """Each gets a new id, by which `base_changes` knows what it has yet to look at."""
    work_from, work_to = arrival.span or (None, None)
    LandingRow.delete().where(LandingRow.task_id == task.id).execute()
    LandingRow.create(
        task_id=task.id,
        base=base,
        verified=arrival.verified,
        checked=arrival.checked,
        work_from=work_from,
        work_to=work_to,
    )


def landed_by_gate(head: TaskRow, tip: str | None) -> Arrival | None:
    """For a code-self task, whose merge lands before it closes, and may squash its commits."""
    merge = head.merge()
    landing = landing_of(merge) if merge and merge.commit == tip else None
    if not (merge and merge.merged_sha and landing and landing.stands):
        return None
    return Arrival(merge.merged_sha, checked=landing.checked, span=landing.span)


def what_is_spent(head: TaskRow) -> tuple[bool, str | None]:
    """For a chain that is over: whether its branch may go, and the commit whose work landed."""
    landing, merge = landing_of(head), head.merge()
    if landing is None or not landing.stands:
        return landing is None, None
    offered = merge.commit if merge else head.commit  # A member of a group has no merge.
    return True, offered if landing.span else None


def last_landing_id() -> int:
    return LandingRow.select(peewee.fn.MAX(LandingRow.id)).scalar() or 0
