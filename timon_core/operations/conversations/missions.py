"""Reading missions."""

from timon_core.foundation.operation import read
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.rules.turns import Mission
from timon_core.rules.values import Cursor, Id, Limit, Page
from timon_core.store.missions import MissionRow, mission_numbered, mission_records, of_mission
from timon_core.store.projects import within


class Missions(Area):
    """Agents' attempts at tasks."""

    @read("kanban:read", project=of_mission)
    def get(self, id: Id) -> Mission:
        """Show a mission.

        Args:
            id: The mission's id.
        """
        return mission_records([mission_numbered(id)])[0]

    @read("kanban:read")
    def list(
        self, *, task_id: Id | None = None, limit: Limit = 100, cursor: Cursor | None = None
    ) -> Page[Mission]:
        """List missions, oldest first.

        Args:
            task_id: Only those of this task.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = within(self._tx.caller, MissionRow.project_id)
        if task_id is not None:
            wanted += [MissionRow.task_id == task_id]
        return page_of(MissionRow, *wanted, limit=limit, cursor=cursor, records=mission_records)
