"""Task Master's `tasks.json`. Each tag numbers its tasks from 1, and each task its subtasks."""

from collections.abc import Iterator
from typing import Any

from timon_core.rules.board.backlogs.decoding import Fields
from timon_core.rules.board.backlogs.items import Backlog, Item, sections
from timon_core.rules.board.backlogs.limits import within_limit


def tags_in(document: dict[str, Any]) -> dict[str, Any]:
    """Files from before tags have their tasks at the top."""
    if isinstance(document.get("tasks"), list):
        return {"master": document}
    return {tag: v for tag, v in document.items() if isinstance(v, dict) and "tasks" in v}


def read(document: dict[str, Any]) -> Backlog:
    items = (
        item
        for tag, value in tags_in(document).items()
        for task in Fields(f"The tag {tag}", value).objects("tasks")
        for item in _family(tag, task)
    )
    return Backlog(format="task-master", items=within_limit(items), tracker=False)


def _family(tag: str, task: Fields) -> Iterator[Item]:
    id, subtasks = task.id(), task.objects("subtasks")
    yield _item(tag, id, task, list(task.texts("dependencies")), task.text("priority"))
    full = {each.id(): f"{id}.{each.id().rpartition('.')[2]}" for each in subtasks}
    for each in subtasks:
        # A bare number means a sibling if there is one, and otherwise a task.
        needs = [n if n == each.id() else full.get(n, n) for n in each.texts("dependencies")]
        priority = each.text("priority") or task.text("priority")
        yield _item(tag, full[each.id()], each, needs, priority, parent=f"{tag}/{id}")


def _item(
    tag: str, id: str, task: Fields, needs: list[str], priority: str, parent: str = ""
) -> Item:
    return Item(
        place=f"Task {id} of the tag {tag}",
        ref=f"{tag}/{id}",
        title=task.text("title"),
        description=sections(
            task.text("description"),
            details=task.text("details"),
            test_strategy=task.text("testStrategy"),
        ),
        status=task.text("status"),
        priority=priority,
        needs=tuple(f"{tag}/{need}" for need in needs),
        parent=parent,
        group=tag,
    )
