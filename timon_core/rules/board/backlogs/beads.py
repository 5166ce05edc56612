"""beads' `issues.jsonl`."""

from typing import Any

from timon_core.rules.board.backlogs.decoding import Fields
from timon_core.rules.board.backlogs.entries import gather
from timon_core.rules.board.backlogs.items import Backlog, Item, note, sections

_BLOCKING = ("blocks", "waits-for", "")


def is_record(value: object) -> bool:
    return isinstance(value, dict) and ("id" in value or "_type" in value)


def read(values: list[tuple[int, Any]]) -> Backlog:
    items, left_out = gather(((f"Line {n}", v) for n, v in values if _is_issue(v)), _item)
    others = [str(number) for number, value in values if not _is_issue(value)]
    notes = note("These lines hold a deleted issue or none, and are not imported", others)
    return Backlog(format="beads", items=items, left_out=left_out, tracker=True, notes=notes)


def _is_issue(value: object) -> bool:
    if not isinstance(value, dict):
        return True  # It may have been one, so it is named as left out.
    return value.get("_type") in (None, "", "issue") and value.get("status") != "tombstone"


def _item(place: str, value: object) -> Item:
    issue = Fields(place, value)
    links = [
        (each.text("type"), id)
        for each in issue.objects("dependencies")
        if (id := each.reference("depends_on_id"))
    ]
    priority = issue.text("priority")
    return Item(
        place=place,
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
        needs=tuple(id for kind, id in links if kind in _BLOCKING),
        parent=next((id for kind, id in links if kind == "parent-child"), ""),
        hold=_hold(issue, {kind for kind, _ in links}) or issue.flaw(),
    )


def _hold(issue: Fields, links: set[str]) -> str:
    """What keeps an open issue out of `bd ready`."""
    if "conditional-blocks" in links:
        return "it is to run only if another fails"
    marks = (name for name in ("defer_until", "pinned", "is_template") if issue.values.get(name))
    return next((f"it is marked {name}" for name in marks), "")
