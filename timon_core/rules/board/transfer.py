"""Bringing work in, and taking it out again."""

from typing import Any, Literal

from timon_core.rules.lazy import frozen
from timon_core.rules.text import decoded

Format = Literal["backlog.md", "task-master", "beads", "github", "csv", "checklist", "timon"]
Destination = Literal["tasks", "ideas"]

EXPORT_MARK = "timon_export"
TASK_FOLDERS = ("tasks", "completed", "drafts")  # Of a Backlog.md folder.
COLUMN_FIELDS = (
    *("title", "id", "description", "criteria", "status", "done", "priority"),
    *("depends-on", "blocks", "parent", "link"),
)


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
    return f'"{EXPORT_MARK}"' in decoded("The file", content[:200], lossy=True)[:100]


def series_name(project: str, taken: set[str]) -> str:
    """Each import has its own, so that pausing it holds up no earlier work."""
    names = (f"{project}-import-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)
