"""Bringing work in, and taking it out again."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any, Literal

from timon_core.rules.board.tasks import Task
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.lazy import frozen

Format = Literal["backlog.md", "task-master", "beads", "github", "csv", "checklist", "timon"]
Destination = Literal["tasks", "ideas"]

EXPORT_MARK = "timon_export"
MAX_BACKLOG = 64 << 20  # Bytes.
TASK_FOLDERS = ("tasks", "completed", "drafts")  # Of a Backlog.md folder.

_COLUMNS = (
    *("id", "title", "description", "type", "status", "delivery", "priority", "project", "agent"),
    *("depends_on", "chain_id", "series", "plan_group", "branch", "merged_sha", "blocked_reason"),
    *("created_at", "updated_at"),
)
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")


@frozen(kw_only=True)
class ImportedItem:
    """A new task or idea. `ref` and `depends_on` are ids in the file. A dry run gives no `id`."""

    id: int | None
    ref: str
    title: str
    status: str
    priority: int
    depends_on: tuple[str, ...]


@frozen(kw_only=True)
class Imported:
    """What an import has added, or in a dry run would add.

    `known` entries were imported before, and are left as they are. New tasks wait in the paused
    `series`. The export of a whole home gives counts alone.
    """

    format: Format
    into: Destination
    dry_run: bool
    project: str | None
    series: str | None
    added: int
    known: int
    items: tuple[ImportedItem, ...]
    notes: tuple[str, ...]


@frozen(kw_only=True)
class Export:
    """A home without its secrets. `timon_export` is the version of the schema of its `tables`."""

    timon_export: int
    sequences: dict[str, int]
    tables: dict[str, Any]


def is_export(content: bytes) -> bool:
    """By its first bytes. An export has no limit of size: whatever went out must come back."""
    return f'"{EXPORT_MARK}"'.encode() in content[:100]


def check_size(name: str, size: int) -> None:
    if size > MAX_BACKLOG:
        raise InvalidInput(
            f"{show(name)} is over the {MAX_BACKLOG >> 20} MB that one import takes.", "Split it."
        )


def series_name(project: str, taken: set[str]) -> str:
    """Each import has its own, so that pausing it holds up no earlier work."""
    names = (f"{project}-import-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def as_csv(tasks: Iterable[Task]) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(getattr(task, name)) for name in _COLUMNS] for task in tasks)
    return stream.getvalue().encode("utf-8-sig")  # Excel takes a file without the mark for ANSI.


def _cell(value: Any) -> str:
    """A spreadsheet runs a cell that looks like a formula, unless an apostrophe comes first."""
    if isinstance(value, tuple):
        return " ".join(f"#{id}" for id in value)
    text = value.isoformat() if hasattr(value, "isoformat") else str(value or "")
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
