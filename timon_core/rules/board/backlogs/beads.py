"""beads' `issues.jsonl`."""

from typing import Any

from timon_core.rules.board.backlogs.decoding import Fields
from timon_core.rules.board.backlogs.items import Backlog, Item, sections
from timon_core.rules.board.backlogs.limits import within_limit


def read(values: list[tuple[int, Any]]) -> Backlog:
    lines = (Fields(f"Line {number}", value) for number, value in values)
    issues = (
        line
        for line in lines
        if line.text("_type") in ("", "issue") and line.text("status") != "tombstone"
    )
    return Backlog(format="beads", items=within_limit(map(_item, issues)), tracker=True)


def _item(issue: Fields) -> Item:
    links = [
        (each.text("type"), each.id("depends_on_id")) for each in issue.objects("dependencies")
    ]
    priority = issue.text("priority")
    return Item(
        place=issue.place,
        ref=issue.id(),
        title=issue.text("title"),
        description=sections(
            issue.text("description"),
            design=issue.text("design"),
            acceptance_criteria=issue.text("acceptance_criteria"),
            notes=issue.text("notes"),
        ),
        status=issue.text("status"),
        priority=f"P{priority}" if priority.isdigit() else priority,  # 0 is the highest.
        needs=tuple(id for kind, id in links if kind in ("blocks", "")),
        parent=next((id for kind, id in links if kind == "parent-child"), ""),
    )
