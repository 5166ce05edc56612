"""A task's preview."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Styled, say
from timon_core import Timon

if TYPE_CHECKING:
    from timon_core.records import Preview


def state(_: Timon, preview: Preview) -> None:
    subject = f"The preview of #{preview.task_id}"
    if preview.state == "running":
        say(f"{subject} is running, {'confined' if preview.confined else 'with all your rights'}:")
        say(Styled(f"  {preview.url}", "bold"))
        tunnel = f"ssh -L {preview.port}:127.0.0.1:{preview.port} HOST"
        layout.paragraph(f"It opens on Timon's machine. From another, first run `{tunnel}`.")
    else:
        words = {"starting": "is starting", "stopped": "is not running", "failed": "has failed"}
        layout.paragraph(f"{subject} {words[preview.state]}. {preview.reason or ''}".rstrip())


def details(timon: Timon, preview: Preview) -> None:
    state(timon, preview)
    if preview.output.strip():
        layout.quoted(preview.output, "  | ")
    if preview.hint:
        layout.paragraph(preview.hint)
    for denial in preview.denied:
        layout.paragraph(f"{denial.reason} {denial.hint}", style="yellow")
