"""Results as people read them.

A view is looked up by the operation's name, then by the name of its result's class: importing
every record would slow every command. A result with no view is shown field by field.
"""

from collections.abc import Callable
from typing import Any

from timon_cli.terminal import say
from timon_cli.views import attachments, board, records, setup, tasks
from timon_core import Timon
from timon_core.foundation.operation import Operation

_VIEWS: dict[str, Callable[[Timon, Any], None]] = {
    "tasks.create": tasks.created,
    "tasks.get": tasks.details,
    "Task": tasks.changed,
    "Deleted": tasks.deleted,
    "Why": tasks.why,
    "Log": tasks.log,
    "attachments.remove": attachments.removed,
    "File": attachments.content,
    "queue.pause": board.switched,
    "queue.resume": board.switched,
    "QueueStatus": board.status,
    "Stopped": board.stopped,
    "projects.create": setup.project_created,
    "Verification": setup.verification,
    "tokens.create": setup.token_created,
    "config.set": setup.setting_changed,
    "config.reset": setup.setting_changed,
}

_ROWS: dict[str, Callable[[Any], dict[str, object]]] = {
    "Task": tasks.row,
    "Project": records.columns("slug", "base", "cwd", "check"),
    "Agent": records.columns("name", "project", "role", "backend", "model", "permission_mode"),
    "Mission": records.columns("id", "task_id", "agent", "backend", "outcome", "started_at"),
    "Event": records.columns("id", "at", "actor", "message"),
    "Setting": records.columns("key", "value", "source", "description"),
}


def show(timon: Timon, operation: Operation, result: Any) -> None:
    if view := _VIEWS.get(operation.name) or _VIEWS.get(type(result).__name__):
        view(timon, result)
    elif type(result).__name__ != "Page":
        records.details(result)
    elif result.items:
        records.listing(result.items, _ROWS.get(type(result.items[0]).__name__))
    else:
        say(f"No {operation.name.partition('.')[0]}.")
