"""The files that a task carries."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Attachment, File


def row(file: Attachment) -> dict[str, object]:
    return {"id": file.id, "name": file.name, "size": _size(file.size)}


def added(file: Attachment) -> None:
    say(f"Attached {file.name} ({_size(file.size)}) to #{file.task_id}, as attachment {file.id}.")


def removed(_: Timon, file: Attachment) -> None:
    say(f"Removed {file.name} from #{file.task_id}.")


def content(_: Timon, file: File) -> None:
    """A pipe or a file gets the bytes. A terminal would obey them."""
    if sys.stdout.isatty():
        layout.paragraph(
            f"{file.name} is {file.media_type}, {_size(len(file.content))}. "
            "To save it, add `> FILE` to this command."
        )
    else:
        sys.stdout.buffer.write(file.content)
        sys.stdout.buffer.flush()


def _size(size: int) -> str:
    for unit, scale in (("MB", 2**20), ("KB", 2**10)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size} B"
