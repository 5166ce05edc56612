"""Pipelines, routines, triggers and the agenda."""

from datetime import date, datetime, timedelta
from typing import get_args

import attrs

from timon_core import Timon
from timon_core.foundation.json_values import read_argument
from timon_core.records import AgendaEntry
from timon_core.rules.board.task_types import Pipeline, TaskType
from timon_http.web.view import Names
from timon_http.web.views import lookups

_EXAMPLE = [
    {"id": "build", "title": "Build {{input.what}}"},
    {"id": "guide", "title": "Describe {{input.what}}", "type": "doc", "depends_on": ["build"]},
]


def pipelines(timon: Timon) -> Names:
    listed = list(lookups.every(timon.pipelines.list))
    latest = {each.id: timon.pipelines.runs(each.id, limit=1).items for each in listed}
    return {"pipelines": listed, "latest": latest}


def pipeline(timon: Timon, *, id: int = 0, cursor: str = "") -> Names:
    return {
        "pipeline": timon.pipelines.get(id),
        "runs": timon.pipelines.runs(id, limit=10, cursor=cursor or None),
        "cursor": cursor,
        "may_change": lookups.may_change(timon),
    }


def pipeline_form(timon: Timon, *, id: int = 0) -> Names:
    """A step is shown without its defaults, as people write it."""
    name, values = None, dict[str, object](definition={"steps": _EXAMPLE})
    if found := timon.pipelines.get(id) if id else None:
        definition = attrs.asdict(found.definition, filter=lambda field, v: v != field.default)
        name, values = found.name, attrs.asdict(found) | {"definition": definition}
    choices = {"types": get_args(TaskType), "ways": get_args(Pipeline), **lookups.staff(timon)}
    return {"pipeline": found, "name": name, "values": values, **choices}


def pipeline_run(timon: Timon, *, id: int = 0) -> Names:
    return {"pipeline": timon.pipelines.get(id), **lookups.staff(timon)}


def routines(timon: Timon) -> Names:
    return {
        "routines": list(lookups.every(timon.routines.list)),
        "may_change": lookups.may_change(timon),
    }


def routine(timon: Timon, *, id: int = 0) -> Names:
    return {"routine": timon.routines.get(id) if id else None, **lookups.staff(timon)}


def triggers(timon: Timon) -> Names:
    listed = list(lookups.every(timon.triggers.list))
    return {"triggers": listed, "may_change": lookups.may_change(timon)}


def trigger_form(timon: Timon, *, id: int = 0) -> Names:
    published = [each.slug for each in lookups.every(timon.workflows.list) if each.version]
    trigger = timon.triggers.get(id) if id else None
    return {"trigger": trigger, "workflows": published, **lookups.staff(timon)}


def trigger(timon: Timon, *, id: int = 0) -> Names:
    return {"trigger": timon.triggers.get(id), "history": timon.triggers.history(id)}


def agenda(timon: Timon, *, start: str = "") -> Names:
    """What began before the week is on its first day."""
    week = timon.agenda.show(start=read_argument("start", start, datetime) if start else None)
    days: dict[date, list[AgendaEntry]] = {}
    for entry in week.entries:
        days.setdefault(max(entry.start, week.start).date(), []).append(entry)
    return {
        "week": week,
        "days": days,
        "earlier": week.start.date() - timedelta(weeks=1),
        "calendars": timon.calendars.list().items,
    }
