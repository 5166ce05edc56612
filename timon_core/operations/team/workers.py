"""The other machines that take turns of tasks."""

from collections import defaultdict

from timon_core.foundation.operation import read
from timon_core.foundation.session import Area
from timon_core.rules.team.pools import Pool, Worker
from timon_core.rules.values import Page
from timon_core.store.missions.missions import live_missions
from timon_core.store.team.workers import WorkerRow


class Workers(Area):
    """The workers of every pool."""

    @read("kanban:read")
    def list(self, *, pool: Pool | None = None) -> Page[Worker]:
        """List the workers with the tasks that they have, and those that fell silent lately.

        Args:
            pool: Only those of this pool.
        """
        tx = self._tx
        held = defaultdict(list)
        for mission in live_missions():
            if mission.task_id and mission.project_id not in tx.caller.hidden_projects:
                held[mission.pool, mission.worker].append(mission.task_id)
        workers = (
            Worker(
                name=row.name,
                pool=row.pool,
                alive=row.is_alive(tx),
                slots=row.slots,
                backends=tuple(row.backends),
                task_ids=tuple(sorted(held[row.pool, row.name])),
                seen_at=row.seen_at,
            )
            for row in sorted(WorkerRow.where(), key=lambda row: (row.pool, row.name))
            if pool in (None, row.pool)
        )
        return Page(tuple(workers))
