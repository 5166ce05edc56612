"""Other tools' backlogs. A file is known by its content, whatever it is called."""

import re
from collections.abc import Sequence
from typing import Any

from timon_core.rules.board.backlogs import (
    backlog_md,
    beads,
    checklist,
    columns,
    github,
    spreadsheet,
    task_master,
)
from timon_core.rules.board.backlogs.decoding import json_lines, json_values
from timon_core.rules.board.backlogs.items import Backlog
from timon_core.rules.board.backlogs.limits import check_size
from timon_core.rules.board.transfer import EXPORT_MARK, is_export
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.text import decoded

_BEADS_LINE = re.compile(r'^\{ ?"', re.MULTILINE)
_DOCUMENT = re.compile(r"\s*(\[|\{\s*\n|[^\n]*\[\s*\n)")


def read(name: str, content: bytes, named_columns: Sequence[str] = ()) -> Backlog | dict[str, Any]:
    """The backlog in a file, or the document if it is the export of a whole home."""
    chosen = columns.chosen_columns(named_columns)
    found = _read(name, content, chosen)
    if chosen and (isinstance(found, dict) or found.format != "csv"):
        raise InvalidInput(f"{show(name)} is not a table, so it has no columns.", "Name none.")
    return found


def _read(name: str, content: bytes, chosen: columns.Chosen) -> Backlog | dict[str, Any]:
    if not is_export(content):
        check_size(name, len(content))
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return backlog_md.read_archive(name, content)
    text = decoded(show(name), content)
    if not text.strip():
        raise InvalidInput(f"{show(name)} is empty.", "See whether its export has failed.")
    start = "".join(text.lstrip()[:100].split())
    if start.startswith(("{", "[{")) or start == "[]" or name.endswith((".json", ".jsonl")):
        return _from_json(name, _values(name, text))
    if (front := backlog_md.FRONT_MATTER.match(text)) and "\nid:" in f"\n{front[1]}":
        return backlog_md.read({name: content})
    header = columns.find_header(name, text, chosen)
    is_table = chosen or name.lower().endswith(".csv")
    boxes = set[int]() if is_table else checklist.lines_with_boxes(text)
    # A checklist may have a line that looks like a header. In a table, boxes are inside cells.
    if boxes and not (header and boxes.isdisjoint(columns.first_lines(text, header))):
        return checklist.read(text)
    if header:
        return spreadsheet.read(name, text, header)
    raise InvalidInput(
        f"{show(name)} has neither a header row with a column Title or Summary, nor a checklist.",
        "In a table, name that column with `--column title=HEADER`, which is `columns` in Python "
        f"and HTTP. This one has {columns.likely_headers(text)}. In a list, start each task with "
        "`- [ ]`. `gh issue list` needs --json number,title,body,state.",
    )


def _values(name: str, text: str) -> list[tuple[int, Any]]:
    """With an issue on each line, a torn line spoils no other. In one document it spoils all."""
    try:
        return json_values(name, text)
    except InvalidInput:
        if _BEADS_LINE.search(text) and not _DOCUMENT.match(text):
            lines = json_lines(text)
            if any(beads.is_record(value) for _, value in lines):
                return lines
        raise


def _from_json(name: str, values: list[tuple[int, Any]]) -> Backlog | dict[str, Any]:
    match [value for _, value in values]:
        case [dict() as document] if EXPORT_MARK in document:
            return document
        case [dict() as document] if task_master.tags_in(document):
            return task_master.read(document)
        case [[{"issue_type": _}, *_], *_]:
            raise InvalidInput(
                f"{show(name)} is a JSON list of beads' issues, which may be only some of them.",
                "Give beads' issues.jsonl, which `bd export` writes with one issue on each line.",
            )
        case pages if all(isinstance(page, list) for page in pages):
            return github.read([issue for page in pages for issue in page])
        case lines if any(map(beads.is_record, lines)):
            return beads.read(values)
    raise InvalidInput(
        f"{show(name)} is JSON, but of no kind that Timon imports.",
        "Give Task Master's tasks.json, beads' issues.jsonl, the output of "
        "`gh issue list --json number,title,body,state`, or that of `timon export`.",
    )
