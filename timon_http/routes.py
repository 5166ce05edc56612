"""The REST routes. A new operation needs one row here, and nothing else."""

from typing import NamedTuple

from timon_core import Timon
from timon_core.foundation import plugins
from timon_core.foundation.operation import Operation

# A {field} of a path is the argument of that name.
ROUTES = {
    # Tasks
    "GET /api/tasks": "tasks.list",
    "POST /api/tasks": "tasks.create",
    "GET /api/task-counts": "tasks.count",
    "GET /api/tasks/{id}": "tasks.get",
    "PATCH /api/tasks/{id}": "tasks.update",
    "DELETE /api/tasks/{id}": "tasks.delete",
    "GET /api/tasks/{id}/why": "tasks.why",
    "GET /api/tasks/{id}/log": "tasks.log",
    "POST /api/tasks/{id}/done": "tasks.done",
    "POST /api/tasks/{id}/block": "tasks.block",
    "POST /api/tasks/{id}/release": "tasks.release",
    "POST /api/tasks/{id}/mark-merged": "tasks.mark_merged",
    "POST /api/tasks/{id}/send-back": "rounds.send_back",
    "POST /api/tasks/{id}/revert": "tasks.revert",
    "POST /api/tasks/{id}/attachments": "attachments.add",
    "GET /api/attachments/{id}": "attachments.read",
    "DELETE /api/attachments/{id}": "attachments.remove",
    # Worktrees
    "GET /api/tasks/{id}/worktree": "worktrees.info",
    "GET /api/tasks/{id}/worktree/diff": "worktrees.diff",
    "POST /api/tasks/{id}/worktree": "worktrees.create",
    "DELETE /api/tasks/{id}/worktree": "worktrees.dispose",
    "POST /api/tasks/{id}/worktree/land": "worktrees.land",
    # The whole board
    "GET /api/queue": "queue.status",
    "GET /api/report": "queue.report",
    "POST /api/queue/pause": "queue.pause",
    "POST /api/queue/resume": "queue.resume",
    "POST /api/queue/stop": "queue.stop",
    # In and out
    "POST /api/import": "transfer.import_file",
    "GET /api/export": "transfer.export",
    "GET /api/export/csv": "transfer.export_csv",
    "GET /api/board/column": "kanban.column",
    "GET /api/board/chains/{id}": "kanban.chain",
    "GET /api/board/graph": "kanban.graph",
    "GET /api/board/plan": "kanban.plan",
    # Ideas
    "GET /api/ideas": "ideas.list",
    "POST /api/ideas": "ideas.add",
    "GET /api/idea-counts": "ideas.count",
    "GET /api/ideas/{id}": "ideas.get",
    "PATCH /api/ideas/{id}": "ideas.update",
    "DELETE /api/ideas/{id}": "ideas.delete",
    "POST /api/ideas/{id}/promote": "ideas.promote",
    # Series and presets. Their names may hold a slash, so they are never part of a path.
    "GET /api/series/roles": "series.role_list",
    "PUT /api/series/roles": "series.role_set",
    "DELETE /api/series/roles": "series.role_clear",
    "GET /api/series/fallbacks": "series.fallback_list",
    "PUT /api/series/fallbacks": "series.fallback_set",
    "DELETE /api/series/fallbacks": "series.fallback_clear",
    "GET /api/presets": "presets.list",
    "POST /api/presets": "presets.save",
    "DELETE /api/presets": "presets.delete",
    "POST /api/presets/rename": "presets.rename",
    "POST /api/presets/apply": "presets.apply",
    # Automation
    "GET /api/pipelines": "pipelines.list",
    "GET /api/pipelines/{id}": "pipelines.get",
    "POST /api/pipelines": "pipelines.create",
    "POST /api/pipelines/{id}/runs": "pipelines.run",
    "GET /api/pipelines/{id}/runs": "pipelines.runs",
    "GET /api/pipeline-runs/{run_id}": "pipelines.run_status",
    "DELETE /api/pipelines/{id}": "pipelines.delete",
    "GET /api/routines": "routines.list",
    "GET /api/routines/{id}": "routines.get",
    "POST /api/routines": "routines.create",
    "PATCH /api/routines/{id}": "routines.update",
    "DELETE /api/routines/{id}": "routines.delete",
    "GET /api/triggers": "triggers.list",
    "GET /api/triggers/{id}": "triggers.get",
    "POST /api/triggers": "triggers.create",
    "POST /api/triggers/{id}/test": "triggers.test",
    "GET /api/triggers/{id}/history": "triggers.history",
    "POST /api/triggers/{id}/enable": "triggers.enable",
    "POST /api/triggers/{id}/disable": "triggers.disable",
    "DELETE /api/triggers/{id}": "triggers.remove",
    "POST /api/trigger-deliveries/{name}": "triggers.receive",
    "GET /api/agenda": "agenda.show",
    "POST /api/calendars": "calendars.add",
    "GET /api/calendars": "calendars.list",
    "DELETE /api/calendars/{name}": "calendars.remove",
    # Budgets
    "GET /api/usage": "budgets.usage",
    "GET /api/tasks/{id}/budget": "budgets.chain_get",
    "PATCH /api/tasks/{id}/budget": "budgets.chain_set",
    "GET /api/day-budget": "budgets.day_get",
    "PATCH /api/day-budget": "budgets.day_set",
    # Projects
    "GET /api/projects": "projects.list",
    "POST /api/projects": "projects.create",
    "GET /api/projects/{slug}": "projects.get",
    "PATCH /api/projects/{slug}": "projects.update",
    "POST /api/projects/{slug}/verify": "projects.verify",
    "GET /api/projects/{slug}/suggested-grants": "grants.suggest",
    "GET /api/project-lookup": "projects.find",  # Under /api/projects it could hide a slug.
    "GET /api/projects/{slug}/roles": "roles.list",
    "PATCH /api/projects/{slug}/roles/{type}": "roles.set",
    "POST /api/demo-project": "projects.create_demo",
    "GET /api/workspaces": "workspaces.list",
    # Agents and backends
    "GET /api/agents": "agents.list",
    "POST /api/agents": "agents.create",
    "GET /api/agents/{name}": "agents.get",
    "PATCH /api/agents/{name}": "agents.update",
    "DELETE /api/agents/{name}": "agents.delete",
    "POST /api/agents/{name}/rename": "agents.rename",
    "PUT /api/agents/{name}/scope": "agents.set_scope",
    "GET /api/agents/{name}/avatar": "avatars.read",
    "PUT /api/agents/{name}/avatar": "avatars.set",
    "GET /api/agents/{name}/docs": "identity.list",
    "GET /api/agents/{name}/docs/{doc}": "identity.get",
    "PUT /api/agents/{name}/docs/{doc}": "identity.put",
    "DELETE /api/agents/{name}/docs/{doc}": "identity.remove",
    "GET /api/backends": "backends.list",
    "POST /api/backends": "backends.add",
    "DELETE /api/backends/{name}": "backends.remove",
    "POST /api/backends/{name}/reopen": "backends.reopen",
    "POST /api/backend-refresh": "backends.refresh",  # Under /api/backends it could hide a name.
    # Skills and MCP servers
    "GET /api/skills": "skills.list",
    "GET /api/skills/{id}": "skills.get",
    "PUT /api/skills/{id}": "skills.put",
    "DELETE /api/skills/{id}": "skills.remove",
    "GET /api/mcp-servers": "mcp_servers.list",
    "GET /api/mcp-servers/{name}": "mcp_servers.get",
    "PUT /api/mcp-servers/{name}": "mcp_servers.put",
    "DELETE /api/mcp-servers/{name}": "mcp_servers.remove",
    # The vault
    "GET /api/secrets": "secrets.list",
    "POST /api/secrets": "secrets.create",
    "PUT /api/secrets/{name}": "secrets.set",
    "PATCH /api/secrets/{name}": "secrets.update",
    "DELETE /api/secrets/{name}": "secrets.delete",
    "POST /api/secrets/{name}/reveal": "secrets.reveal",
    "POST /api/secrets/{name}/grant": "secrets.grant",
    "POST /api/secrets/{name}/revoke": "secrets.revoke",
    "POST /api/http-call": "broker.http_call",
    "GET /api/secret-journal": "secrets.journal",
    "POST /api/git-credential": "broker.git_credential",
    # The machine
    "GET /api/machine/health": "machine.health",
    "POST /api/machine/doctor": "machine.doctor",
    "GET /api/docs": "docs.read",
    "GET /api/docs/search": "docs.search",
    "GET /api/backups": "backups.status",
    "POST /api/backups": "backups.create",
    "POST /api/backups/enable": "backups.enable",
    "POST /api/backups/disable": "backups.disable",
    # Missions
    "GET /api/missions": "missions.list",
    "POST /api/missions": "missions.spawn",
    "GET /api/missions/{id}": "missions.get",
    "POST /api/missions/{id}/send": "missions.send",
    "GET /api/missions/{id}/answer": "missions.wait",
    "GET /api/missions/{id}/transcript": "missions.transcript",
    "GET /api/missions/{id}/log": "missions.log",
    "GET /api/missions/{id}/summary": "missions.summarize",
    "POST /api/missions/{id}/fork": "missions.fork",
    "POST /api/missions/{id}/kill": "missions.kill",
    "POST /api/stop-scope": "missions.stop_scope",
    # History, messages, memory and notifications
    "GET /api/toolset": "missions.toolset",
    "GET /api/history": "history.search",
    "POST /api/history/reindex": "history.reindex",
    "GET /api/missions/{id}/trace": "history.trace",
    "POST /api/history/backfill": "history.backfill",
    "POST /api/messages": "messages.send",
    "GET /api/messages/waiting": "messages.receive",
    "POST /api/messages/{id}/pick": "messages.pick",
    "POST /api/messages/{id}/reply": "messages.reply",
    "GET /api/messages": "messages.list",
    "POST /api/memory/rules": "memory.rule_add",
    "GET /api/memory/rules": "memory.rule_list",
    "DELETE /api/memory/rules/{id}": "memory.rule_remove",
    "GET /api/memory/search": "memory.search",
    "GET /api/memory": "memory.overview",
    "GET /api/memory/agents/{agent}": "memory.show",
    "POST /api/notifications": "notifications.send",
    "GET /api/notifications": "notifications.list",
    "PATCH /api/notifications/forwarding": "notifications.forward",
    # Events
    "GET /api/events/history": "events.list",
    "GET /api/events/next": "events.wait",
    # Cards and terminals
    "GET /api/cards": "cards.list",
    "GET /api/cards/{id}": "cards.get",
    "GET /api/cards/{id}/file": "cards.content",
    "POST /api/cards/{id}/answer": "cards.answer",
    "POST /api/forms/question": "forms.question",
    "POST /api/forms/plan": "forms.plan",
    "POST /api/forms/approve": "forms.approve",
    "POST /api/media": "exhibits.show_media",
    "POST /api/documents": "exhibits.render",
    "GET /api/documents/{id}": "exhibits.document_get",
    "POST /api/terminals": "terminals.open",
    "DELETE /api/terminals": "terminals.close",
    "POST /api/terminals/propose": "terminals.propose",
    # Settings and plugins
    "GET /api/config": "config.list",
    "GET /api/config/{key}": "config.get",
    "PUT /api/config/{key}": "config.set",
    "DELETE /api/config/{key}": "config.reset",
    "GET /api/plugins": "plugins.list",
    "PATCH /api/plugins/{name}": "plugins.set_enabled",
    # Accounts
    "GET /api/me": "users.me",
    "GET /api/users": "users.list",
    "POST /api/users": "users.create",
    "PATCH /api/users/{name}": "users.update",
    "DELETE /api/users/{name}": "users.delete",
    "GET /api/user-roles": "users.list_roles",
    "POST /api/user-roles": "users.create_role",
    "PATCH /api/user-roles/{name}": "users.update_role",
    "DELETE /api/user-roles/{name}": "users.delete_role",
    "GET /api/audit": "audit.list",
    "GET /api/tokens": "tokens.list",
    "POST /api/tokens": "tokens.create",
    "DELETE /api/tokens/{id}": "tokens.revoke",
    "POST /api/sign-ins": "signins.create",
    "POST /api/sign-ins/redeem": "signins.redeem",
}


class Route(NamedTuple):
    method: str
    path: str
    operation: Operation

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")

    @property
    def status(self) -> int:
        verb = self.operation.function.__name__.partition("_")[0]
        return 201 if verb in ("create", "add", "spawn", "fork") else 200


def routes() -> list[Route]:
    rows = ((*request.partition(" "), name) for request, name in ROUTES.items())
    own = [Route(method, path, Timon.operation(name)) for method, _, path, name in rows]
    return own + [Route("POST", f"/api/operations/{op.name}", op) for op in plugins.operations()]
