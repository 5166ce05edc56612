"""Imported MCP servers and agents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Style, Styled

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Definitions

_STYLES: dict[str, Style] = {"added": "green", "known": "dim", "skipped": "yellow"}


def definitions(_: Timon, result: Definitions) -> None:
    listed(result)
    added = sum(each.outcome == "added" for each in result.entries)
    count = f"{added} of {len(result.entries)}"
    layout.paragraph(
        f"Would import {count}. Nothing has changed." if result.dry_run else f"Imported {count}."
    )


def listed(result: Definitions) -> None:
    for entry in result.entries:
        word = "new" if result.dry_run and entry.outcome == "added" else entry.outcome
        lead = Styled(f"{word:9}", _STYLES[entry.outcome])
        layout.paragraph(f"{entry.name}: {entry.detail}", lead=lead)
        for note in entry.notes:
            layout.paragraph(note, lead=" " * 9, style="dim")
