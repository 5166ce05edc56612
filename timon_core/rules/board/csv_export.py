"""Tasks as CSV, in which no cell is taken for a formula."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from timon_core.rules.board.tasks import Task

_COLUMNS = (
    *("id", "title", "description", "type", "status", "delivery", "priority", "project", "agent"),
    *("depends_on", "chain_id", "series", "plan_group", "branch", "merged_sha", "blocked_reason"),
    *("created_at", "updated_at"),
)
_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")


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
