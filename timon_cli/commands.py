"""The names of the commands. A new operation needs one row here, and nothing else."""

from typing import NamedTuple

COMMANDS = {
    # The whole board
    "status": "queue.status",
    "report": "queue.report",
    "pause": "queue.pause",
    "resume": "queue.resume",
    "stop": "queue.stop",
    # The machine
    "doctor": "machine.doctor",
    "health": "machine.health",
    "backup status": "backups.status",
    "backup enable": "backups.enable",
    "backup disable": "backups.disable",
    "backup now": "backups.create",
    # Tasks
    "task create": "tasks.create",
    "task list": "tasks.list",
    "task count": "tasks.count",
    "task get": "tasks.get",
    "task why": "tasks.why",
    "task log": "tasks.log",
    "task update": "tasks.update",
    "task done": "tasks.done",
    "task block": "tasks.block",
    "task release": "tasks.release",
    "task mark-merged": "tasks.mark_merged",
    "task revert": "tasks.revert",
    "task delete": "tasks.delete",
    "task attach": "attachments.add",
    "attachment read": "attachments.read",
    "attachment remove": "attachments.remove",
    # In and out
    "import": "transfer.import_file",
    "export": "transfer.export",
    "task export": "transfer.export_csv",
    # Ideas
    "project-todo add": "ideas.add",
    "project-todo list": "ideas.list",
    "project-todo get": "ideas.get",
    "project-todo update": "ideas.update",
    "project-todo promote": "ideas.promote",
    "project-todo delete": "ideas.delete",
    # Series and presets
    "series role set": "series.role_set",
    "series role list": "series.role_list",
    "series role clear": "series.role_clear",
    "series fallback set": "series.fallback_set",
    "series fallback list": "series.fallback_list",
    "series fallback clear": "series.fallback_clear",
    "preset save": "presets.save",
    "preset list": "presets.list",
    "preset rename": "presets.rename",
    "preset delete": "presets.delete",
    "preset apply": "presets.apply",
    # Budgets
    "usage": "budgets.usage",
    "budget chain get": "budgets.chain_get",
    "budget chain set": "budgets.chain_set",
    "budget day get": "budgets.day_get",
    "budget day set": "budgets.day_set",
    # Projects
    "project create": "projects.create",
    "project list": "projects.list",
    "project get": "projects.get",
    "project find": "projects.find",
    "project update": "projects.update",
    "project verify": "projects.verify",
    "project suggest-grants": "grants.suggest",
    "project roles": "roles.list",
    "project set-role": "roles.set",
    "project demo-create": "projects.create_demo",
    "workspace list": "workspaces.list",
    # Agents and backends
    "agent create": "agents.create",
    "agent list": "agents.list",
    "agent get": "agents.get",
    "agent update": "agents.update",
    "agent rename": "agents.rename",
    "agent set-scope": "agents.set_scope",
    "agent set-avatar": "avatars.set",
    "agent avatar": "avatars.read",
    "agent delete": "agents.delete",
    "agent doc list": "identity.list",
    "agent doc get": "identity.get",
    "agent doc put": "identity.put",
    "agent doc rm": "identity.remove",
    "backend add": "backends.add",
    "backend list": "backends.list",
    "backend refresh": "backends.refresh",
    "backend remove": "backends.remove",
    "backend reopen": "backends.reopen",
    # The vault
    "secret set": "secrets.set",
    "secret create": "secrets.create",
    "secret list": "secrets.list",
    "secret update": "secrets.update",
    "secret reveal": "secrets.reveal",
    "secret grant": "secrets.grant",
    "secret revoke": "secrets.revoke",
    "secret delete": "secrets.delete",
    "secret journal": "secrets.journal",
    "http-call": "broker.http_call",
    "git-credential": "broker.git_credential",
    # Worktrees
    "worktree info": "worktrees.info",
    "worktree create": "worktrees.create",
    "worktree dispose": "worktrees.dispose",
    "worktree land": "worktrees.land",
    # Missions and events
    "spawn": "missions.spawn",
    "mission spawn": "missions.spawn",
    "mission list": "missions.list",
    "mission status": "missions.get",
    "mission send": "missions.send",
    "mission wait": "missions.wait",
    "mission transcript": "missions.transcript",
    "mission log": "missions.log",
    "mission summarize": "missions.summarize",
    "mission fork": "missions.fork",
    "mission kill": "missions.kill",
    "stop-scope": "missions.stop_scope",
    "event list": "events.list",
    "event wait": "events.wait",
    # Cards and terminals
    "card list": "cards.list",
    "card get": "cards.get",
    "card content": "cards.content",
    "card answer": "cards.answer",
    "ask question": "forms.question",
    "ask plan": "forms.plan",
    "ask approve": "forms.approve",
    "chat show-media": "exhibits.show_media",
    "ui render": "exhibits.render",
    "ui document-get": "exhibits.document_get",
    "terminal": "terminals.open",
    "terminal close": "terminals.close",
    "terminal propose": "terminals.propose",
    # Accounts
    "user create": "users.create",
    "user list": "users.list",
    "user me": "users.me",
    "user update": "users.update",
    "user delete": "users.delete",
    "user role list": "users.list_roles",
    "user role create": "users.create_role",
    "user role update": "users.update_role",
    "user role delete": "users.delete_role",
    "audit": "audit.list",
    "token create": "tokens.create",
    "token list": "tokens.list",
    "token revoke": "tokens.revoke",
    "sign-in link": "signins.create",
    "sign-in redeem": "signins.redeem",
    # Settings and plugins
    "config list": "config.list",
    "config get": "config.get",
    "config set": "config.set",
    "config reset": "config.reset",
    "plugin list": "plugins.list",
    "plugin set-enabled": "plugins.set_enabled",
}

# Commands whose words are not their operation's parameters. The module is like a program's.
OWN_WORDS = {
    "agent set-avatar": "set_avatar",
    "git-credential": "git_credential",
    "task attach": "attach",
    "import": "importing",
    "terminal": "enter_terminal",
}

# Flags that are shorter than their parameter's name, which works too.
SHORT_FLAGS = {"hosts": "host", "headers": "header", "todo_id": "todo"}

# In a project's folder these still mean the whole board, so that `resume` undoes `stop`.
BOARD_WIDE = {"queue.pause", "queue.resume", "missions.stop_scope"}


class Program(NamedTuple):
    """A command that is no operation. Its module has `add_flags` and `execute`."""

    module: str
    summary: str


PROGRAMS = {
    "demo": Program("demo.show", "Take three tasks through the pipeline in a sample repository."),
    "chat": Program("chat", "Talk to an agent, and answer what it asks."),
    "inbox": Program("inbox", "List all that waits for you, and answer the cards."),
    "run": Program("run", "Work through the board, and show the progress."),
    "serve": Program("serve", "Run the HTTP server and the engine."),
    "mcp serve": Program("serve_mcp", "Offer Timon's tools to an MCP client over stdio."),
    "mcp install": Program("install_mcp", "Print what connects your own agent CLI to the board."),
    "backup restore": Program("restore", "Put a backup back. What it replaces is kept."),
    "service install": Program("service", "Write a systemd or launchd service for `timon serve`."),
    "completion": Program("completion", "Print the script that completes commands in a shell."),
}
