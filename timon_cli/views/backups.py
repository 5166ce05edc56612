"""Backups."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.layout import suggest
from timon_cli.terminal import say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Backup, BackupStatus


def status(_: Timon, state: BackupStatus) -> None:
    steps = {}
    if not state.enabled:
        say("Scheduled backups are off.")
        steps["Switch them on"] = "timon backup enable"
    else:
        say(f"A backup goes to {state.folder} every {state.every_hours} h; {state.keep} are kept.")
        waits = "" if state.engine_running else ", once an engine runs"
        say(f"The next is due at {layout.text_of(state.next_at)}{waits}.")
    if state.problem:
        layout.paragraph(state.problem, style="red")
    if state.backups:
        layout.heading("Backups, newest first")
        for backup in state.backups:
            say(f"  {layout.text_of(backup.created_at)}  {backup.path}")
    if state.problem or not state.backups:
        steps["Make one now"] = "timon backup now"
    if steps:
        suggest(steps)


def made(_: Timon, backup: Backup) -> None:
    say(backup.path)
