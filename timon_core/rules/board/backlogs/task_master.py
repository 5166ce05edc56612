"""Task Master's `tasks.json`. Each tag numbers its tasks from 1, and each task its subtasks."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from timon_core.rules.board.backlogs.decoding import Fields, several
from timon_core.rules.board.backlogs.entries import gather
from timon_core.rules.board.backlogs.items import Backlog, Item, note, sections
from timon_core.rules.errors import InvalidInput, show

_DEEPEST = 20


class _Entry(NamedTuple):
    tag: str
    value: object
    parent: str = ""
    priority: str = ""  # The parent's.
    siblings: frozenset[str] = frozenset()


def tags_in(document: dict[str, Any]) -> dict[str, Any]:
    """Files from before tags have their tasks at the top."""
    if isinstance(document.get("tasks"), list):
        return {"master": document}
    return {tag: v for tag, v in document.items() if isinstance(v, dict) and "tasks" in v}


def read(document: dict[str, Any]) -> Backlog:
    tags = tags_in(document)
    entries = (
        entry
        for tag, value in tags.items()
        for number, task in enumerate(several(value["tasks"]), 1)
        for entry in _family(f"Entry {number} of the tag {show(tag)}", _Entry(tag, task))
    )
    items, left_out = gather(entries, _item)
    unread = [show(key) for key, v in document.items() if _has_tasks(v) and key not in tags]
    notes = note("These tags are not imported, since tasks stand beside them", unread)
    return Backlog(format="task-master", items=items, left_out=left_out, tracker=False, notes=notes)


def _has_tasks(value: object) -> bool:
    return isinstance(value, dict) and bool(value.get("tasks"))


def _family(place: str, entry: _Entry, depth: int = 0) -> Iterator[tuple[str, _Entry]]:
    yield place, entry
    if not isinstance(entry.value, dict) or not (parts := several(entry.value.get("subtasks"))):
        return
    if depth == _DEEPEST:
        raise InvalidInput(f"Subtasks are nested over {_DEEPEST} deep.", "Move them up.")
    task = Fields(place, entry.value)
    id, priority = _full_id(entry, task.text("id").strip()), task.text("priority") or entry.priority
    siblings = frozenset(Fields(place, p).text("id").strip() for p in parts if isinstance(p, dict))
    for number, part in enumerate(parts, 1):
        below = _Entry(entry.tag, part, id or "?", priority, siblings)
        yield from _family(f"{place}, subtask {number}", below, depth + 1)


def _full_id(entry: _Entry, id: str) -> str:
    return f"{entry.parent}.{id.rpartition('.')[2]}" if entry.parent else id


def _item(place: str, entry: _Entry) -> Item:
    task, tag = Fields(place, entry.value), entry.tag
    id = task.id()
    # A bare number means a sibling if there is one, and otherwise a task.
    needs = (
        _full_id(entry, need) if need != id and need in entry.siblings else need
        for need in task.texts("dependencies")
    )
    return Item(
        place=place,
        ref=f"{tag}/{_full_id(entry, id)}",
        title=task.text("title"),
        description=sections(
            task.text("description"),
            details=task.text("details"),
            acceptance_criteria=task.text("acceptanceCriteria"),
            test_strategy=task.text("testStrategy"),
        ),
        status=task.text("status"),
        priority=task.text("priority") or entry.priority,
        needs=tuple(f"{tag}/{need}" for need in needs),
        parent=f"{tag}/{entry.parent}" if entry.parent else "",
        group=tag,
        hold=task.flaw(),
    )
