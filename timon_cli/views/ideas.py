"""Ideas."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Style, Styled, say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Idea

_URGENCY: dict[str | None, Style] = {"critical": "red", "bug": "yellow"}


def row(idea: Idea) -> dict[str, object]:
    return {
        "id": idea.id,
        "urgency": Styled(idea.urgency or "", _URGENCY.get(idea.urgency, "plain")),
        "progress": _progress(idea),
        "tasks": [f"#{id}" for id in idea.task_ids],
        "project": idea.project,
        "title": idea.title,
    }


def details(_: Timon, idea: Idea) -> None:
    layout.paragraph(idea.title, lead=Styled(f"Idea {idea.id}: ", "bold"), style="bold")
    layout.fields(
        {name: value for name, value in row(idea).items() if name not in ("id", "title")}
        | {
            "promoted_to": idea.promoted_task_id and f"#{idea.promoted_task_id}",
            "author": idea.author,
            "reference": idea.reference,
            "links": idea.links,
            "outcome": idea.resolution,
            "duplicate_of": idea.duplicate_of,
            "public_note": idea.public_note,
            "created": idea.created_at,
            "updated": idea.updated_at,
        }
    )
    if idea.description:
        layout.section("description", idea.description)


def added(_: Timon, idea: Idea) -> None:
    where = f" in {idea.project}" if idea.project else ""
    layout.paragraph(f"Noted idea {idea.id}{where}: {idea.title}", style="bold")
    promote = f"timon project-todo promote {idea.id}{'' if idea.project else ' --project SLUG'}"
    layout.paragraph(f"It starts no work until `{promote}`.")


def deleted(_: Timon, idea: Idea) -> None:
    say(f"Deleted idea {idea.id}: {idea.title}")


def _progress(idea: Idea) -> Styled:
    if idea.done:
        return Styled("done", "green")
    count = f" {idea.landed}/{idea.linked}" if idea.landed else ""
    return Styled(idea.progress.replace("_", " ") + count)
