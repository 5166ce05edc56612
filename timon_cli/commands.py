"""The names of the commands. A new operation needs one row here, and nothing else."""

from typing import NamedTuple

COMMANDS = {
    "status": "queue.status",
    "pause": "queue.pause",
    "resume": "queue.resume",
    "stop": "queue.stop",
    "task create": "tasks.create",
    "task list": "tasks.list",
    "task get": "tasks.get",
    "task why": "tasks.why",
    "task log": "tasks.log",
    "task update": "tasks.update",
    "task done": "tasks.done",
    "task block": "tasks.block",
    "task release": "tasks.release",
    "task mark-merged": "tasks.mark_merged",
    "task delete": "tasks.delete",
    "project create": "projects.create",
    "project list": "projects.list",
    "project get": "projects.get",
    "project find": "projects.find",
    "project update": "projects.update",
    "project verify": "projects.verify",
    "agent create": "agents.create",
    "agent list": "agents.list",
    "agent get": "agents.get",
    "agent update": "agents.update",
    "backend add": "backends.add",
    "backend list": "backends.list",
    "worktree info": "worktrees.info",
    "worktree create": "worktrees.create",
    "worktree dispose": "worktrees.dispose",
    "worktree land": "worktrees.land",
    "mission list": "missions.list",
    "mission get": "missions.get",
    "event list": "events.list",
    "event wait": "events.wait",
    "user create": "users.create",
    "user list": "users.list",
    "user me": "users.me",
    "token create": "tokens.create",
    "token list": "tokens.list",
    "token revoke": "tokens.revoke",
    "config list": "config.list",
    "config get": "config.get",
    "config set": "config.set",
    "config reset": "config.reset",
}

# In a project's folder these still mean the whole board, so that `resume` undoes `stop`.
BOARD_WIDE = {"queue.pause", "queue.resume"}


class Program(NamedTuple):
    """A command that is no operation. Its module has `add_flags` and `execute`."""

    module: str
    summary: str


PROGRAMS = {
    "demo": Program("demo.show", "Take three tasks through the pipeline in a sample repository."),
    "run": Program("run", "Work through the board, and show the progress."),
    "serve": Program("serve", "Run the HTTP server and the engine."),
    "mcp serve": Program("serve_mcp", "Offer Timon's tools to an MCP client over stdio."),
}
