"""Events and ticks as triggers see them."""

from datetime import datetime
from typing import Any

from timon_core.foundation.callers import delegated
from timon_core.foundation.transaction import EventRow
from timon_core.rules.automation.trigger_limits import merged
from timon_core.rules.automation.triggers import TOLD, TriggerEvent
from timon_core.rules.errors import Unauthenticated
from timon_core.store.automation.triggers import TriggerRow
from timon_core.store.board.ideas import IdeaRow, visible_ideas
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.projects import slugs


def of_tick(now: datetime) -> TriggerEvent:
    return TriggerEvent(event="cron", payload={"at": now.isoformat(timespec="seconds")})


def of_event(row: TriggerRow, event: EventRow) -> TriggerEvent | None:
    """None if it is outside the trigger's project, or not for its account's eyes."""
    try:
        owner = delegated(row.delegation(row.label))
    except Unauthenticated:
        return None
    if (
        row.project_id not in (None, event.project_id)
        or event.project_id in owner.hidden_projects
        or event.private_to not in (None, row.account_id)
    ):
        return None
    subject: TaskRow | MissionRow | IdeaRow | None
    behind: list[TaskRow | MissionRow] = [*MissionRow.where(MissionRow.id == event.by_mission)]
    if event.kind.startswith("task."):
        subject = TaskRow.first(TaskRow.id == event.task_id)
        # A review or a repair is a step of one task, which has said that it is done.
        if (
            subject is None
            or subject.attempt_of
            or (event.kind == "task.done" and subject.chain_id)
        ):
            return None
        behind += [subject]
        told: dict[str, Any] = {"task": _fields(subject, TOLD["task"])}
    elif event.kind.startswith("mission."):
        if (subject := MissionRow.first(MissionRow.id == event.data["mission_id"])) is None:
            return None
        behind += [subject]
        told = {"mission": {"id": subject.id, "agent": subject.agent().name}}
    else:
        subject = IdeaRow.first(IdeaRow.id == event.data["todo_id"], *visible_ideas(owner))
        if subject is None:
            return None
        behind += TaskRow.where(TaskRow.todo_id == subject.id)
        then = {name: value for name, value in event.data.items() if name in TOLD["idea"]}
        told = {"idea": _fields(subject, TOLD["idea"]) | then}  # It may have changed since.
    project = slugs([event.project_id]).get(event.project_id)
    return TriggerEvent(
        event=event.kind,
        payload={"at": event.at.isoformat(timespec="seconds"), "project": project, **told},
        causes=merged([each.causes for each in behind]),
    )


def _fields(row: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}
