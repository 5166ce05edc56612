"""Routines."""

from typing import Any

from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.operations.automation import trigger_fields, trigger_upkeep
from timon_core.operations.automation.trigger_firing import act, undone
from timon_core.rules.automation.ownership import Cron, IdOrName
from timon_core.rules.automation.triggers import Routine, TriggerEvent
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.changes import updated
from timon_core.rules.values import (
    UNSET,
    Cursor,
    Label,
    Limit,
    Line,
    Name,
    Page,
    Reason,
    Slug,
    Unset,
    given,
)
from timon_core.store.automation.triggers import TriggerRow, visible_triggers
from timon_core.store.team.projects import in_project


class Routines(Area):
    """A task for an agent on each tick of a cron, while an engine runs."""

    @write("kanban:change", project=in_project)
    def create(
        self,
        *,
        name: Label,
        agent_name: Name,
        cron: Cron,
        prompt: Reason,
        task_type: TaskType | None = None,
        project: Slug | None = None,
        timezone: Label | None = None,
        enabled: bool = True,
        idempotency_key: Line | None = None,
    ) -> Routine:
        """Schedule a recurring task. A tick is skipped while the last task is still open.

        Args:
            name: The routine's name, which is the title of its tasks.
            agent_name: Who runs them.
            cron: Minute, hour, day of month, month and day of week, or a word such as @daily.
            prompt: Their brief.
            task_type: Their type. By default code, or chore where there is no project.
            project: Their project. By default, the agent's.
            timezone: The cron's zone, such as Europe/Paris. By default, the setting's.
            enabled: Whether it starts switched on.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        tx = self._tx
        columns = trigger_fields.schedule_columns(tx, cron, timezone)
        columns |= trigger_fields.task_columns(tx, agent_name, project, task_type)
        row = trigger_upkeep.set_up(
            tx, "routine", name, enabled=enabled, action="task", title="", text=prompt, **columns
        )
        self._try(row)
        if tx.caller.is_mission:
            trigger_upkeep.alert(tx, row, f"was set up by {tx.caller.name}, for {row.cron}")
        return row.routine(tx.now)

    @read("kanban:read", project=in_project)
    def list(
        self, *, project: Slug | None = None, limit: Limit = 100, cursor: Cursor | None = None
    ) -> Page[Routine]:
        """List routines, with their next runs.

        Args:
            project: Only those of this project.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        return page_of(
            TriggerRow,
            TriggerRow.noun == "routine",
            *visible_triggers(self._tx.caller, project),
            limit=limit,
            cursor=cursor,
            records=lambda rows: [row.routine(self._tx.now) for row in rows],
        )

    @read("kanban:read")
    def get(self, id: IdOrName) -> Routine:
        """Show a routine.

        Args:
            id: The routine's id or name.
        """
        return trigger_upkeep.visible(self._tx, "routine", id).routine(self._tx.now)

    @write("kanban:change", project=in_project)
    def update(
        self,
        id: IdOrName,
        *,
        name: Label | Unset = UNSET,
        agent_name: Name | Unset = UNSET,
        cron: Cron | Unset = UNSET,
        prompt: Reason | Unset = UNSET,
        task_type: TaskType | Unset = UNSET,
        project: Slug | Unset | None = UNSET,
        timezone: Label | Unset = UNSET,
        enabled: bool | Unset = UNSET,
    ) -> Routine:
        """Change the given fields of a routine.

        Args:
            id: The routine's id or name.
            name: Its new name.
            agent_name: Who runs its tasks.
            cron: Minute, hour, day of month, month and day of week, or a word such as @daily.
            prompt: Their brief.
            task_type: Their type.
            project: Their project. Without one, they go to the agent's.
            timezone: The cron's zone, such as Europe/Paris.
            enabled: Switch it on or off.
        """
        tx, row = self._tx, trigger_upkeep.own(self._tx, "routine", id)
        before = row.routine(tx.now)
        if words := given(name=name, text=prompt):
            trigger_upkeep.check_name("routine", words.get("name", row.name), but=row.id)
            row.change(**words)
        if when := given(cron=cron, timezone=timezone):
            kept: dict[str, Any] = {"cron": row.cron, "timezone": row.timezone}
            row.change(**trigger_fields.schedule_columns(tx, **kept | when))
            trigger_upkeep.wind(tx, row)
        if who := given(agent=agent_name, project=project, task_type=task_type):
            held: dict[str, Any] = {
                "agent": row.agent,
                "project": row.project,
                "task_type": row.task_type,
            }
            row.change(**trigger_fields.task_columns(tx, **held | who))
            if project is None:
                row.change(project_id=None)
        if enabled is not UNSET:
            trigger_upkeep.switch(tx, row, enabled)
        if words or when or who or enabled is True:
            trigger_upkeep.take_on(tx, row, rewritten=prompt is not UNSET)
            self._try(row)
        trigger_upkeep.announce(tx, row, "updated", updated(before, after := row.routine(tx.now)))
        return after

    @write("kanban:change")
    def delete(self, id: IdOrName) -> Routine:
        """Delete a routine. Its tasks stay.

        Args:
            id: The routine's id or name.
        """
        row = trigger_upkeep.own(self._tx, "routine", id)
        row.delete_instance()
        trigger_upkeep.announce(self._tx, row, "deleted")
        return row.routine(self._tx.now)

    def _try(self, row: TriggerRow) -> None:
        """Or the user would learn of a refusal only at the first tick."""
        with undone(self._session):
            act(self._session, row, TriggerEvent(event="cron"))
