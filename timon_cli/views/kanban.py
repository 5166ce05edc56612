"""Columns, chains, the graph and diffs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import note, say
from timon_cli.views.budgets import so_far

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Column, Columns, Diff, Graph, Tile


def row(tile: Tile) -> dict[str, object]:
    return {
        "id": tile.task.id,
        "status": tile.task.status,
        "agent": tile.agent,
        "model": tile.model or tile.backend,
        "so_far": so_far(tile.used),
        "title": tile.task.title,
    }


def column(_: Timon, shown: Column) -> None:
    if shown.items:
        layout.table([row(tile) for tile in shown.items])
    note(f"{len(shown.items)} of {shown.total} tasks.")


def columns(timon: Timon, shown: Columns) -> None:
    for name in ("pending", "in_progress", "blocked", "done"):
        layout.heading(name.replace("_", " ").capitalize())
        column(timon, getattr(shown, name))


def graph(_: Timon, shown: Graph) -> None:
    rows: list[dict[str, object]] = [
        {"id": task.id, "status": task.status, "depends_on": task.depends_on, "title": task.title}
        for task in shown.tasks
    ]
    if rows:
        layout.table(rows)
    else:
        say("No open task has a dependency.")
    if shown.unlisted:
        note(f"{shown.unlisted} more are not listed.")


def diff(_: Timon, shown: Diff) -> None:
    for file in shown.files:
        say(file.patch or f"{file.path} is binary or too large to show.")
    if shown.unlisted or not all(file.patch for file in shown.files):
        note(f"`git diff {shown.before[:12]} {shown.after[:12]}` shows all of it.")
    elif not shown.files:
        note("Nothing is committed yet.")
