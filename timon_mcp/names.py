"""The names of the tools. A new operation needs one row here, unless it is for people only."""

from timon_core import NotFound
from timon_core.rules.errors import show

SERVER = "timon"

TOOLS = {
    "kanban_add": "tasks.create",
    "kanban_get": "tasks.get",
    "kanban_list": "tasks.list",
    "kanban_update": "tasks.update",
    "kanban_delete": "tasks.delete",
    "kanban_mark_as_done": "tasks.done",
    "kanban_mark_as_failed": "tasks.block",
    "kanban_why": "tasks.why",
    "kanban_log": "tasks.log",
    "worktree_info": "worktrees.info",
    "worktree_create": "worktrees.create",
    "worktree_dispose": "worktrees.dispose",
    "worktree_land": "worktrees.land",
    "project_list": "projects.list",
    "project_get": "projects.get",
    "agent_list": "agents.list",
    "agent_get": "agents.get",
    "backends_list": "backends.list",
    "mission_list": "missions.list",
    "mission_status": "missions.get",
    "event_list": "events.list",
    "event_wait": "events.wait",
}


def check_server(name: str) -> None:
    if name != SERVER:
        raise NotFound(f"This release has no MCP server {show(name)}.", f"Use {SERVER}.")
