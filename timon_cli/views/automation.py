"""Pipelines, routines, triggers and the agenda."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

import attrs

from timon_cli import layout
from timon_cli.layout import suggest
from timon_cli.terminal import note, say
from timon_cli.views import records

if TYPE_CHECKING:
    from datetime import datetime

    from timon_core import Timon
    from timon_core.records import (
        AgendaDays,
        AgendaEntry,
        Calendar,
        PipelineRun,
        PipelineTemplate,
        Rehearsal,
        Routine,
        Trigger,
    )


def pipeline(_: Timon, template: PipelineTemplate) -> None:
    layout.fields(records.columns("id", "name", "project", "inputs", "description")(template))
    layout.heading("Steps")
    row = records.columns("id", "type", "agent", "project", "depends_on", "title")
    records.listing(template.definition.steps, row)


def pipeline_run(_: Timon, run: PipelineRun) -> None:
    say(f"Run {run.run_id} of {run.pipeline} is {run.status}.")
    records.listing(run.steps)


def routine(_: Timon, it: Routine) -> None:
    layout.fields(attrs.asdict(it) | {"next_runs": None})
    _next_runs(it.next_runs)


def routine_row(it: Routine) -> dict[str, object]:
    shown = records.columns("id", "name", "cron", "agent_name", "project")(it)
    return shown | {"next": it.next_runs[0] if it.enabled else "off", "problem": it.problem}


def trigger(_: Timon, it: Trigger) -> None:
    layout.fields(attrs.asdict(it) | dict.fromkeys(["next_runs", "secret", "signing_secret"]))
    _next_runs(it.next_runs)
    for whom, secret in ("sender", it.secret), ("receiver", it.signing_secret):
        if secret:
            layout.heading(f"The secret for the {whom}, shown only now")
            say(f"  {secret}")
    if not it.enabled:
        suggest({"Switch it on": f"timon trigger enable {it.name}"})


def trigger_row(it: Trigger) -> dict[str, object]:
    source = {"id": it.id, "name": it.name, "when": it.cron or it.event or it.path}
    return source | records.columns("action", "project", "enabled", "problem")(it)


def rehearsal(_: Timon, it: Rehearsal) -> None:
    say(f"It would {'fire' if it.fires else 'not fire'}. {it.detail}")
    layout.fields({"title": it.title, "text": it.text})


def gone(_: Timon, it: PipelineTemplate | Routine | Trigger | Calendar) -> None:
    say(f"Removed {it.name}.")


def agenda(_: Timon, days: AgendaDays) -> None:
    for day, entries in groupby(days.entries, lambda each: max(each.start, days.start).date()):
        layout.heading(f"{day:%A %Y-%m-%d}")
        layout.table([_entry(each) for each in entries], indent="  ", head=False)
    if not days.entries:
        say(f"Nothing is planned before {days.end:%Y-%m-%d %H:%M}.")
    for problem in days.problems:
        note(problem)
    if days.truncated:
        note("There is more. Give a higher --limit, or fewer --days.")


def _entry(entry: AgendaEntry) -> dict[str, object]:
    hours = "-".join(f"{each:%H:%M}" for each in (entry.start, entry.end) if each)
    return {
        "when": "all day" if entry.all_day else hours,
        "title": entry.title + (f" ({entry.times} times)" if entry.times > 1 else ""),
        "source": entry.source if entry.kind == "appointment" else f"{entry.kind} {entry.source}",
        "location": entry.location,
    }


def _next_runs(times: tuple[datetime, ...]) -> None:
    if times:
        layout.heading("Next runs")
    for each in times:
        say(f"  {each:%a %Y-%m-%d %H:%M %z}")
