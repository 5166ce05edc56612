"""Other tools' backlogs. A file is known by its content, whatever it is called."""

from typing import Any

from timon_core.rules.board.backlogs import (
    backlog_md,
    beads,
    checklist,
    github,
    spreadsheet,
    task_master,
)
from timon_core.rules.board.backlogs.decoding import json_values
from timon_core.rules.board.backlogs.items import Backlog
from timon_core.rules.board.backlogs.limits import check_size
from timon_core.rules.board.transfer import EXPORT_MARK, is_export
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.text import decoded


def read(name: str, content: bytes) -> Backlog | dict[str, Any]:
    """The backlog in a file, or the document if it is the export of a whole home."""
    if not is_export(content):
        check_size(name, len(content))
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return backlog_md.read_archive(name, content)
    text = decoded(show(name), content)
    if not text.strip():
        raise InvalidInput(f"{show(name)} is empty.", "See whether its export has failed.")
    start = "".join(text.lstrip()[:100].split())
    if start.startswith(("{", "[{")) or start == "[]" or name.endswith((".json", ".jsonl")):
        return _from_json(name, json_values(name, text))
    if (front := backlog_md.FRONT_MATTER.match(text)) and "\nid:" in f"\n{front[1]}":
        return backlog_md.read({name: text})
    header = spreadsheet.find_header(text)
    boxes = set[int]() if name.lower().endswith(".csv") else checklist.lines_with_boxes(text)
    # A checklist may have a line that looks like a header. In a table, boxes are inside cells.
    if boxes and not (header and boxes.isdisjoint(spreadsheet.first_lines(text, header))):
        return checklist.read(text)
    if header:
        return spreadsheet.read(name, text, header)
    raise InvalidInput(
        f"{show(name)} has neither a header row with a column Title or Summary, nor a checklist.",
        "In a table, name that column Title. In a list, start each task with `- [ ]`. "
        "`gh issue list` needs --json number,title,body,state.",
    )


def _from_json(name: str, values: list[tuple[int, Any]]) -> Backlog | dict[str, Any]:
    match [value for _, value in values]:
        case [dict() as document] if EXPORT_MARK in document:
            return document
        case [dict() as document] if task_master.tags_in(document):
            return task_master.read(document)
        case [[{"issue_type": _}, *_]]:
            raise InvalidInput(
                f"{show(name)} is a JSON list of beads' issues, which may be only some of them.",
                "Give beads' issues.jsonl, which `bd export` writes with one issue on each line.",
            )
        case [list() as issues]:
            return github.read(issues)
        case [{"id": _} | {"_type": _}, *_]:
            return beads.read(values)
    raise InvalidInput(
        f"{show(name)} is JSON, but of no kind that Timon imports.",
        "Give Task Master's tasks.json, beads' issues.jsonl, the output of "
        "`gh issue list --json number,title,body,state`, or that of `timon export`.",
    )
