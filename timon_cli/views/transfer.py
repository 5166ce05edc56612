"""Imports and exports."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import say, say_json
from timon_cli.views.attachments import content
from timon_core.foundation.json_values import to_json

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Export, File, Imported, ImportedItem

_LISTED = 30


def imported(_: Timon, result: Imported) -> None:
    shown = result.items if result.dry_run else result.items[:_LISTED]
    if shown:
        layout.table([_row(item) for item in shown])
        say("…\n" if len(shown) < len(result.items) else "")
    for note in result.notes:
        layout.paragraph(note, style="yellow")
    kind = result.into.removesuffix("s" if result.added == 1 else "")
    where = f" into {result.project}" if result.project else ""
    said = f"{'Would import' if result.dry_run else 'Imported'} {result.added:,} {kind}{where}."
    said += f" Already there: {result.known:,}." if result.known else ""
    if result.dry_run:
        said += " Nothing has changed."
    elif result.format == "timon":
        said += " To start, run `timon resume --board-only`."
    elif result.series and any(item.status != "DONE" for item in result.items):
        said += f" Nothing starts until you run `timon resume --series {result.series}`."
    layout.paragraph(said)


def _row(item: ImportedItem) -> dict[str, object]:
    return {
        "id": item.id,
        "was": "" if item.ref.startswith(item.title.removesuffix("…")) else item.ref,
        "status": item.status,
        "priority": item.priority,
        "title": item.title,
        "after": item.depends_on,
    }


def exported(_: Timon, export: Export) -> None:
    say_json(to_json(export))


def spreadsheet(timon: Timon, file: File) -> None:
    if sys.stdout.isatty():
        layout.quoted(file.content.decode("utf-8-sig"), indent="")
    else:
        content(timon, file)
